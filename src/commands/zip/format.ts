import type { Buffer } from "#runtime/buffer";
import { type Bytes, isAscii, isUtf8, toBuffer } from "../../base/bytes.ts";
import { civilFromSeconds, secondsFromCivil } from "../../format/calendar.ts";
import { fromWallClock, type Zone } from "../../format/zone.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Corrupt, type Tally } from "../compression/deflate.ts";
import { readExactly } from "../compression/read-exactly.ts";

export const [STORED, DEFLATED] = [0, 8];
export const ENCRYPTED = 1;
export const FILE_TYPES = { file: 0o100000, directory: 0o40000, symlink: 0o120000 };
/** A size or an offset of this value stands for a larger one, which the Zip64 extension holds. */
export const OVERFLOW = 0xffffffff;
export const MOST_ENTRIES = 0xffff;

const [LOCAL, CENTRAL, END, END_64, LOCATOR_64] = ["\x03\x04", "\x01\x02", "\x05\x06", "\x06\x06", "\x06\x07"].map(
  (kind) => `PK${kind}`,
);
const [LOCAL_SIZE, CENTRAL_SIZE, END_SIZE, END_64_SIZE, LOCATOR_64_SIZE] = [30, 46, 22, 56, 20];
const LONGEST_COMMENT = 0xffff;
const [ZIP_64_FIELD, TIME_FIELD] = [0x0001, 0x5455];
const UTF_8_NAME = 0x800;
const UNIX = 3;
const DOS_DIRECTORY = 0x10;
const DOS_EPOCH = 315532800;
const ENTRY_OVERHEAD = 160;

export interface Entry extends Readonly<Tally> {
  /** That of a directory ends in a slash. */
  readonly name: Bytes;
  readonly method: number;
  readonly flags: number;
  /** In seconds. */
  readonly mtime: number;
  /** With the bits of the type; 0 if it was not made on Unix. */
  readonly mode: number;
  /** Of its local header. */
  readonly offset: number;
}

export function isSymlink({ mode }: Entry): boolean {
  return (mode & 0o170000) === FILE_TYPES.symlink;
}

/** The entries that the end of the archive lists, or undefined if it is no archive. */
export async function readDirectory(process: Process, input: Input, zone: Zone): Promise<Entry[] | undefined> {
  const place = await findDirectory(input);
  if (!place) return undefined;
  input.file.seek(place.start);
  const entries: Entry[] = [];
  while (entries.length < place.count) {
    const header = await readRecord(input, CENTRAL, CENTRAL_SIZE);
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((at) => header.readUInt16LE(at));
    const name = await readExactly(input, nameLength);
    const fields = extraFields(
      toBuffer(await readExactly(input, extraLength + commentLength)).subarray(0, extraLength),
    );
    const [plain, packed, offset] = widened(
      [24, 20, 42].map((at) => header.readUInt32LE(at)),
      fields.get(ZIP_64_FIELD),
    );
    const time = fields.get(TIME_FIELD);
    process.hold(name.length + ENTRY_OVERHEAD);
    entries.push({
      name,
      plain,
      packed,
      offset: offset + place.shift,
      flags: header.readUInt16LE(8),
      method: header.readUInt16LE(10),
      crc: header.readUInt32LE(16),
      mtime:
        time && time.length >= 5 && time[0] & 1 ? time.readUInt32LE(1) : fromDosTime(header.readUInt32LE(12), zone),
      mode: header[5] === UNIX ? header.readUInt16LE(40) : 0,
    });
  }
  return entries;
}

/** `shift` is the size of what was put before the archive, such as a script. */
async function findDirectory(input: Input): Promise<{ start: number; count: number; shift: number } | undefined> {
  const { file } = input;
  if (file.kind !== "file") return undefined;
  const { size } = await file.stat();
  const tailStart = Math.max(0, size - END_64_SIZE - LOCATOR_64_SIZE - END_SIZE - LONGEST_COMMENT);
  file.seek(tailStart);
  const text = await readExactly(input, size - tailStart);
  const at = text.length < END_SIZE ? -1 : text.lastIndexOf(END, text.length - END_SIZE);
  if (at < 0) return undefined;
  const tail = toBuffer(text);
  const wideAt = at - LOCATOR_64_SIZE - END_64_SIZE;
  const wide = wideAt >= 0 && text.startsWith(END_64, wideAt) && text.startsWith(LOCATOR_64, at - LOCATOR_64_SIZE);
  const [count, length, offset] = wide
    ? [32, 40, 48].map((field) => Number(tail.readBigUInt64LE(wideAt + field)))
    : [tail.readUInt16LE(at + 10), tail.readUInt32LE(at + 12), tail.readUInt32LE(at + 16)];
  const start = tailStart + (wide ? wideAt : at) - length;
  if (start < offset) throw new Corrupt("bytes are missing from the archive");
  return { start, count, shift: start - offset };
}

