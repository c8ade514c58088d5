import { Failure } from "../../../kernel/unwind.ts";
import { chunks } from "../../shared/inputs.ts";
import { choose, flag, value } from "../../shared/options.ts";
import { COMPRESSOR_OPTIONS, convertFiles, type Format, type Plan } from "../compressor.ts";
import { Corrupt } from "../deflate.ts";
import { variants } from "../variants.ts";
import { CHECKS } from "./checks.ts";
import { compress, expand } from "./container.ts";

const OPTIONS = {
  ...COMPRESSOR_OPTIONS,
  level: value("-NUM", "how hard to try, from 0 to 9; 6 by default"),
  fast: flag("--fast", "the same as -0"),
  best: flag("--best", "the same as -9"),
  check: value("-C, --check=CHECK", "none, crc32, crc64 (the default) or sha256"),
  extreme: flag("-e, --extreme", "ignored"),
  threads: value("-T, --threads=NUM", "ignored"),
};
const WARNING = 2;

const skipped = (name: string, why: string): Failure => new Failure(`${name}: ${why}, skipping`, WARNING);

const format: Format = {
  suffix: ".xz",
  suffixes: /\.t?xz$/,
  corruptStatus: 1,
  messages: {
    unreadable: (name, reason) => new Failure(`${name}: ${reason}`),
    directory: (name) => skipped(name, "Is a directory"),
    special: (name, links) => skipped(name, links ? "Input file has more than one hard link" : "Is a symbolic link"),
    exists: (target) => new Failure(`${target}: File exists`),
    compressed: (name, suffix) => skipped(name, `File already has \`${suffix}' suffix`),
    unknownSuffix: (name) => skipped(name, "Filename has an unknown suffix"),
  },
};

const variant = variants({
  follows: "XZ Utils 5.4",
  options: OPTIONS,
  notes: `Differences:
- It compresses less tightly.
- There is no --list, no .lzma format, and no filter but LZMA2.`,
  run(process, { options, operands, last }) {
    const speed = last("level", "fast", "best");
    const level = speed === "level" ? Number(options.level?.at(-1)) : { fast: 0, best: 9, usual: 6 }[speed ?? "usual"];
    const check = CHECKS[choose("--check", options.check ?? "crc64", ["none", "crc32", "crc64", "sha256"])];
    const mode = last("compress", "expand", "test") ?? "compress";
    const convert: Plan["convert"] = async (input, write) => {
      if (mode === "compress") return compress(process, input, write, 4 + 4 * level, check);
      if (await expand(process, input, write)) return;
      if (!options.force || !options.stdout) throw new Corrupt("File format not recognized");
      for await (const chunk of chunks(input)) await write(chunk);
    };
    return convertFiles(process, { format, mode, options, convert }, operands);
  },
});

export const xz = variant("Compress files, replacing each FILE with FILE.xz.", []);
export const unxz = variant("Expand files, replacing each FILE.xz with FILE.", ["-d"]);
export const xzcat = variant("Print the expanded contents of files that xz compressed.", ["-cd"]);
