import { Buffer } from "#runtime/buffer";
import { sha256Of } from "#runtime/hash";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import { check, isRecord, OptionError, type Shape } from "../../../base/shape.ts";
import type { Part } from "../../../fs/image/part.ts";
import type { Limits } from "../../../kernel/limits.ts";
import { Pacer, WORK_PER_CHECK } from "../../../kernel/pacer.ts";
import { limitReached } from "../../../kernel/unwind.ts";
import type { EnvOptions } from "../../options/options.ts";
import { Vault } from "./vault.ts";

// Saved state is a graph of objects, each named by its SHA-256: pages of files, and documents in JSON.
// A document lists the objects that it refers to apart from its body, so a collector need not understand the body.

export const FORMAT = 1;
/** JSON spells a control character in this many bytes. */
const LONGEST_ESCAPE = 6;
const DOCUMENT_ALLOWANCE = 2 ** 20;

export type Objects = ReadonlyMap<string, Uint8Array>;

export function hashOf(object: Uint8Array | Bytes): string {
  return sha256Of(typeof object === "string" ? toBuffer(object) : object);
}

export function damaged(source: string, how: string): Error {
  return new Error(`${source} is damaged: ${how}`);
}

export function checkFormat(source: string, format: unknown): void {
  if (format !== FORMAT)
    throw new Error(`${source} has format ${format}, and this release of Nacre reads format ${FORMAT}`);
}

/** Each gives the number by which the body refers to an object. */
export interface Refer {
  document(hash: string): number;
  page(hash: string): number;
}

/** Gathers the objects of a snapshot, or those that a durable session's store lacks. */
export class ObjectWriter {
  readonly vault: Vault;
  readonly pacer = new Pacer();
  readonly objects = new Map<string, Uint8Array>();
  readonly #skipsStored: boolean;
  readonly #written = new Map<Part<unknown>, string>();

  constructor(vault: Vault, what: "everything" | "new") {
    this.vault = vault;
    this.#skipsStored = what === "new";
  }

  /** The hash of a part that need not be written, or not again. */
  known(part: Part<unknown>): string | undefined {
    return (this.#skipsStored ? part.address : undefined) ?? this.#written.get(part);
  }

  async part<T>(part: Part<T>, write: (value: T) => Maybe<string>): Promise<string> {
    const known = this.known(part);
    if (known) return known;
    const value = await part.load();
    await this.pacer.tick(WORK_PER_CHECK);
    return this.note(part, await write(value));
  }

  note(part: Part<unknown>, hash: string): string {
    this.#written.set(part, hash);
    return hash;
  }

  add(object: Uint8Array, hash = hashOf(object)): string {
    this.objects.set(hash, object);
    return hash;
  }

  document(describe: (refer: Refer) => unknown): string {
    const [documents, pages]: string[][] = [[], []];
    const body = describe({ document: (hash) => documents.push(hash) - 1, page: (hash) => pages.push(hash) - 1 });
    return this.add(Buffer.from(JSON.stringify({ documents, pages, body })));
  }

  /** Call it once the store has the objects. */
  markStored(): void {
    for (const [part, hash] of this.#written) part.address = hash;
  }
}

export interface ObjectSource {
  /** For messages. */
  readonly name: string;
  /** Whether it is a durable session's store, which parts go on being read from and need not be written to again. */
  readonly isStore?: boolean;
  /** The bytes must have been checked against the hash. */
  read(hash: string): Maybe<Uint8Array | undefined>;
}

/** Reads objects, and trusts nothing in them: a checksum finds damage, but anyone can make one. */
export class ObjectReader {
  readonly vault: Vault;
  readonly pacer = new Pacer();
  readonly #source: ObjectSource;
  readonly #limits: Limits;
  /** The documents that have been read from a snapshot, and how many bytes of them have been read again. */
  readonly #seen = new Set<string>();
  #repeated = 0;

  constructor(source: ObjectSource, env: EnvOptions | undefined, limits: Limits) {
    this.vault = new Vault(env);
    this.#source = source;
    this.#limits = limits;
  }

  damaged(how: string): Error {
    return damaged(this.#source.name, how);
  }

  /** Notes where a part that is still to be loaded lies. */
  at<P extends Part<unknown>>(hash: string, part: P): P {
    if (this.#source.isStore) part.address = hash;
    return part;
  }

  object(hash: string): Maybe<Uint8Array> {
    return andThen(this.#source.read(hash), (object) => {
      if (!object) throw this.damaged("a part of it is missing, or does not match its checksum");
      return object;
    });
  }

  async document(hash: string): Promise<Document> {
    const object = await this.object(hash);
    const { maxMemorySize, maxOutputSize } = this.#limits;
    // A small snapshot must not fill the memory by referring to one document many times.
    if (this.#seen.has(hash)) this.#repeated += object.length;
    else if (!this.#source.isStore) this.#seen.add(hash);
    const longest = LONGEST_ESCAPE * Math.max(maxMemorySize, maxOutputSize) + DOCUMENT_ALLOWANCE;
    if (object.length > longest || this.#repeated > maxMemorySize + DOCUMENT_ALLOWANCE)
      throw limitReached("maxMemorySize", maxMemorySize);
    await this.pacer.tick(object.length >> 8);
    const parsed = this.parse(object);
    await this.pacer.tick(object.length >> 8);
    return new Document(this, parsed);
  }

  parse(json: Uint8Array): unknown {
    try {
      return JSON.parse(Buffer.from(json.buffer, json.byteOffset, json.length).toString());
    } catch {
      throw this.damaged("a part of it is not JSON");
    }
  }
}

/** A document that has been read. Its methods check a value from the body, and give it with its type. */
export class Document {
  readonly body: unknown;
  readonly documents: readonly string[];
  readonly pages: readonly string[];
  readonly #reader: ObjectReader;

  constructor(reader: ObjectReader, json: unknown) {
    this.#reader = reader;
    const { body, documents, pages } = this.record(json);
    const hashes = (list: unknown): string[] => this.list(list).map((hash) => this.text(hash));
    this.body = body;
    this.documents = hashes(documents);
    this.pages = hashes(pages);
  }

  get fields(): Record<string, unknown> {
    return this.record(this.body);
  }

  document(index: unknown): string {
    return this.documents[this.natural(index, this.documents.length - 1)];
  }

  page(index: unknown): string {
    return this.pages[this.natural(index, this.pages.length - 1)];
  }

  natural(value: unknown, most = Number.MAX_VALUE): number {
    return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= most ? value : this.refuse();
  }

  text(value: unknown): string {
    return typeof value === "string" ? value : this.refuse();
  }

  matching(value: unknown, pattern: RegExp): string {
    return typeof value === "string" && pattern.test(value) ? value : this.refuse();
  }

  list(value: unknown): unknown[] {
    return Array.isArray(value) ? value : this.refuse();
  }

  record(value: unknown): Record<string, unknown> {
    return isRecord(value) ? value : this.refuse();
  }

  shaped<T>(value: unknown, shape: Shape): T {
    try {
      check(shape, value);
      return value as T;
    } catch (error) {
      throw error instanceof OptionError ? this.#reader.damaged(error.message) : error;
    }
  }

  refuse(): never {
    throw this.#reader.damaged("a value in it is out of place");
  }
}
