import type { Buffer } from "#runtime/buffer";
import { type Bytes, beforeNul } from "../../base/bytes.ts";
import { type Conversion, formatInteger, formatString, pad } from "../../format/conversion.ts";
import { expandEscapes } from "../../format/escapes.ts";
import { formatFloat } from "../../format/float.ts";
import { Failure } from "../../kernel/unwind.ts";
import { controlName, escapedByte, integerAt, isPrintable } from "./notation.ts";

/** A conversion, and the text before it. */
interface Piece {
  readonly before: Bytes;
  readonly width: number;
  /** The bytes that it takes. */
  readonly size: number;
  show(block: Buffer, at: number, address: number): Bytes;
}

/** `COUNT/SIZE "FORMAT"` */
export interface Unit {
  /** Undefined if it was not written. */
  readonly count: number | undefined;
  readonly pieces: readonly Piece[];
  readonly after: Bytes;
  /** It has `%_A`, and so is printed once, after all the input. */
  readonly final: boolean;
}

const UNIT = /[ \t\n]*(?:(\d+)[ \t]*)?(?:\/[ \t]*(\d*)[ \t]*)?"((?:[^"\\]|\\.)*)"[ \t\n]*/sy;
const PIECE = /([^%]*)%([-+ #0]*)(\d*)(?:\.(\d*))?(_[aA].?|_?.?)/gs;
const SIZES: readonly [RegExp, readonly number[]][] = [
  [/^(c|_[cpu])$/, [1]],
  [/^[diouxX]$/, [4, 1, 2, 8]],
  [/^[eEfgG]$/, [8, 4]],
];

export function parseFormat(format: Bytes): Unit[] {
  const units: Unit[] = [];
  const scanner = new RegExp(UNIT);
  while (scanner.lastIndex < format.length) {
    const [, count, size, quoted] = scanner.exec(format) ?? [];
    if (quoted === undefined) throw new Failure(`bad format {${format}}`);
    const { text } = expandEscapes(quoted, "format");
    const matches = [...text.matchAll(PIECE)];
    const pieces = matches.map((match) => parsePiece(match, size ? Number(size) : undefined));
    if (size && pieces.filter((piece) => piece.size > 0).length > 1) {
      throw new Failure("byte count with multiple conversion characters");
    }
    units.push({
      count: count === undefined ? undefined : Number(count),
      pieces,
      after: text.replace(PIECE, ""),
      final: matches.some((match) => match[5].startsWith("_A")),
    });
  }
  return units;
}

function parsePiece([, before, flags, width, precision, letter]: RegExpMatchArray, size: number | undefined): Piece {
  const digits = precision === undefined ? undefined : Number(precision);
  const conversion = { flags, width: Number(width), precision: digits, letter: letter.slice(-1) };
  const piece = { before, width: conversion.width };
  if (/^_[aA][dox]$/.test(letter)) {
    return { ...piece, size: 0, show: (_block, _at, address) => formatInteger(conversion, address) };
  }
  if (letter === "s") {
    const length = size ?? digits;
    if (length === undefined) throw new Failure("%s requires a precision or a byte count");
    const text = (block: Buffer, at: number): Bytes => beforeNul(block.toString("latin1", at, at + length));
    return { ...piece, size: length, show: (block, at) => formatString(conversion, text(block, at)) };
  }
  const sizes = SIZES.find(([letters]) => letters.test(letter))?.[1];
  if (!sizes) throw new Failure(`bad conversion character %${letter}`);
  if (size !== undefined && !sizes.includes(size))
    throw new Failure(`bad byte count for conversion character ${letter}`);
  return { ...piece, size: size ?? sizes[0], show: converter(letter, conversion, size ?? sizes[0]) };
}

function converter(letter: string, conversion: Conversion, size: number): Piece["show"] {
  const ofByte =
    (show: (byte: number) => Bytes): Piece["show"] =>
    (block, at) =>
      pad(conversion, show(block[at]));
  if (letter === "c") return ofByte(String.fromCharCode);
  if (letter === "_c") return ofByte(escapedByte);
  if (letter === "_p") return ofByte((byte) => (isPrintable(byte) ? String.fromCharCode(byte) : "."));
  if (letter === "_u") {
    return ofByte((byte) =>
      byte === 10 ? "lf" : byte > 0x7f ? byte.toString(16) : (controlName(byte) ?? String.fromCharCode(byte)),
    );
  }
  if ("eEfgG".includes(letter)) {
    return (block, at) => formatFloat(conversion, size === 4 ? block.readFloatLE(at) : block.readDoubleLE(at));
  }
  return (block, at) => formatInteger(conversion, integerAt(block, at, size, "di".includes(letter)));
}

function unitSize({ pieces }: Unit): number {
  return pieces.reduce((sum, piece) => sum + piece.size, 0);
}

/** The bytes that a format takes from each block. */
export function formatSize(units: readonly Unit[]): number {
  return units.reduce((sum, unit) => sum + unitSize(unit) * (unit.count ?? 1), 0);
}

/** A last unit with no count of its own repeats until the block is used up. */
export function stretched(units: readonly Unit[], blockSize: number): Unit[] {
  return units.map((unit, i) =>
    i < units.length - 1 || unit.count !== undefined || unitSize(unit) === 0
      ? unit
      : { ...unit, count: 1 + Math.floor((blockSize - formatSize(units)) / unitSize(unit)) },
  );
}

/** Applies a format to a block at `address`. Conversions at or past `length` are left blank. */
export function render(units: readonly Unit[], block: Buffer, length: number, address: number): Bytes {
  let text = "";
  let at = 0;
  for (const { count = 1, pieces, after } of units) {
    for (let turn = 1; turn <= count; turn++) {
      for (const piece of pieces) {
        text += piece.before + (at < length ? piece.show(block, at, address + at) : " ".repeat(piece.width));
        at += piece.size;
      }
      text += turn === count && count > 1 ? after.replace(/[\t-\r ]$/, "") : after;
    }
  }
  return text;
}
