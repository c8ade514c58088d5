import { gunzipStart } from "#runtime/zlib";
import { type Bytes, fromBuffer, toBuffer } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { FileKind } from "../../kernel/filesystem.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { explain } from "../shared/failures.ts";
import { openOperand, splitLines } from "../shared/inputs.ts";
import { type Arguments, flag, list, type OptionValues, UsageError, value } from "../shared/options.ts";
import { octalEscapes } from "../shared/quote.ts";
import { hideUnprintable } from "../shared/quoting-styles.ts";
import { utility } from "../shared/utility.ts";
import { displayWidth } from "../shared/width.ts";
import { detectEncoding } from "./encodings.ts";
import { describeText } from "./languages.ts";
import { bySignature } from "./signatures.ts";
import type { Verdict } from "./verdict.ts";

const OPTIONS = {
  brief: flag("-b, --brief", "leave out the names"),
  strict: flag("-E", "fail if a file cannot be found"),
  lists: list("-f, --files-from=FILE", "read the names from FILE"),
  separator: value("-F, --separator=TEXT", "put this after each name, in place of a colon"),
  noFollow: flag("-h, --no-dereference", "describe links themselves (the default)"),
  mime: flag("-i, --mime", "print the MIME type and the encoding"),
  mimeType: flag("--mime-type", "print the MIME type"),
  mimeEncoding: flag("--mime-encoding", "print the encoding"),
  follow: flag("-L, --dereference", "follow links"),
  unbuffered: flag("-n, --no-buffer", "has no effect"),
  noPad: flag("-N, --no-pad", "do not align the descriptions"),
  keepTimes: flag("-p, --preserve-date", "has no effect"),
  raw: flag("-r, --raw", "do not escape what is not printable"),
  noSandbox: flag("-S, --no-sandbox", "has no effect"),
  special: flag("-s, --special-files", "read devices too"),
  uncompress: flag("-z, --uncompress", "look inside gzip files"),
  onlyInside: flag("-Z, --uncompress-noreport", "the same, and tell only what is inside"),
  zero: flag("-0, --print0", "put NUL after each name"),
};
type Options = OptionValues<typeof OPTIONS>;

interface Finding extends Verdict {
  readonly charset?: string;
  /** The compressed file in which this was found. */
  readonly wrapper?: Verdict;
}

const MOST_READ = 1024 * 1024;
const MOST_EXPANDED = 4096;
const SPECIAL_FILES: Partial<Record<FileKind, Verdict>> = {
  directory: { description: "directory", mime: "inode/directory" },
  fifo: { description: "fifo (named pipe)", mime: "inode/fifo" },
  socket: { description: "socket", mime: "inode/socket" },
  character: { description: "character special", mime: "inode/chardevice" },
  block: { description: "block special", mime: "inode/blockdevice" },
};

export const file = utility({
  usage: "[OPTION]... FILE...",
  summary: "Tell what kind of data each file holds.",
  notes: `Differences:
It knows only common kinds of text, script, archive and image, and guesses languages from fewer clues.
It reads no magic files, and has no -e, -k or --extension. Devices are shown without their numbers.`,
  follows: "file 5.44",
  options: OPTIONS,
  async run(process, { options, operands, given, last }) {
    if (operands.length + options.lists.length === 0) throw new UsageError("missing file operand");
    const resolved = { ...options, follow: last("follow", "noFollow") === "follow" };
    let status = 0;
    for (const [at, { key, value: path }] of given.entries()) {
      if (key !== "lists") continue;
      const names = await explain(async () => (await openOperand(process, path)).readAll(), `Cannot open \`${path}'`);
      status |= await report(process, splitLines(names), without(resolved, given.slice(at + 1)));
    }
    return status | (await report(process, operands, resolved));
  },
});

/** A list of names is dealt with at once, before the options that come `later`. */
function without(options: Options, later: Arguments<typeof OPTIONS>["given"]): Options {
  return { ...options, ...Object.fromEntries(later.map(({ key }) => [key, undefined])) };
}

