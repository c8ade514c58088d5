import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteValue } from "../shared/options.ts";

export const ALL_BYTES: readonly number[] = Array.from({ length: 256 }, (_, byte) => byte);

const CLASSES = new Map(
  Object.entries({
    alnum: /[0-9A-Za-z]/,
    alpha: /[A-Za-z]/,
    blank: /[ \t]/,
    cntrl: /[\0-\x1f\x7f]/,
    digit: /[0-9]/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[\t-\r ]/,
    upper: /[A-Z]/,
    xdigit: /[0-9A-Fa-f]/,
  }),
);
const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
/** An escaped byte is moved up by this much, so that it cannot be taken for syntax. */
const QUOTED = 0x100;
const LONGEST_REPEAT = 1 << 16;
const ELEMENT = /\[:(.*?):\]|\[=(.*?)=\]|\[(.)\*([^\]\u0100-\u01ff]*)\]|(.)-(.)|./gs;

/** One element of a set. `fill` is `[c*]`, which stands for as many copies of its byte as are needed. */
export interface Element {
  readonly kind: "bytes" | "equivalence" | "fill" | "class" | "upper" | "lower";
  readonly bytes: readonly number[];
}

export function parseSet(set: Bytes): Element[] {
  const resolved = set.replace(/\\([0-3][0-7]{2}|[0-7]{1,2}|.)/gs, (_, body: string) => {
    const code = /^[0-7]/.test(body) ? Number.parseInt(body, 8) : (ESCAPES[body] ?? body).charCodeAt(0);
    return String.fromCharCode(QUOTED + code);
  });
  return Array.from(resolved.matchAll(ELEMENT), ([text, className, equivalent, repeated, times, first, last]) => {
    if (className !== undefined) return characterClass(className);
    if (equivalent !== undefined) return equivalenceClass(equivalent);
    if (repeated !== undefined) return repetition(byteOf(repeated), times);
    return first === undefined ? { kind: "bytes", bytes: [byteOf(text)] } : range(byteOf(first), byteOf(last));
  });
}

function byteOf(char: string): number {
  return char.charCodeAt(0) % QUOTED;
}

function characterClass(name: string): Element {
  if (name === "") throw new Failure("missing character class name '[::]'");
  const members = CLASSES.get(name);
  if (!members) throw new Failure(`invalid character class ${quoteValue(name)}`);
  const bytes = ALL_BYTES.filter((byte) => members.test(String.fromCharCode(byte)));
  return { kind: name === "upper" || name === "lower" ? name : "class", bytes };
}

function equivalenceClass(operand: string): Element {
  if (operand === "") throw new Failure("missing equivalence class character '[==]'");
  if (operand.length > 1) throw new Failure(`${operand}: equivalence class operand must be a single character`);
  return { kind: "equivalence", bytes: [byteOf(operand)] };
}

function repetition(byte: number, times: string): Element {
  if (!/^(0[0-7]*|[1-9]\d*|)$/.test(times)) {
    throw new Failure(`invalid repeat count ${quoteValue(times)} in [c*n] construct`);
  }
  const count = Number.parseInt(times, times.startsWith("0") ? 8 : 10);
  if (!count) return { kind: "fill", bytes: [byte] };
  return { kind: "bytes", bytes: Array(Math.min(count, LONGEST_REPEAT)).fill(byte) };
}

function range(first: number, last: number): Element {
  if (first <= last) return { kind: "bytes", bytes: ALL_BYTES.slice(first, last + 1) };
  const show = (byte: number): string =>
    byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, "0")}`;
  throw new Failure(`range-endpoints of '${show(first)}-${show(last)}' are in reverse collating sequence order`);
}
