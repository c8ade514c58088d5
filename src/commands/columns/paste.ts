import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachInput, lineBatches } from "../shared/inputs.ts";
import { openReaders } from "../shared/line-reader.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const ESCAPES: Readonly<Record<string, Bytes>> = { 0: "", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export const paste = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the lines of the files side by side.",
  options: {
    delimiters: value("-d, --delimiters=LIST", "put the characters of LIST in turn between the lines, not tabs"),
    serial: flag("-s, --serial", "make one line of each file"),
    zero: ZERO_TERMINATED,
  },
  run(process, { options, operands }) {
    const delimiters = parseDelimiters(options.delimiters ?? "\t");
    const names = operands.length > 0 ? operands : ["-"];
    return (options.serial ? pasteSerially : pasteInParallel)(process, names, delimiters, lineEnd(options));
  },
});

function parseDelimiters(list: Bytes): Bytes[] {
  return (list.match(/\\.|./gs) ?? [""]).map((item) => {
    if (item === "\\") throw new Failure(`delimiter list ends with an unescaped backslash: ${list}`);
    return item.length < 2 ? item : (ESCAPES[item[1]] ?? item[1]);
  });
}

function pasteSerially(process: Process, names: readonly Bytes[], delimiters: Bytes[], eol: Bytes): Promise<number> {
  return eachInput(process, names, async (input) => {
    let gaps = -1;
    for await (const lines of lineBatches(input, eol)) {
      let text = "";
      for (const line of lines) {
        text += gaps < 0 ? line : delimiters[gaps % delimiters.length] + line;
        gaps++;
      }
      await process.stdout.write(text);
    }
    await process.stdout.write(eol);
  });
}

async function pasteInParallel(
  process: Process,
  names: readonly Bytes[],
  delimiters: Bytes[],
  eol: Bytes,
): Promise<number> {
  const readers = await openReaders(process, names, eol);
  for (;;) {
    let row = "";
    let empty = true;
    for (let i = 0; i < readers.length; i++) {
      const next = readers[i].next();
      const line = next instanceof Promise ? await next : next;
      empty &&= line === undefined;
      row += (line ?? "") + (i < readers.length - 1 ? delimiters[i % delimiters.length] : eol);
    }
    if (empty) return 0;
    const blocked = process.stdout.write(row);
    if (blocked) await blocked;
  }
}
