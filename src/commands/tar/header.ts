import { type Bytes, beforeNul, toBuffer } from "../../base/bytes.ts";
import type { FileKind } from "../../kernel/filesystem.ts";

export const BLOCK = 512;

export type Format = "gnu" | "ustar" | "pax";

/** One entry of an archive. */
export interface Member {
  readonly name: Bytes;
  /** The type flag, such as "0" for a file. */
  readonly type: string;
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  readonly size: number;
  /** In seconds. */
  readonly mtime: number;
  readonly link: Bytes;
  readonly user: Bytes;
  readonly group: Bytes;
}

export const TYPES = {
  file: "0",
  hardLink: "1",
  symlink: "2",
  character: "3",
  block: "4",
  directory: "5",
  fifo: "6",
} as const;
export const [LONG_NAME, LONG_LINK, EXTENDED, GLOBAL, SPARSE] = "LKxgS";

/** An unknown type is a file, as is a hard link. */
export function kindOf({ type }: Member): FileKind {
  return (
    (["symlink", "character", "block", "directory", "fifo"] as const).find((kind) => TYPES[kind] === type) ?? "file"
  );
}

/** The offset and length of each field of a header. */
// biome-ignore format: a table
const FIELDS = {
  name: [0, 100], mode: [100, 8], uid: [108, 8], gid: [116, 8], size: [124, 12], mtime: [136, 12], checksum: [148, 8],
  type: [156, 1], link: [157, 100], magic: [257, 8], user: [265, 32], group: [297, 32], prefix: [345, 155],
} as const;
type Field = keyof typeof FIELDS;

const NAME_LENGTH = FIELDS.name[1];
const GNU_MAGIC = "ustar  \0";
const POSIX_MAGIC = "ustar\x0000";

/** The NULs that fill the last block of so many bytes. */
export function padding(size: number, unit = BLOCK): Bytes {
  return "\0".repeat((unit - (size % unit)) % unit);
}

/** The sum of the bytes, with the checksum's own place taken as spaces. */
function checksumOf(block: Uint8Array): number {
  const [start, length] = FIELDS.checksum;
  let sum = length * 0x20;
  for (let at = 0; at < BLOCK; at++) sum += block[at];
  for (let at = start; at < start + length; at++) sum -= block[at];
  return sum;
}

/** Gives undefined if the block is not a header. */
export function decodeHeader(block: Bytes): Member | undefined {
  const raw = (field: Field): Bytes => block.slice(FIELDS[field][0], FIELDS[field][0] + FIELDS[field][1]);
  const text = (field: Field): Bytes => beforeNul(raw(field));
  const number = (field: Field): number => decodeNumber(raw(field));
  if (number("checksum") !== checksumOf(toBuffer(block)) || number("size") < 0) return undefined;
  const prefix = text("magic") === "ustar" ? text("prefix") : "";
  const name = prefix === "" ? text("name") : `${prefix}/${text("name")}`;
  const type = text("type") || TYPES.file;
  return {
    name,
    type: type === TYPES.file && name.endsWith("/") && name.length < NAME_LENGTH ? TYPES.directory : type,
    mode: number("mode") & 0o7777,
    uid: number("uid"),
    gid: number("gid"),
    size: type === TYPES.hardLink || type === TYPES.directory ? 0 : number("size"),
    mtime: number("mtime"),
    link: text("link"),
    user: text("user"),
    group: text("group"),
  };
}

/** Octal, or after a first byte with its top bit set, binary. */
function decodeNumber(field: Bytes): number {
  if (field < "\x80") return Number.parseInt(field, 8) || 0;
  return Number(BigInt.asIntN(8 * field.length - 1, BigInt(`0x${toBuffer(field).toString("hex")}`)));
}

/** Each header is turned into a string before the next is begun. */
const DRAFT = toBuffer("\0".repeat(BLOCK));

