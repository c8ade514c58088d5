import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachInput } from "../shared/inputs.ts";
import { LineReader, openReaders } from "../shared/line-reader.ts";
import { lineEnd, ZERO_TERMINATED } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { SpanOutput } from "../shared/span-output.ts";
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
  const output = new SpanOutput(process.stdout);
  const { buffer } = output;
  return eachInput(process, names, async (input) => {
    let gaps = -1;
    await output.eachLine(new LineReader(process, input, eol), (line) => {
      if (gaps >= 0) buffer.add(delimiters[gaps % delimiters.length]);
      buffer.addSpan(line);
      gaps++;
    });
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
  const output = new SpanOutput(process.stdout);
  const { buffer } = output;
  const ends = readers.map((_, i) => (i < readers.length - 1 ? delimiters[i % delimiters.length] : eol));
  const isOpen = readers.map(() => true);
  for (;;) {
    /** The delimiters of files that have ended are printed only if a later one has a line. */
    let owed = "";
    let isEmpty = true;
    for (let i = 0; i < readers.length; i++) {
      const reader = readers[i];
      const line = reader.isReady ? reader.takeSpan() : isOpen[i] ? await output.readSpan(reader) : undefined;
      if (line) {
        buffer.add(owed);
        buffer.addSpan(line);
        isEmpty = false;
      } else isOpen[i] = false;
      owed = line ? ends[i] : owed + ends[i];
    }
    if (isEmpty) break;
    buffer.add(owed);
    if (output.isFull) await output.flush();
  }
  await output.flush();
  return 0;
}