/** Moves to where the data of an entry starts. */
export async function seekData(input: Input, { offset }: Entry): Promise<void> {
  input.file.seek(Math.min(offset, (await input.file.stat()).size));
  const header = await readRecord(input, LOCAL, LOCAL_SIZE);
  input.file.seek(offset + LOCAL_SIZE + header.readUInt16LE(26) + header.readUInt16LE(28));
}

async function readRecord(input: Input, signature: Bytes, size: number): Promise<Buffer> {
  const record = await readExactly(input, size);
  if (record.length < size || !record.startsWith(signature)) throw new Corrupt("a header is not where it should be");
  return toBuffer(record);
}

function extraFields(extra: Buffer): Map<number, Buffer> {
  const fields = new Map<number, Buffer>();
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    fields.set(extra.readUInt16LE(at), extra.subarray(at + 4, at + 4 + extra.readUInt16LE(at + 2)));
  }
  return fields;
}

function widened(values: number[], field: Buffer | undefined): number[] {
  let at = 0;
  return values.map((value) => {
    if (value !== OVERFLOW || !field || at + 8 > field.length) return value;
    at += 8;
    return Number(field.readBigUInt64LE(at - 8));
  });
}

function fromDosTime(stamp: number, zone: Zone): number {
  const bits = (shift: number, count: number): number => (stamp >>> shift) & ((1 << count) - 1);
  const date = { year: 1980 + bits(25, 7), month: bits(21, 4), day: bits(16, 5) };
  return fromWallClock(
    zone,
    secondsFromCivil({ ...date, hour: bits(11, 5), minute: bits(5, 6), second: 2 * bits(0, 5) }),
  );
}

function toDosTime(seconds: number, zone: Zone): number {
  const wall = Math.max(DOS_EPOCH, seconds + (seconds & 1) + zone(seconds).offset);
  const { year, month, day, hour, minute, second } = civilFromSeconds(wall);
  return ((year - 1980) << 25) | (month << 21) | (day << 16) | (hour << 11) | (minute << 5) | (second >> 1);
}

const u16 = (value: number): Bytes => String.fromCharCode(value & 0xff, (value >>> 8) & 0xff);
const u32 = (value: number): Bytes => u16(value) + u16(value >>> 16);

/** The header that goes before an entry's data, and the one for the directory at the end. */
export function encodeHeaders(entry: Entry, zone: Zone): { local: Bytes; central: Bytes } {
  const { name, method, mtime, mode } = entry;
  const extra = `${u16(TIME_FIELD)}${u16(5)}\x01${u32(Math.max(0, mtime))}`;
  const flags = entry.flags | (isAscii(name) || !isUtf8(name) ? 0 : UTF_8_NAME);
  const shared =
    [method === STORED ? 10 : 20, flags, method].map(u16).join("") +
    [toDosTime(mtime, zone), entry.crc, entry.packed, entry.plain].map(u32).join("") +
    [name.length, extra.length].map(u16).join("");
  const madeBy = u16(((mode === 0 ? 0 : UNIX) << 8) | 30);
  const attributes = u16(name.endsWith("/") ? DOS_DIRECTORY : 0) + u16(mode);
  return {
    local: LOCAL + shared + name + extra,
    central: CENTRAL + madeBy + shared + "\0".repeat(6) + attributes + u32(entry.offset) + name + extra,
  };
}

export function encodeEnd(count: number, start: number, end: number): Bytes {
  return END + [0, 0, count, count].map(u16).join("") + u32(end - start) + u32(start) + u16(0);
}
