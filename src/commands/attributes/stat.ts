import type { Bytes } from "../../base/bytes.ts";
import { dirname } from "../../base/path.ts";
import { type Conversion, formatInteger, formatString, pad } from "../../format/conversion.ts";
import { readEscape } from "../../format/escapes.ts";
import { instantFromMs } from "../../format/strftime.ts";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { BLOCK, IO_BLOCK } from "../shared/block-size.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { describeKind } from "../shared/kinds.ts";
import { modeString } from "../shared/modes.ts";
import { choose, flag, quoteValue, value } from "../shared/options.ts";
import { groupName, userName } from "../shared/owners.ts";
import { quoteName } from "../shared/quote.ts";
import { QUOTING_STYLES, type QuotingStyle } from "../shared/quoting-styles.ts";
import { utility } from "../shared/utility.ts";
import { FULL_ISO, timeFormatter } from "./times.ts";

const TERSE = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";
const FULL = `  File: %N
  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F
Device: %Hd,%Ld\tInode: %-11i Links: %h
Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)
Access: %x
Modify: %y
Change: %z
 Birth: %w
`;
const DIRECTIVE = /%([-+ #0'I]*)(\d*)(\.\d*)?([HL][dr]|.?)/sy;
const KIND_BITS: Readonly<Record<FileKind, number>> = {
  fifo: 0x1000,
  character: 0x2000,
  directory: 0x4000,
  block: 0x6000,
  file: 0x8000,
  symlink: 0xa000,
  socket: 0xc000,
};
const RADIX_LETTERS: Readonly<Record<string, string>> = { a: "o", D: "x", f: "x", R: "x", t: "x", T: "x" };

export const stat = utility({
  usage: "[OPTION]... FILE...",
  summary: "Show the status of files.",
  notes: `In FORMAT: %n name, %N quoted with its target, %s size, %b blocks of %B bytes, %F kind, %a %A %f mode,
%u %U owner, %g %G group, %h links, %i inode, %d %D device, %m mount point, %o block size,
%x %y %z times of access, modification and change, and %X %Y %Z the same in seconds.

Differences:
There are no birth times, no numbers for devices, and no --file-system.`,
  options: {
    follow: flag("-L, --dereference", "follow links"),
    cached: value("--cached=MODE", "has no effect"),
    format: value("-c, --format=FORMAT", "print this, and a newline, for each file"),
    printf: value("--printf=FORMAT", "the same, with backslash escapes and no newline"),
    terse: flag("-t, --terse", "print the facts on one line"),
  },
  run(process, { options, operands, last }) {
    if (options.cached !== undefined) choose("--cached", options.cached, ["default", "never", "always"]);
    requireOperands(operands, 1);
    const key = last("format", "printf");
    const format = key ? options[key] + (key === "format" ? "\n" : "") : options.terse ? TERSE : FULL;
    const style = key ? (process.env.get("QUOTING_STYLE") ?? "") : "literal";
    const quote = Object.hasOwn(QUOTING_STYLES, style) ? QUOTING_STYLES[style as QuotingStyle] : quoteName;
    return eachOperand(process, operands, async (path) => {
      const call = path === "-" ? process.stdin.file.stat() : process.fs[options.follow ? "stat" : "lstat"](path);
      const file = { path, stat: await explain(call, `cannot statx ${quoteName(path)}`), quote };
      for (let at = 0; at < format.length; ) {
        const piece = await expand(process, file, format, at, key === "printf");
        await process.stdout.write(piece.text);
        at = piece.end;
      }
    });
  },
});

interface Subject {
  readonly path: Bytes;
  readonly stat: Stat;
  quote(name: Bytes): Bytes;
}

async function expand(
  process: Process,
  file: Subject,
  format: Bytes,
  at: number,
  escapes: boolean,
): Promise<{ text: Bytes; end: number }> {
  if (escapes && format[at] === "\\") return readEscape(format, at, "format");
  DIRECTIVE.lastIndex = at;
  const match = DIRECTIVE.exec(format);
  if (!match) return { text: format[at], end: at + 1 };
  const [whole, flags, width, dot, letter] = match;
  const end = at + whole.length;
  if (letter === "%" || letter === "" || letter === "\n") {
    if (whole.length > 1 + letter.length) throw new Failure(`${quoteValue(whole.trimEnd())}: invalid directive`);
    return { text: letter === "\n" ? whole : "%", end };
  }
  const precision = dot === undefined ? undefined : Number(dot.slice(1) || (/[WXYZ]/.test(letter) ? 9 : 0));
  process.system.memory.require(Number(width) + (precision ?? 0));
  const conversion = { flags, width: Number(width), precision, letter: RADIX_LETTERS[letter] ?? "u" };
  return { text: await show(process, file, letter, conversion), end };
}

async function show(
  process: Process,
  { path, stat, quote }: Subject,
  letter: string,
  conversion: Conversion,
): Promise<Bytes> {
  const time = timeOf(stat, letter.toLowerCase());
  if (time !== undefined && letter < "a") return pad(conversion, epochSeconds(time, conversion.precision));
  if (letter === "N" && stat.kind === "symlink") {
    return [path, await process.fs.readlink(path)].map((name) => formatString(conversion, quote(name))).join(" -> ");
  }
  let fact: Bytes | number;
  if (time !== undefined) fact = letter === "w" ? "-" : timeFormatter(process)(FULL_ISO, time);
  else if (letter === "m") fact = await mountPoint(process, path, stat);
  else fact = letter === "N" ? quote(path) : (factsOf(process, path, stat)[letter] ?? "?");
  return typeof fact === "number" ? formatInteger(conversion, fact) : formatString(conversion, fact);
}

function timeOf({ atimeMs, mtimeMs, ctimeMs }: Stat, letter: string): number | undefined {
  return { w: 0, x: atimeMs, y: mtimeMs, z: ctimeMs }[letter];
}

function epochSeconds(ms: number, digits = 0): Bytes {
  const { seconds, nanoseconds } = instantFromMs(ms);
  return seconds + (digits > 0 ? `.${String(nanoseconds).padStart(9, "0").slice(0, digits).padEnd(digits, "0")}` : "");
}

function factsOf({ system: { identity } }: Process, path: Bytes, stat: Stat): Record<string, Bytes | number> {
  const { mode, dev, uid, gid } = stat;
  return {
    a: mode,
    A: modeString(stat),
    b: stat.blocks,
    B: BLOCK,
    d: dev,
    D: dev,
    Hd: dev >> 8,
    Ld: dev & 0xff,
    f: KIND_BITS[stat.kind] | mode,
    F: describeKind(stat),
    g: gid,
    G: groupName(identity, gid) ?? "UNKNOWN",
    h: stat.nlink,
    i: stat.ino,
    n: path,
    o: IO_BLOCK,
    s: stat.size,
    u: uid,
    U: userName(identity, uid) ?? "UNKNOWN",
    ...Object.fromEntries(["r", "R", "Hr", "Lr", "t", "T"].map((deviceNumber) => [deviceNumber, 0])),
  };
}

async function mountPoint({ fs }: Process, path: Bytes, { kind, dev }: Stat): Promise<Bytes> {
  let point = await fs.realpath(kind === "directory" ? path : dirname(path));
  while (point !== "/" && (await fs.stat(dirname(point))).dev === dev) point = dirname(point);
  return point;
}
