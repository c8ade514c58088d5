import { type Bytes, isAscii, splitChars, toBuffer } from "../../kernel/bytes.ts";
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
        for await (const chunk of lineChunks(input)) await process.stdout.write(reverseEachLine(chunk));
      },
      (name, error, opened) => (opened ? `${name}: 0: ${error.message}` : `cannot open ${name}: ${error.message}`),
    ),
});

function reverseEachLine(chunk: Bytes): Bytes {
  // Reversing the whole chunk reverses the order of its lines too, which is then undone.
  const reversed = isAscii(chunk) ? toBuffer(chunk).reverse().toString("latin1") : splitChars(chunk).reverse().join("");
  return reversed.split("\n").reverse().join("\n");
}
