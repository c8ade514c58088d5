import { Failure } from "../../../kernel/unwind.ts";
import { flag, value } from "../../shared/options.ts";
import { COMPRESSOR_OPTIONS, convertFiles, type Format, type Plan } from "../compressor.ts";
import { variants } from "../variants.ts";
import { compress } from "./compress.ts";
import { expand } from "./expand.ts";

const OPTIONS = {
  ...COMPRESSOR_OPTIONS,
  level: value("-NUM", "use blocks of NUM times 100,000 bytes, from 1 to 9 (the default)"),
  fast: flag("--fast", "the same as -1"),
  best: flag("--best", "the same as -9"),
  small: flag("-s, --small", "ignored"),
};

const format: Format = {
  suffix: ".bz2",
  suffixes: /\.(bz2?|tbz2?)$/,
  corruptStatus: 2,
  messages: {
    unreadable: (name, reason) => new Failure(`Can't open input file ${name}: ${reason}.`),
    directory: (name) => new Failure(`Input file ${name} is a directory.`),
    special: (name, links) =>
      new Failure(
        `Input file ${name} ${links ? `has ${links} other link${links > 1 ? "s" : ""}` : "is not a normal file"}.`,
      ),
    exists: (target) => new Failure(`Output file ${target} already exists.`),
    compressed: (name, suffix) => new Failure(`Input file ${name} already has ${suffix} suffix.`),
    unknownSuffix: () => undefined,
  },
};

const variant = variants({
  follows: "bzip2 1.0.8",
  options: OPTIONS,
  notes: `Differences:
- The compressed bytes and their size may differ, and compressing is slower.
- The messages are shorter, -v gives no figures, and -cdf does not pass other data through.`,
  run(process, { options, operands, last }) {
    const speed = last("level", "fast", "best");
    const level = speed === "fast" ? 1 : speed === "level" ? Number(options.level?.at(-1)) : 9;
    if (level === 0) throw new Failure("Bad flag `-0'");
    const mode = last("compress", "expand", "test") ?? "compress";
    const convert: Plan["convert"] = async (input, write, label) => {
      if (mode === "compress") return compress(process, input, write, level);
      const stop = await expand(process, input, write);
      if (stop === "other format") throw new Failure(`${label} is not a bzip2 file.`, format.corruptStatus);
      if (stop === "garbage" && !options.quiet) await process.warn(`${label}: trailing garbage after EOF ignored`);
    };
    return convertFiles(process, { format, mode, options, convert }, operands);
  },
});

export const bzip2 = variant("Compress files, replacing each FILE with FILE.bz2.", []);
export const bunzip2 = variant("Expand files, replacing each FILE.bz2 with FILE.", ["-d"]);
export const bzcat = variant("Print the expanded contents of files that bzip2 compressed.", ["-cd"]);
