import type { Bytes } from "../../base/bytes.ts";

export function toLittleEndian(value: number, size: number): Bytes {
  let bytes = "";
  for (let rest = value; bytes.length < size; rest = Math.floor(rest / 256)) bytes += String.fromCharCode(rest % 256);
  return bytes;
}

export function fromLittleEndian(bytes: Bytes): number {
  return [...bytes].reduceRight((value, byte) => value * 256 + byte.charCodeAt(0), 0);
}
