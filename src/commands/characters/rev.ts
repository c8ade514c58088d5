import { type Bytes, charLength, incompleteTail, isAscii, toBuffer } from "../../base/bytes.ts";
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
  const bytes = toBuffer(chunk);
  // Each character is reversed first, so that it comes out the right way round.
  for (let at = isAscii(chunk) ? bytes.length : 0; at < bytes.length; at++) {
    if (bytes[at] < 0xc2) continue;
    const length = charLength(chunk, at);
    for (let i = 0; i < length; i++) bytes[at + i] = chunk.charCodeAt(at + length - 1 - i);
    at += length - 1;
  }
  // Reversing the whole chunk reverses the order of its lines too, which is then undone.
  return bytes.reverse().toString("latin1").split("\n").reverse().join("\n");
}
