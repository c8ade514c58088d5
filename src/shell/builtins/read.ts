import type { Bytes } from "../../kernel/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { andThen, attempt, each, type Maybe } from "../../kernel/maybe.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { signalStatus } from "../../kernel/signals.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName } from "../../syntax/index.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import { notIdentifier } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assignArray } from "../expansion/array-literal.ts";
import { assign, assignTarget } from "../expansion/assign.ts";
import { inBatches } from "../expansion/batches.ts";
import { resolve, resolveReference } from "../expansion/lookup.ts";
import { ASSOCIATIVE } from "../state/variable.ts";
import { type Flags, parseFlags } from "./builtin.ts";
import { ESCAPE, type InputRecord, readRecord } from "./record-reader.ts";

export function read(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { flags, operands } = parseFlags(args, "a:d:ei:n:N:p:rst:u:");
  const isExact = flags.has("N");
  const limit = countOption(flags.get("N") ?? flags.get("n"), "number");
  const timeoutMs = timeoutOf(flags.get("t")) ?? (Number(shell.state.variables.text("TMOUT")) * 1000 || undefined);
  const file = inputFor(shell, flags);
  if (operands.length > 0 && !isName(operands[0]) && !resolveReference(shell, operands[0])) {
    throw new Failure(notIdentifier(operands[0]));
  }
  if (timeoutMs === 0) return file.ready ? 0 : 1;

  const request = { delimiter: isExact ? undefined : delimiterOf(flags), raw: flags.has("r"), limit, timeoutMs };
  const record = attempt(
    () => readRecord(shell, file, request),
    (error) => {
      throw new Failure(`read error: ${flags.get("u") ?? 0}: ${systemError(error).message}`);
    },
  );
  return andThen(record, ({ text, ending }: InputRecord) => {
    const status = ending === "complete" ? 0 : ending === "timeout" ? signalStatus("ALRM") : 1;
    return andThen(store(shell, text, flags, operands), () => status);
  });
}

export function delimiterOf(flags: Flags["flags"]): Bytes {
  return (flags.get("d") ?? "\n")[0] ?? "\0";
}

export function countOption(text: Bytes | undefined, what: string): number | undefined {
  if (text === undefined) return undefined;
  const count = parseDecimal(text);
  if (count === undefined || count < 0) throw new Failure(`${text}: invalid ${what}`);
  return Number(count);
}

function timeoutOf(text: Bytes | undefined): number | undefined {
  if (text !== undefined && !/^\+?\d*\.?\d*$/.test(text)) throw new Failure(`${text}: invalid timeout specification`);
  return text === undefined ? undefined : Number(text) * 1000 || 0;
}

/** Descriptor 0, or that of `-u`. */
export function inputFor({ process }: Shell, flags: Flags["flags"]): OpenFile {
  const fd = countOption(flags.get("u"), "file descriptor specification") ?? 0;
  const file = process.fds.find(fd);
  if (file) return file;
  throw new Failure(`${flags.has("u") ? `${fd}: invalid file descriptor` : "read error: 0"}: Bad file descriptor`);
}

function store(shell: Shell, text: Bytes, flags: Flags["flags"], names: readonly Bytes[]): Maybe<void> {
  const array = flags.get("a");
  if (array === undefined && names.length === 0) return assign(shell, "REPLY", unescaped(text));
  const count = array === undefined ? names.length : Infinity;
  const fields = flags.has("N") ? [unescaped(text)] : splitRecord(shell, text, count);
  return andThen(fields, (values) =>
    array === undefined ? storeEach(shell, names, values) : storeArray(shell, array, values),
  );
}

function storeEach(shell: Shell, names: readonly Bytes[], fields: readonly Bytes[]): Maybe<void> {
  let at = 0;
  return each(names, (name) => {
    const field = fields[at++] ?? "";
    if (isName(name)) return assign(shell, name, field);
    const target = resolveReference(shell, name);
    if (!target) throw new Failure(notIdentifier(name));
    return assignTarget(shell, target, field);
  });
}

export function storeArray(shell: Shell, name: Bytes, values: Bytes[], append = false): Maybe<void> {
  if (!isName(name)) throw new Failure(notIdentifier(name));
  const target = resolve(shell, name);
  if (target.variable?.is(ASSOCIATIVE)) throw new Failure(`${name}: not an indexed array`);
  return assignArray(shell, target, values, append);
}

function unescaped(text: Bytes): Bytes {
  return text.includes(ESCAPE) ? text.replaceAll(ESCAPE, "") : text;
}

/** Into at most `count` fields, of which the last takes all that is left. */
function splitRecord(shell: Shell, text: Bytes, count: number): Maybe<Bytes[]> {
  const { separators } = shell;
  const skipBlanks = (from: number): number => {
    let at = from;
    while (separators.isBlank(text, at)) at++;
    return at;
  };
  const fields: Bytes[] = [];
  const takeField = (start: number): number => {
    let end = separators.next(text, start);
    while (end < text.length && text[end - 1] === ESCAPE) end = separators.next(text, end + 1);
    const afterBlanks = skipBlanks(end);
    const next = skipBlanks(afterBlanks + separators.lengthAt(text, afterBlanks));
    const takesRest = fields.length + 1 === count && next < text.length;
    if (takesRest) for (end = text.length; separators.isBlank(text, end - 1) || text[end - 1] === ESCAPE; ) end--;
    fields.push(unescaped(text.slice(start, end)));
    return takesRest ? text.length : next;
  };
  const split = inBatches(shell, text.length, (from, to) => {
    let at = skipBlanks(from);
    while (at < to) at = takeField(at);
    return at;
  });
  return andThen(split, () => fields);
}
