import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import { utility } from "../shared/utility.ts";

export const yes = utility({
  usage: "[STRING]...",
  summary: "Print a line with the strings, or y, until stopped.",
  options: {},
  async run(process, { operands }) {
    const line = `${operands.length > 0 ? operands.join(" ") : "y"}\n`;
    const block = line.repeat(Math.ceil(CHUNK_SIZE / 2 / line.length));
    for (;;) await process.stdout.write(block);
  },
});
