import { basename as lastName, dirname as parentName } from "../../base/path.ts";
import { requireOperands } from "../shared/failures.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const zero = flag("-z, --zero", "end each line with NUL");

export const basename = utility({
  usage: "NAME [SUFFIX]  or  OPTION... NAME...",
  summary: "Print a name without its directory, and without SUFFIX.",
  splitsPaths: true,
  stopAtOperand: true,
  options: {
    multiple: flag("-a, --multiple", "take every operand as a name"),
    suffix: value("-s, --suffix=SUFFIX", "remove this suffix; implies -a"),
    zero,
  },
  async run(process, { options, operands }) {
    const multiple = options.multiple || options.suffix !== undefined;
    requireOperands(operands, 1, multiple ? Infinity : 2);
    const suffix = (multiple ? options.suffix : operands[1]) ?? "";
    for (const path of multiple ? operands : [operands[0]]) {
      const name = lastName(path);
      const end = name !== suffix && name.endsWith(suffix) ? name.length - suffix.length : name.length;
      await process.stdout.write(name.slice(0, end) + (options.zero ? "\0" : "\n"));
    }
    return 0;
  },
});

export const dirname = utility({
  usage: "[OPTION] NAME...",
  summary: "Print each name without its last component.",
  splitsPaths: true,
  options: { zero },
  async run(process, { options, operands }) {
    requireOperands(operands, 1);
    for (const path of operands) await process.stdout.write(parentName(path) + (options.zero ? "\0" : "\n"));
    return 0;
  },
});