function encodeBlock(member: Member, format: Format, prefix = ""): Bytes {
  const block = DRAFT.fill(0);
  const put = (field: Field, text: Bytes): void => {
    const [start, length] = FIELDS[field];
    for (let at = 0; at < text.length && at < length; at++) block[start + at] = text.charCodeAt(at);
  };
  for (const field of ["name", "type", "link", "user", "group"] as const) put(field, member[field]);
  for (const field of ["mode", "uid", "gid", "size", "mtime"] as const) {
    const [number, length] = [Math.floor(member[field]), FIELDS[field][1]];
    if (number >= 0 && number < 8 ** (length - 1)) put(field, number.toString(8).padStart(length - 1, "0"));
    else
      block.write(
        (BigInt.asUintN(8 * length, BigInt(number)) | (1n << BigInt(8 * length - 1))).toString(16),
        FIELDS[field][0],
        length,
        "hex",
      );
  }
  put("magic", format === "gnu" ? GNU_MAGIC : POSIX_MAGIC);
  put("prefix", prefix);
  put("checksum", `${checksumOf(block).toString(8).padStart(6, "0")}\0 `);
  return block.toString("latin1");
}

/** The blocks that come before a member's data; undefined if its names do not fit the format. */
export function encodeHeader(member: Member, format: Format): Bytes | undefined {
  const { name, link } = member;
  const [longName, longLink] = [name.length > NAME_LENGTH, link.length > NAME_LENGTH];
  if (format === "ustar") {
    const slash = longName ? name.lastIndexOf("/", Math.min(FIELDS.prefix[1], name.length - 2)) : -1;
    if (longLink || name.length - slash - 1 > NAME_LENGTH) return undefined;
    return encodeBlock({ ...member, name: name.slice(slash + 1) }, format, name.slice(0, Math.max(0, slash)));
  }
  const extra = (type: string, data: Bytes): Bytes => {
    const owner = { uid: 0, gid: 0, user: "root", group: "root" };
    const label = type === EXTENDED ? "./PaxHeaders/entry" : "././@LongLink";
    const header = { name: label, type, mode: 0o644, size: data.length, mtime: 0, link: "", ...owner };
    return encodeBlock(header, format) + data + padding(data.length);
  };
  let before: Bytes;
  if (format === "gnu")
    before = (longLink ? extra(LONG_LINK, `${link}\0`) : "") + (longName ? extra(LONG_NAME, `${name}\0`) : "");
  else {
    const records = (longLink ? paxRecord("linkpath", link) : "") + (longName ? paxRecord("path", name) : "");
    before = records && extra(EXTENDED, records);
  }
  return before + encodeBlock(member, format);
}

/** A record starts with its own length, digits included. */
function paxRecord(key: string, text: Bytes): Bytes {
  const body = ` ${key}=${text}\n`;
  return `${body.length + String(body.length + String(body.length).length).length}${body}`;
}

const PAX_TEXTS = new Map([
  ["path", "name"],
  ["linkpath", "link"],
  ["uname", "user"],
  ["gname", "group"],
]);

/** What an extended header says about the next member. */
export function decodePax(data: Bytes): Partial<Member> {
  const overrides: Record<string, Bytes | number> = {};
  for (let at = 0; at < data.length; ) {
    const [start, length, key] = /^(\d+) ([^=]+)=/.exec(data.slice(at, at + BLOCK)) ?? [];
    if (start === undefined || Number(length) <= start.length) break;
    const text = data.slice(at + start.length, at + Number(length) - 1);
    const field = PAX_TEXTS.get(key);
    if (field) overrides[field] = beforeNul(text);
    else if (/^(size|uid|gid)=\d{1,15}$|^mtime=-?\d{1,12}(\.\d*)?$/.test(`${key}=${text}`))
      overrides[key] = Number(text);
    else if (key.startsWith("GNU.sparse.")) overrides.type = SPARSE;
    at += Number(length);
  }
  return overrides;
}
