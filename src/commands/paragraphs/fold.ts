import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { requireCount } from "../shared/counts.ts";
import { chunks, eachInput } from "../shared/inputs.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

export const fold = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Break long lines.",
  options: {
    bytes: flag("-b, --bytes", "count tabs, backspaces and returns as one column"),
    spaces: flag("-s, --spaces", "break after a blank"),
    width: value("-w, -NUM, --width=WIDTH", "break at WIDTH columns, not 80"),
  },
  run(process, { options, operands }) {
    const width = requireCount(options.width ?? "80", "invalid number of columns", 1);
    return eachInput(process, operands, async (input) => {
      let unfinished = "";
      for await (const chunk of chunks(input)) {
        const { folded, rest } = foldText(unfinished + chunk, width, options.spaces, options.bytes);
        process.system.memory.require(rest.length);
        unfinished = rest;
        await process.stdout.write(folded);
      }
      await process.stdout.write(unfinished);
    });
  },
});

function columnAfter(column: number, byte: number): number {
  if (byte === 0x09) return column + 8 - (column % 8);
  return byte === 0x08 ? Math.max(0, column - 1) : byte === 0x0d ? 0 : column + 1;
}

/** `rest` is the last line, which more text may yet lengthen. */
function foldText(text: Bytes, width: number, atBlanks: boolean, countsBytes: boolean): { folded: Bytes; rest: Bytes } {
  let folded = "";
  let copied = 0;
  let start = 0;
  let afterBlank = 0;
  let column = 0;
  const bytes = toBuffer(text);
  for (let at = 0, end = bytes.length; at < end; ) {
    const byte = bytes[at];
    if (byte > 0x20 && column < width) {
      column++;
      at++;
      continue;
    }
    column = byte === 0x0a ? 0 : countsBytes ? column + 1 : columnAfter(column, byte);
    if (column > width && at > start) {
      if (atBlanks && afterBlank > start) at = afterBlank;
      folded += `${text.slice(copied, at)}\n`;
      copied = start = at;
      column = 0;
      continue;
    }
    at++;
    if (byte === 0x0a) start = at;
    else if (byte === 0x20 || byte === 0x09) afterBlank = at;
  }
  return { folded: folded + text.slice(copied, start), rest: text.slice(start) };
}
