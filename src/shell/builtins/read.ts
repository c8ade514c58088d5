import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { signalStatus } from "../../kernel/signals.ts";
import { type Terminal, terminalAt, USUAL_MODE } from "../../kernel/terminal.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName } from "../../syntax/index.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import { notIdentifier } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assignArray } from "../expansion/array-literal.ts";
import { assign, assignTarget } from "../expansion/assign.ts";
import { BATCH_SIZE, inBatches } from "../expansion/batches.ts";
import { resolve, resolveReference } from "../expansion/lookup.ts";
import type { Separators } from "../expansion/separators.ts";
import { weighAll } from "../state/arrays.ts";
import { ASSOCIATIVE } from "../state/variable.ts";
import { FEW_OPERANDS, type Flags, parseFlags } from "./builtin.ts";
import { ESCAPE, type InputRecord, type RecordRequest, readRecord } from "./record-reader.ts";

/** What the arguments ask for. */
export interface ReadOrder {
  readonly args: readonly Bytes[];
  readonly request: RecordRequest;
  readonly fd: number | undefined;
  readonly array: Bytes | undefined;
  /** These two apply only on a terminal. */
  readonly prompt: Bytes | undefined;
  readonly isSilent: boolean;
  readonly names: readonly Bytes[];
  /** Whether none of the names has a subscript or a fault. */
  readonly arePlain: boolean;
}

export function read(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const order = orderFor(shell, args);
  const { names, request } = order;
  const file = inputAt(shell, order.fd);
  if (!order.arePlain && !resolveReference(shell, names[0])) throw new Failure(notIdentifier(names[0]));
  const timeoutMs = request.timeoutMs ?? defaultTimeout(shell);
  if (timeoutMs === 0) return file.ready ? 0 : 1;
  const timed = timeoutMs === request.timeoutMs ? request : { ...request, timeoutMs };
  const terminal = terminalAt(shell.process, order.fd ?? 0);
  let record: Maybe<InputRecord>;
  try {
    record = terminal ? readTyped(shell, terminal, order, timed) : readRecord(shell, file, timed);
  } catch (error) {
    return failToRead(order, error);
  }
  return record instanceof Promise ? finishLate(shell, order, record) : finish(shell, order, record);
}

/** `-s` turns the echo off, and `-n` or `-d` has each key arrive without waiting for Enter. */
async function readTyped(
  shell: Shell,
  terminal: Terminal,
  order: ReadOrder,
  request: RecordRequest,
): Promise<InputRecord> {
  const mode = { echo: !order.isSilent, canonical: request.limit === undefined && request.delimiter === "\n" };
  const isUsual = mode.echo && mode.canonical;
  try {
    if (!isUsual) await terminal.setMode(mode);
    if (order.prompt) await shell.process.printError(order.prompt);
    return await readRecord(shell, terminal.file, request);
  } finally {
    if (!isUsual) await terminal.setMode(USUAL_MODE);
  }
}

/** A loop gives the same arguments at every turn. */
function orderFor({ state }: Shell, args: readonly Bytes[]): ReadOrder {
  const last = state.lastRead;
  if (last?.args.length === args.length && last.args.every((arg, at) => arg === args[at])) return last;
  const { flags, operands: names } = parseFlags(args, "a:d:ei:n:N:p:rst:u:");
  const request = {
    delimiter: flags.has("N") ? undefined : delimiterOf(flags),
    raw: flags.has("r"),
    limit: countOption(flags.get("N") ?? flags.get("n"), "number"),
    timeoutMs: timeoutOf(flags.get("t")),
  };
  const order = {
    args,
    request,
    fd: fdOption(flags),
    array: flags.get("a"),
    prompt: flags.get("p"),
    isSilent: flags.has("s"),
    names,
    arePlain: names.every(isName),
  };
  if (weighAll(args) < BATCH_SIZE) state.lastRead = order;
  return order;
}

function defaultTimeout({ state }: Shell): number | undefined {
  const seconds = state.variables.text("TMOUT");
  return seconds === undefined ? undefined : Number(seconds) * 1000 || undefined;
}