async function report(process: Process, paths: readonly Bytes[], options: Options): Promise<number> {
  const widest = paths.reduce((most, path) => Math.max(most, displayWidth(showName(path, options.raw))), 0);
  let status = 0;
  for (const path of paths) {
    let answer: Bytes;
    try {
      answer = present(await examine(process, path, options), options);
    } catch (caught) {
      answer = `${options.strict ? "ERROR: cannot stat" : "cannot open"} \`${path}' (${systemError(caught).message})`;
      if (options.strict) status = 1;
    }
    await process.stdout.write(`${options.brief ? "" : heading(path, widest, options)}${answer}\n`);
  }
  return status;
}

function showName(path: Bytes, raw: boolean): Bytes {
  return raw ? path : hideUnprintable(path, octalEscapes);
}

function heading(path: Bytes, widest: number, { zero, separator = ":", noPad, raw }: Options): Bytes {
  const name = showName(path, raw);
  const padding = " ".repeat(noPad ? 0 : widest - displayWidth(name));
  return `${path === "-" ? "/dev/stdin" : name}${zero ? "\0" : ""}${separator}${padding} `;
}

function present({ description, mime, charset = "binary", wrapper }: Finding, options: Options): Bytes {
  const [wantsType, wantsCharset] = [options.mime || options.mimeType, options.mime || options.mimeEncoding];
  if (wrapper && wantsType && wantsCharset)
    return `${mime}; charset=${charset} compressed-encoding=${wrapper.mime}; charset=binary`;
  if (wantsType) return wantsCharset && charset ? `${mime}; charset=${charset}` : mime;
  if (wantsCharset) return charset || "binary";
  return wrapper ? `${description} (${wrapper.description})` : description;
}

async function examine(process: Process, path: Bytes, options: Options): Promise<Finding> {
  const { fs } = process;
  if (path === "-") return classifyInput(process.stdin, options);
  const { kind, mode } = await (options.follow ? fs.stat(path) : fs.lstat(path));
  if (kind === "symlink") {
    const description = `symbolic link to ${await fs.readlink(path)}`;
    const mime = "inode/symlink";
    return (await fs.tryStat(path))
      ? { description, mime }
      : { description: `broken ${description}`, mime, charset: "" };
  }
  const special = options.special && kind !== "directory" ? undefined : SPECIAL_FILES[kind];
  if (!special && !(await fs.allows(path, "read"))) {
    const description = `${(await fs.allows(path, "write")) ? "writable, " : ""}regular file, no read permission`;
    return { description, mime: description, charset: "" };
  }
  const finding = special ?? (await classifyInput(await process.openInput(path), options));
  const bits = ["setuid", "setgid", "sticky"].filter((_, at) => mode & (0o4000 >> at)).join(", ");
  return { ...finding, description: (bits && bits + (special ? ", " : " ")) + finding.description };
}

async function classifyInput(input: Input, { uncompress, onlyInside }: Options): Promise<Finding> {
  const { data, tail } = await sample(input).finally(() => input.close());
  const inside = uncompress || onlyInside ? expandStart(data) : undefined;
  if (inside === undefined) return classify(data, tail);
  return { ...classify(inside), wrapper: onlyInside ? undefined : classify(data) };
}

/** What the first bytes of gzip data stand for. So few are taken that they cannot expand past a few MiB. */
function expandStart(data: Bytes): Bytes | undefined {
  try {
    const start = toBuffer(data.slice(0, MOST_EXPANDED));
    return fromBuffer(gunzipStart(start));
  } catch {
    return undefined;
  }
}

function classify(data: Bytes, tail?: Bytes): Finding {
  if (data === "") return { description: "empty", mime: "inode/x-empty" };
  const head = data.slice(0, CHUNK_SIZE);
  const encoding = detectEncoding(head);
  const isWhole = data.length < MOST_READ;
  const verdict = bySignature(head, tail) ?? (encoding && describeText(encoding, isWhole ? data : undefined));
  if (verdict) return { ...verdict, charset: encoding?.charset };
  return { description: data.length === 1 ? "very short file (no magic)" : "data", mime: "application/octet-stream" };
}

/** The start of a file, and its last four bytes. */
async function sample(input: Input): Promise<{ data: Bytes; tail: Bytes }> {
  let data = "";
  for (let chunk = "?"; chunk !== "" && data.length < MOST_READ; data += chunk) chunk = await input.read();
  if (data.length < MOST_READ || input.file.kind !== "file") return { data, tail: data.slice(-4) };
  input.file.seek((await input.file.stat()).size - 4);
  return { data, tail: await input.read(4) };
}
