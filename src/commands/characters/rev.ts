import { type Bytes, incompleteTail, isAscii, splitChars, toBuffer } from "../../base/bytes.ts";
import { eachInput, lineChunks } from "../shared/inputs.ts";
import { utility } from "../shared/utility.ts";

const SLICE = 32 * 1024;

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
          // Only the first line of a chunk can be longer than one read.
          const firstEnd = chunk.includes("\n") ? chunk.indexOf("\n") : chunk.length;
          for (let end = firstEnd; end > 0; ) {
            const before = chunk.slice(0, Math.max(0, end - SLICE));
            const start = before.length - incompleteTail(before);
            await process.stdout.write(reverseEachLine(chunk.slice(start, end)));
            end = start;
          }
          await process.stdout.write(reverseEachLine(chunk.slice(firstEnd)));
        }
      },
      (name, error, opened) => (opened ? `${name}: 0: ${error.message}` : `cannot open ${name}: ${error.message}`),
    ),
});

function reverseEachLine(chunk: Bytes): Bytes {
  // Reversing the whole chunk reverses the order of its lines too, which is then undone.
  const reversed = isAscii(chunk) ? toBuffer(chunk).reverse().toString("latin1") : splitChars(chunk).reverse().join("");
  return reversed.split("\n").reverse().join("\n");
}
