import { splitChars } from "../../kernel/bytes.ts";
import { eachInput, lineChunks } from "../shared/inputs.ts";
import { utility } from "../shared/utility.ts";

export const rev = utility({
  usage: "[FILE]...",
  summary: "Reverse the characters of each line.",
  follows: "util-linux 2.38",
  options: {},
  run: (process, { operands }) =>
    eachInput(
      process,
      operands,
      async (input) => {
        for await (const chunk of lineChunks(input)) {
          const reversed = chunk.split("\n").map((line) => splitChars(line).reverse().join(""));
          await process.stdout.write(reversed.join("\n"));
        }
      },
      (name, error) => `cannot open ${name}: ${error.message}`,
    ),
});
