import { Failure } from "../../../kernel/unwind.ts";
import { chunks } from "../../shared/inputs.ts";
import { flag, value } from "../../shared/options.ts";
import { COMPRESSOR_OPTIONS, convertFiles, type Format, type Plan } from "../compressor.ts";
import { Corrupt } from "../deflate.ts";
import { variants } from "../variants.ts";
import { compress, expand } from "./frames.ts";

const OPTIONS = {
  ...COMPRESSOR_OPTIONS,
  output: value("-o FILE", "write the result to FILE"),
  remove: flag("--rm", "remove each file once it is done"),
  level: value("-NUM", "how hard to try, from 1 to 19; 3 by default"),
  fast: value("--fast[=NUM]", "the same as -1"),
  threads: value("-T, --threads=NUM", "ignored"),
  long: value("--long[=NUM]", "ignored"),
  ultra: flag("--ultra, --no-progress, --check", "ignored"),
};

const format: Format = {
  suffix: ".zst",
  suffixes: /\.(t?zst|zstd)$/,
  corruptStatus: 1,
  messages: {
    unreadable: (name, reason) => new Failure(`can't stat ${name} : ${reason} -- ignored `),
    directory: (name) => new Failure(`${name} is a directory -- ignored `),
    special: (name) => new Failure(`${name} is a link -- ignored `),
    exists: (target) => new Failure(`${target} already exists; not overwritten  `),
    compressed: () => undefined,
    unknownSuffix: (name) =>
      new Failure(
        `${name}: unknown suffix (.zst/.tzst expected). Specify the output name with -o dstFileName. Ignoring.`,
      ),
  },
};

const variant = variants({
  follows: "zstd 1.5",
  options: OPTIONS,
  notes: `Differences:
- It compresses less tightly, and prints no figures.
- There is no --list or -r, and there are no dictionaries.`,
  run(process, { options, operands, last }) {
    if (options.output !== undefined && operands.length > 1) throw new Failure("-o takes only one input file");
    const level = options.fast === undefined ? Math.min(22, Number(options.level ?? 3)) : 1;
    const mode = last("compress", "expand", "test") ?? "compress";
    const convert: Plan["convert"] = async (input, write) => {
      if (mode === "compress") return compress(process, input, write, 2 + 2 * level);
      if (await expand(process, input, write)) return;
      if (!options.force || !options.stdout) throw new Corrupt("unsupported format ");
      for await (const chunk of chunks(input)) await write(chunk);
    };
    const keep = last("keep", "remove") !== "remove";
    return convertFiles(
      process,
      { format, mode, options: { ...options, keep }, output: options.output, convert },
      operands,
    );
  },
});

export const zstd = variant("Compress each FILE to FILE.zst.", []);
export const unzstd = variant("Expand each FILE.zst to FILE.", ["-d"]);
export const zstdcat = variant("Print the expanded contents of files that zstd compressed.", ["-cdf"]);
