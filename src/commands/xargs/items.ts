import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { chunks, lineBatches } from "../shared/inputs.ts";

export interface Item {
  readonly text: Bytes;
  /** Whether it is the last of its line, for -L. A line that ends in a blank goes on. */
  readonly endsLine: boolean;
}

export async function* delimitedItems(input: Input, delimiter: Bytes): AsyncGenerator<Item[]> {
  for await (const texts of lineBatches(input, delimiter)) yield texts.map((text) => ({ text, endsLine: true }));
}

/** Items between blanks, or whole lines, with quotes and backslashes taken out. None may be longer than `longest`. */
export async function* quotedItems(
  process: Process,
  input: Input,
  wholeLines: boolean,
  longest: number,
): AsyncGenerator<Item[]> {
  const plain = wholeLines ? /[^\n'"\\]+/y : /[^ \t\n'"\\]+/y;
  const quoted = /'([^'\n]*)'|"([^"\n]*)"|\\(.)/sy;
  let text: Bytes | undefined;
  let warned = false;
  /** A quotation or an escape that the end of a chunk has cut. */
  let open = "";
  for await (const data of chunks(input)) {
    const chunk = open + data;
    open = "";
    if (!warned && chunk.includes("\0")) {
      warned = true;
      await process.warn(
        "WARNING: a NUL character occurred in the input.  It cannot be passed through in the argument list.  Did you mean to use the --null option?",
      );
    }
    const items: Item[] = [];
    for (let at = 0; at < chunk.length; ) {
      const char = chunk[at];
      if (text === undefined && (char === " " || (char >= "\t" && char <= "\r"))) at++;
      else if (char === "\n" || (!wholeLines && (char === " " || char === "\t"))) {
        items.push({ text: text ?? "", endsLine: char === "\n" });
        text = undefined;
        at++;
      } else if (char === "'" || char === '"' || char === "\\") {
        quoted.lastIndex = at;
        const match = quoted.exec(chunk);
        if (match) text = (text ?? "") + (match[1] ?? match[2] ?? match[3]);
        else open = chunk.slice(at);
        at = match ? quoted.lastIndex : chunk.length;
      } else {
        plain.lastIndex = at;
        plain.test(chunk);
        text = (text ?? "") + chunk.slice(at, plain.lastIndex);
        at = plain.lastIndex;
      }
    }
    yield items;
    if (open.includes("\n")) break;
    if ((text ?? "").length + open.length > longest + 1) throw new Failure("argument line too long");
  }
  if (/^['"]/.test(open)) {
    const kind = open[0] === "'" ? "single" : "double";
    throw new Failure(`unmatched ${kind} quote; by default quotes are special to xargs unless you use the -0 option`);
  }
  if (text) yield [{ text, endsLine: true }];
}
