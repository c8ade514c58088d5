import type { Bytes } from "../../base/bytes.ts";
import { requireOperands } from "../shared/failures.ts";
import { lineBatches } from "../shared/inputs.ts";
import { upperCase } from "../shared/letter-case.ts";
import { LONGEST_LAID_OUT, requireInput } from "../shared/line-reader.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

export const look = utility({
  usage: "[OPTION]... STRING FILE",
  summary: "Print the lines that start with STRING.",
  follows: "util-linux 2.38",
  options: {
    alphanumeric: flag("-d, --alphanum", "compare only letters, digits and blanks"),
    ignoreCase: flag("-f, --ignore-case", "ignore the case of letters"),
    terminator: value("-t, --terminate=CHAR", "STRING ends after its first CHAR"),
  },
  notes:
    "Differences:\n- The whole file is read, so it need not be sorted.\n- There is no dictionary to search by default.",
  async run(process, { options, operands }) {
    requireOperands(operands, 2, 2);
    const [text, name] = operands;
    const keyOf = (line: Bytes): Bytes => {
      const kept = options.alphanumeric ? line.replace(/[^A-Za-z0-9 \t]+/g, "") : line;
      return options.ignoreCase ? upperCase(kept) : kept;
    };
    const end = options.terminator ? text.indexOf(options.terminator[0]) + 1 : 0;
    const prefix = keyOf(text.slice(0, end || undefined));
    let status = 1;
    for await (const lines of lineBatches(await requireInput(process, name))) {
      const found = lines.filter((line) => keyOf(line.slice(0, LONGEST_LAID_OUT)).startsWith(prefix));
      if (found.length === 0) continue;
      status = 0;
      await process.stdout.write(`${found.join("\n")}\n`);
    }
    return status;
  },
});
