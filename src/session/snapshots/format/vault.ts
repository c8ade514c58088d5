import { Buffer } from "#runtime/buffer";
import { sha256Of } from "#runtime/hash";
import { type Bytes, encode, toBuffer } from "../../../base/bytes.ts";
import type { EnvOptions } from "../../options/options.ts";
import { literalsPattern } from "../../output/secrets.ts";

/** Where a secret stood in a page. It may begin in the page before, and end in the next. */
export type Cut = readonly [offset: number, length: number, key: string];

export function isCut(cut: unknown): cut is Cut {
  return Array.isArray(cut) && Number.isInteger(cut[0]) && Number.isInteger(cut[1]);
}

/** No byte is this character, so it can stand around a key in a shell's text. */
const QUOTE = "\u0100";
const BLANK = "*";

/**
 * Takes the secrets of `env` out of what is saved, and puts back those that the restoring session has.
 * A variable's secret goes by its name. A value that is only masked goes by its hash, since scripts cannot read it:
 * nobody who does not know it can then write a snapshot that asks for it.
 */
export class Vault {
  readonly #values = new Map<string, Bytes>();
  readonly #keys = new Map<Bytes, string>();
  readonly #pattern: RegExp | undefined;
  /** How far into a neighbouring page a secret may reach. */
  readonly reach: number = 0;

  constructor({ secrets = {}, masked = [] }: EnvOptions = {}) {
    for (const value of masked) this.#values.set(`=${sha256Of(Buffer.from(value))}`, encode(value));
    for (const [name, value] of Object.entries(secrets)) this.#values.set(encode(name), encode(value));
    for (const [key, value] of this.#values) {
      if (value !== "") this.#keys.set(value, key);
      this.reach = Math.max(this.reach, value.length - 1);
    }
    this.#pattern = literalsPattern([...this.#keys.keys()]);
  }

  get isEmpty(): boolean {
    return this.#pattern === undefined;
  }

  /** Gives a copy of plain data, with a key in place of each secret. */
  hide<T>(data: T): T {
    const pattern = this.#pattern;
    if (!pattern) return data;
    return mapStrings(data, (text) => text.replace(pattern, (value) => QUOTE + this.#keys.get(value) + QUOTE));
  }

  reveal<T>(data: T): T {
    const reveal = (piece: string, at: number): string => (at % 2 ? (this.#values.get(piece) ?? "***") : piece);
    return mapStrings(data, (text) => (text.includes(QUOTE) ? text.split(QUOTE).map(reveal).join("") : text));
  }

  /** Their offsets count from `origin`. */
  cutsIn(text: Bytes, origin = 0): Cut[] {
    if (!this.#pattern) return [];
    return Array.from(text.matchAll(this.#pattern), ({ index, 0: value }) => [
      index - origin,
      value.length,
      this.#keys.get(value) ?? "",
    ]);
  }

  blank(text: Bytes): Bytes {
    return this.#pattern ? text.replace(this.#pattern, (value) => BLANK.repeat(value.length)) : text;
  }

  /** Gives the page as it is stored, if it has secrets: blanked, and followed by its cuts in JSON. */
  cutOut(before: Bytes, page: Buffer, after: Bytes): Buffer | undefined {
    if (!this.#pattern) return undefined;
    const cuts = this.cutsIn(before + page.toString("latin1") + after, before.length).filter(
      ([offset, length]) => offset + length > 0 && offset < page.length,
    );
    if (cuts.length === 0) return undefined;
    const object = Buffer.concat([page, Buffer.from(JSON.stringify(cuts))]);
    for (const [offset, length] of cuts)
      object.fill(BLANK, Math.max(0, offset), Math.min(page.length, offset + length));
    return object;
  }

  /** A secret that the session lacks, or that now has another length, stays blank. */
  putBack(page: Buffer, [offset, length, key]: Cut): void {
    const value = this.#values.get(key);
    if (value?.length === length && offset + length > 0 && offset < page.length)
      toBuffer(value).copy(page, Math.max(0, offset), Math.max(0, -offset));
  }
}

function mapStrings<T>(data: T, map: (text: string) => string): T {
  const copy = (value: unknown): unknown => {
    if (typeof value === "string") return map(value);
    if (Array.isArray(value)) return value.map(copy);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, copy(field)]));
  };
  return copy(data) as T;
}