function failToRead({ fd }: ReadOrder, error: unknown): never {
  throw new Failure(`read error: ${fd ?? 0}: ${systemError(error).message}`);
}

function finish(shell: Shell, order: ReadOrder, { text, ending }: InputRecord): Maybe<number> {
  const status = ending === "complete" ? 0 : ending === "timeout" ? signalStatus("ALRM") : 1;
  const blocked = store(shell, order, text);
  return blocked ? blocked.then(() => status) : status;
}

function finishLate(shell: Shell, order: ReadOrder, blocked: Promise<InputRecord>): Promise<number> {
  return blocked.then(
    (record) => finish(shell, order, record),
    (error: unknown) => failToRead(order, error),
  );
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

function fdOption(flags: Flags["flags"]): number | undefined {
  return countOption(flags.get("u"), "file descriptor specification");
}

/** Descriptor 0, or that of `-u`. */
export function inputFor(shell: Shell, flags: Flags["flags"]): OpenFile {
  return inputAt(shell, fdOption(flags));
}

function inputAt({ process }: Shell, fd: number | undefined): OpenFile {
  const file = process.fds.find(fd ?? 0);
  if (file) return file;
  throw new Failure(`${fd === undefined ? "read error: 0" : `${fd}: invalid file descriptor`}: Bad file descriptor`);
}

function store(shell: Shell, order: ReadOrder, text: Bytes): Maybe<void> {
  const { array, names, request } = order;
  if (array === undefined && names.length === 0) return assign(shell, "REPLY", unescaped(text));
  const count = array === undefined ? names.length : Infinity;
  const fields = request.delimiter === undefined ? [unescaped(text)] : splitRecord(shell, text, count);
  return andThen(fields, (values) =>
    array === undefined ? storeFrom(shell, order, values, 0) : storeArray(shell, array, values),
  );
}

function storeFrom(shell: Shell, order: ReadOrder, fields: readonly Bytes[], from: number): Maybe<void> {
  const put = order.arePlain ? assign : assignReference;
  for (let at = from; at < order.names.length; at++) {
    const blocked = put(shell, order.names[at], fields[at] ?? "") ?? (at >= FEW_OPERANDS ? shell.pace() : undefined);
    if (blocked) return blocked.then(storeFrom.bind(undefined, shell, order, fields, at + 1));
  }
}

function assignReference(shell: Shell, name: Bytes, value: Bytes): Maybe<void> {
  const target = resolveReference(shell, name);
  if (!target) throw new Failure(notIdentifier(name));
  return assignTarget(shell, target, value);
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
  // Each batch has its own list, since the collector is slow over one of millions that is still being filled.
  const batches: Bytes[][] = [];
  let left = count;
  const hasEscapes = text.includes(ESCAPE);
  const split = inBatches(shell, text.length, (from, to) => {
    const fields: Bytes[] = [];
    batches.push(fields);
    let at = skipBlanks(separators, text, from);
    while (at < to) {
      at = takeField(separators, text, at, fields, --left === 0);
      if (hasEscapes) fields[fields.length - 1] = unescaped(fields[fields.length - 1]);
    }
    return at;
  });
  return andThen(split, () => {
    if (batches.length === 1) return batches[0];
    const fields = ([] as Bytes[]).concat(...batches);
    return andThen(shell.process.tick(batches.length), () => fields);
  });
}

/** Adds the field at `start` to `fields`, and gives where the next one starts. */
function takeField(separators: Separators, text: Bytes, start: number, fields: Bytes[], isLast: boolean): number {
  let end = separators.next(text, start);
  while (end < text.length && text[end - 1] === ESCAPE) end = separators.next(text, end + 1);
  const afterBlanks = skipBlanks(separators, text, end);
  const next = skipBlanks(separators, text, afterBlanks + separators.lengthAt(text, afterBlanks));
  const takesRest = isLast && next < text.length;
  if (takesRest) for (end = text.length; separators.isBlank(text, end - 1) || text[end - 1] === ESCAPE; ) end--;
  fields.push(text.slice(start, end));
  return takesRest ? text.length : next;
}

function skipBlanks(separators: Separators, text: Bytes, from: number): number {
  let at = from;
  while (separators.isBlank(text, at)) at++;
  return at;
}
