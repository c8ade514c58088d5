import type { Bytes } from "../../base/bytes.ts";
import { Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount, requireSize } from "../shared/counts.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { lineChunks, openOperand } from "../shared/inputs.ts";
import { terminatedLines } from "../shared/line-reader.ts";
import { flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { isSameFile } from "../shared/walk.ts";
import { type Portion, takeFirst } from "./portion.ts";
import { filePiece, filterPiece, type Piece, type Suffixes, suffixes } from "./split-pieces.ts";

const OPTIONS = {
  suffixLength: value("-a, --suffix-length=N", "make suffixes N long"),
  extension: value("--additional-suffix=TEXT", "end each name with TEXT"),
  bytes: value("-b, --bytes=SIZE", "SIZE bytes to a piece"),
  lineBytes: value("-C, --line-bytes=SIZE", "as many whole lines as fit in SIZE bytes"),
  decimal: value("-d, --numeric-suffixes[=FROM]", "count in decimal, not with letters"),
  hexadecimal: value("-x, --hex-suffixes[=FROM]", "count in hexadecimal"),
  elide: flag("-e, --elide-empty-files", "with -n, make no empty pieces"),
  filter: value("--filter=COMMAND", "feed each piece to COMMAND, with its name in $FILE"),
  lines: value("-l, -NUM, --lines=N", "N lines to a piece (1000)"),
  chunks: value("-n, --number=CHUNKS", "N pieces; l/N of whole lines; r/N dealt in turn; K/N prints only the Kth"),
  separator: value("-t, --separator=CHAR", "lines end with CHAR; \\0 is NUL"),
  unbuffered: flag("-u, --unbuffered", "ignored"),
  verbose: flag("--verbose", "name each piece before it is made"),
};
type Options = OptionValues<typeof OPTIONS>;

interface SplitContext {
  readonly process: Process;
  readonly input: Input;
  readonly eol: Bytes;
  next(): Promise<Piece>;
}

interface Chunks {
  readonly kind: string | undefined;
  /** The one to print, counted from 0, where no files are made. */
  readonly only: number | undefined;
  readonly count: number;
}

export const split = utility({
  usage: "[OPTION]... [FILE [PREFIX]]",
  summary: "Write a file in pieces, named PREFIXaa, PREFIXab and so on. PREFIX is x by default.",
  options: OPTIONS,
  notes: "Differences:\n- -n works on a pipe too, which is then kept in memory.",
  async run(process, { options, operands }) {
    if (
      [options.bytes, options.lineBytes, options.lines, options.chunks].filter((way) => way !== undefined).length > 1
    ) {
      throw new UsageError("cannot split in more than one way");
    }
    requireOperands(operands, 0, 2);
    const [name = "-", prefix = "x"] = operands;
    const { extension = "", filter, verbose } = options;
    if (extension.includes("/"))
      throw new UsageError(`invalid suffix ${quoteValue(extension)}, contains directory separator`);
    const chunks = options.chunks === undefined ? undefined : parseChunks(options.chunks);
    const size = options.bytes ?? options.lineBytes;
    const count =
      size === undefined
        ? requireCount(options.lines ?? "1000", "invalid number of lines", 1)
        : requireSize(size, "invalid number of bytes", 1);
    const names = suffixes(suffixesOf(options, chunks));
    const eol = separatorOf(options.separator ?? "\n");
    const input = await explain(openOperand(process, name), `cannot open ${quoteName(name)} for reading`);
    const source = await input.file.stat();
    if (source.kind === "directory") throw new Failure(`${quoteIfNeeded(name)}: Is a directory`);
    const next = async (): Promise<Piece> => {
      const path = prefix + names.next().value + extension;
      if (filter !== undefined) return filterPiece(process, path, verbose, filter);
      const existing = source.kind === "file" ? await process.fs.tryStat(path) : undefined;
      if (existing && isSameFile(existing, source))
        throw new Failure(`${quoteName(path)} would overwrite input; aborting`);
      return filePiece(process, path, verbose);
    };
    const job = { process, input, eol, next };
    if (chunks?.kind === "r") await deal(job, chunks, options.elide);
    else if (chunks) await divide(job, chunks, options.elide);
    else if (options.lineBytes !== undefined) await packLines(job, count);
    else await cutEvenly(job, { count, delimiter: size === undefined ? eol : undefined });
    return 0;
  },
});

function separatorOf(text: Bytes): Bytes {
  if (text === "") throw new Failure("empty record separator");
  if (text.length > 1 && text !== "\\0") throw new Failure(`multi-character separator ${quoteValue(text)}`);
  return text === "\\0" ? "\0" : text;
}

function parseChunks(text: Bytes): Chunks {
  const [, kind, only, total] = /^(?:([lr])\/)?(?:([^/]*)\/)?(.*)$/s.exec(text) ?? [];
  const count = requireCount(total, "invalid number of chunks", 1);
  if (only === undefined && kind === "r" && count > 2 ** 32) throw new Failure("memory exhausted");
  if (only === undefined) return { kind, only, count };
  const number = requireCount(only, "invalid chunk number", 1);
  if (number > count) throw new Failure(`invalid chunk number: ${quoteValue(only)}: Numerical result out of range`);
  return { kind, only: number - 1, count };
}

function suffixesOf(options: Options, chunks: Chunks | undefined): Suffixes {
  const from = options.hexadecimal ?? options.decimal;
  const digits = options.hexadecimal === undefined ? "0123456789" : "0123456789abcdef";
  const alphabet = from === undefined ? "abcdefghijklmnopqrstuvwxyz" : digits;
  if (from && [...from].some((digit) => !alphabet.includes(digit))) {
    throw new UsageError(
      `${quoteValue(from)}: invalid start value for ${digits.length > 10 ? "hexadecimal" : "numerical"} suffix`,
    );
  }
  const start = Number.parseInt(from || "0", alphabet.length);
  const given = requireCount(options.suffixLength ?? "0", "invalid suffix length");
  const needed = chunks ? (chunks.count - 1 + (start < chunks.count ? start : 0)).toString(alphabet.length).length : 0;
  if (given > 0 && given < needed) throw new Failure(`the suffix length needs to be at least ${needed}`);
  const length = Math.min(given, 4096) || Math.max(2, needed);
  if (start >= alphabet.length ** length)
    throw new UsageError("numerical suffix start value is too large for the suffix length");
  return { alphabet, length, start, widen: given === 0 && !from && !chunks };
}

async function hasMore(input: Input): Promise<boolean> {
  const chunk = await input.read(1);
  input.unread(chunk);
  return chunk !== "";
}

async function cutEvenly({ input, next }: SplitContext, portion: Portion): Promise<void> {
  while (await hasMore(input)) {
    const piece = await next();
    await takeFirst(input, portion, piece);
    await piece.close();
  }
}

/** A line that is longer than a piece is cut. */
async function packLines({ input, eol, next }: SplitContext, size: number): Promise<void> {
  while (await hasMore(input)) {
    const piece = await next();
    for (let room = size; room > 0; ) {
      const text = await input.readLines(eol);
      const fits = text.length < room || (text.length === room && text.endsWith(eol));
      const end = fits ? text.length : text.lastIndexOf(eol, room - 1) + 1 || (room === size ? size : 0);
      input.unread(text.slice(end));
      await piece.write(text.slice(0, end));
      room = fits && text !== "" ? room - end : 0;
    }
    await piece.close();
  }
}

/** Pieces of equal size, of which the last takes what is left over. Whole lines run past the end of theirs. */
async function divide(
  { process, input: stream, eol, next }: SplitContext,
  { kind, only, count }: Chunks,
  elide: boolean,
): Promise<void> {
  const { file } = stream;
  const data = file.kind === "file" ? undefined : await stream.readAll();
  const input = data === undefined ? stream : new Input(process, new Source(data));
  const total = data?.length ?? (await file.stat()).size - (file.position ?? 0);
  const size = Math.max(1, Math.floor(total / count));
  let done = 0;
  for (let i = 0; i <= (only ?? count - 1) && (done < total || (!elide && only === undefined)); i++) {
    const length = Math.min(total, i === count - 1 ? total : (i + 1) * size) - done;
    await process.tick();
    if (length <= 0 && elide) continue;
    const piece = only === undefined ? await next() : undefined;
    const write = (text: Bytes): ReturnType<Piece["write"]> => {
      done += text.length;
      return (i === only ? process.stdout : piece)?.write(text);
    };
    await takeFirst(input, { count: kind ? length - 1 : length, delimiter: undefined }, { write });
    if (kind && length > 0) await takeFirst(input, { count: 1, delimiter: eol }, { write });
    await piece?.close();
  }
}

async function deal(
  { process, input, eol, next }: SplitContext,
  { only, count }: Chunks,
  elide: boolean,
): Promise<void> {
  const pieces: Piece[] = [];
  while (only === undefined && !elide && pieces.length < count) pieces.push(await next());
  let turn = 0;
  for await (const chunk of lineChunks(input, eol)) {
    for (const line of terminatedLines(chunk, eol)) {
      if (only === undefined) pieces[turn] ??= await next();
      await (turn === only ? process.stdout : pieces[turn])?.write(line);
      turn = (turn + 1) % count;
    }
  }
  for (const piece of pieces) await piece.close();
}
