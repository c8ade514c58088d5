import type { Buffer } from "#runtime/buffer";
import { type Bytes, beforeNul, toBuffer } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { UTC } from "../../format/zone.ts";
import type { Verdict } from "./verdict.ts";

// Formats that the first bytes of a file give away.

/** `bytes` is `head` padded with zeros, so that a cut file can be read like a whole one. `tail` is the last four bytes. */
type Describe = (bytes: Buffer, head: Bytes, tail?: Bytes) => Bytes;

const HEADER_SIZE = 512;
const PNG_COLORS: Readonly<Record<number, string>> = {
  0: " grayscale",
  2: "/color RGB",
  3: " colormap",
  4: " gray+alpha",
  6: "/color RGBA",
};
const XZ_CHECKS: Readonly<Record<number, string>> = { 0: "NONE", 1: "CRC32", 4: "CRC64", 10: "SHA-256" };
const ELF_KINDS = ["no file type", "relocatable", "executable", "shared object", "core file"];
const ELF_MACHINES: Readonly<Record<number, string>> = {
  3: "Intel 80386",
  40: "ARM",
  62: "x86-64",
  183: "ARM aarch64",
};

const SIGNATURES: readonly [RegExp, mime: string, Bytes | Describe][] = [
  [/^.{257}ustar {2}\0/s, "application/x-tar", "POSIX tar archive (GNU)"],
  [/^.{257}ustar\0/s, "application/x-tar", "POSIX tar archive"],
  [/^\x1f\x8b/, "application/gzip", describeGzip],
  [/^BZh\d/, "application/x-bzip2", (_, head) => `bzip2 compressed data, block size = ${head[3]}00k`],
  [
    /^\xfd7zXZ\0/,
    "application/x-xz",
    (bytes) => `XZ compressed data, checksum ${XZ_CHECKS[bytes[7] & 0xf] ?? "unknown"}`,
  ],
  [/^\x28\xb5\x2f\xfd/, "application/zstd", "Zstandard compressed data (v0.8+)"],
  [
    /^7z\xbc\xaf\x27\x1c/,
    "application/x-7z-compressed",
    (bytes) => `7-zip archive data, version ${bytes[6]}.${bytes[7]}`,
  ],
  [/^PK\x05\x06/, "application/zip", "Zip archive data (empty)"],
  [/^PK\x03\x04/, "application/zip", describeZip],
  [/^\x89PNG\r\n\x1a\n\0\0\0\rIHDR/, "image/png", describePng],
  [
    /^GIF8[79]a/,
    "image/gif",
    (bytes, head) => `GIF image data, version ${head.slice(3, 6)}, ${bytes.readUInt16LE(6)} x ${bytes.readUInt16LE(8)}`,
  ],
  [/^\xff\xd8\xff/, "image/jpeg", describeJpeg],
  [/^RIFF.{4}WEBP/s, "image/webp", "RIFF (little-endian) data, Web/P image"],
  [/^RIFF.{4}WAVE/s, "audio/x-wav", "RIFF (little-endian) data, WAVE audio"],
  [/^ID3[\0-\x09]/, "audio/mpeg", (bytes) => `Audio file with ID3 version 2.${bytes[3]}.${bytes[4]}`],
  [/^%PDF-/, "application/pdf", (_, head) => `PDF document, version ${head.slice(5, 8)}`],
  [/^SQLite format 3\0/, "application/vnd.sqlite3", "SQLite 3.x database"],
  [
    /^\0asm/,
    "application/wasm",
    (bytes) => `WebAssembly (wasm) binary module version 0x${bytes[4]}${bytes[4] === 1 ? " (MVP)" : ""}`,
  ],
  [/^\x7fELF.{12}\x03/s, "application/x-sharedlib", describeElf],
  [/^\x7fELF/, "application/x-executable", describeElf],
  [/^-----BEGIN CERTIFICATE-----/, "text/plain", "PEM certificate"],
];

export function bySignature(head: Bytes, tail?: Bytes): Verdict | undefined {
  const found = SIGNATURES.find(([pattern]) => pattern.test(head));
  if (!found) return undefined;
  const [, mime, describe] = found;
  return {
    mime,
    description:
      typeof describe === "string" ? describe : describe(toBuffer(head.padEnd(HEADER_SIZE, "\0")), head, tail),
  };
}

function describeGzip(bytes: Buffer, head: Bytes, tail?: Bytes): Bytes {
  const seconds = bytes.readUInt32LE(4);
  const facts = [
    "gzip compressed data",
    (bytes[3] & 0xc) === 8 && `was "${beforeNul(head.slice(10))}"`,
    seconds > 0 && `last modified: ${strftime("%c", instantFromMs(seconds * 1000), UTC)}`,
    bytes[8] === 2 ? "max compression" : bytes[8] === 4 && "max speed",
    bytes[9] === 3 && "from Unix",
    tail !== undefined && `original size modulo 2^32 ${toBuffer(tail.padEnd(4, "\0")).readUInt32LE()}`,
  ];
  return facts.filter(Boolean).join(", ");
}

function describeZip(bytes: Buffer): Bytes {
  const method = bytes[8] === 0 ? "store" : bytes[8] === 8 ? "deflate" : `[0x${bytes[8].toString(16)}]`;
  return `Zip archive data, at least v${(bytes[4] / 10).toFixed(1)} to extract, compression method=${method}`;
}

function describePng(bytes: Buffer): Bytes {
  const size = `${bytes.readUInt32BE(16)} x ${bytes.readUInt32BE(20)}`;
  return `PNG image data, ${size}, ${bytes[24]}-bit${PNG_COLORS[bytes[25]] ?? ""}, ${bytes[28] ? "" : "non-"}interlaced`;
}

function describeJpeg(bytes: Buffer, head: Bytes): Bytes {
  const facts = ["JPEG image data"];
  if (head.startsWith("JFIF", 6)) {
    facts.push(`JFIF standard ${bytes[11]}.${String(bytes[12]).padStart(2, "0")}`);
    facts.push(["aspect ratio", "resolution (DPI)", "resolution (DPCM)"][bytes[13]] ?? "unknown units");
    facts.push(
      `density ${bytes.readUInt16BE(14)}x${bytes.readUInt16BE(16)}`,
      `segment length ${bytes.readUInt16BE(4)}`,
    );
  }
  for (let at = 2; at + 10 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const coding = ["baseline", "extended sequential", "progressive"][bytes[at + 1] - 0xc0];
    if (!coding) continue;
    facts.push(
      coding,
      `precision ${bytes[at + 4]}`,
      `${bytes.readUInt16BE(at + 7)}x${bytes.readUInt16BE(at + 5)}`,
      `components ${bytes[at + 9]}`,
    );
    break;
  }
  return facts.join(", ");
}

function describeElf(bytes: Buffer): Bytes {
  const little = bytes[5] === 1;
  const [kind, machine] = [16, 18].map((at) => (little ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at)));
  return `ELF ${bytes[4] * 32}-bit ${little ? "LSB" : "MSB"} ${ELF_KINDS[kind] ?? "file"}, ${ELF_MACHINES[machine] ?? "unknown machine"}`;
}
