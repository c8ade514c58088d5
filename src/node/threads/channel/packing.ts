import { isSharedArrayBuffer } from "node:util/types";
import { CODECS, isPrimitive } from "./codecs.ts";

// Turns any value into one that `postMessage` can clone, and back. In a packed value every array is a tag with a payload.

/** A longer string or a heavier list or object is sent ahead in parts, so that none takes long to receive. */
const PART_WEIGHT = 64 * 1024;
/** Receiving these takes about as long as so many bytes of a string. */
const VALUE_WEIGHT = 32;
const KEY_WEIGHT = 128;
const OBJECT_WEIGHT = 256;

export type Callable = (...args: unknown[]) => unknown;
type Tag = "list" | "parts" | "bytes" | "Buffer" | "function" | "signal" | number;
type Field = [key: string, value: unknown];
type Tagged = [tag: Tag, payload: unknown];

/** What packing needs of a channel. */
export interface Outlet {
  exportFunction(action: Callable, self: unknown): unknown;
  exportSignal(signal: AbortSignal): unknown;
  sendPart(id: number, part: unknown, weight: number, transfers?: readonly ArrayBuffer[]): void;
}

/** What unpacking needs of one. */
export interface Inlet {
  importFunction(exported: never): Callable;
  importSignal(exported: never): AbortSignal;
  /** The value that the parts with this id add up to. */
  joinedParts(id: number): unknown;
}

/** Packs the values of one message. */
export class Packer {
  /** The cost of receiving what has been packed so far, without the parts that were sent ahead. */
  weight = OBJECT_WEIGHT;
  /** Large buffers, which are moved to the other thread and not copied again. */
  readonly transfers: ArrayBuffer[] = [];
  readonly #outlet: Outlet;
  #partCount = 0;
  /** A long text is sent only once: a result's `output` is often its `stdout`. */
  #longTexts: Map<string, number> | undefined;

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
  }

  /** `holder` is the object that a function is a method of. */
  pack(value: unknown, holder?: unknown): unknown {
    this.weight += VALUE_WEIGHT;
    if (typeof value === "string") return this.#text(value);
    if (isPrimitive(value)) return typeof value === "symbol" ? String(value) : value;
    this.weight += OBJECT_WEIGHT;
    if (Array.isArray(value))
      return this.#collection(
        value,
        (item) => this.pack(item),
        (items) => ["list", items],
      );
    if (ArrayBuffer.isView(value)) return this.#bytes(value);
    if (value instanceof Date || isSharedArrayBuffer(value)) return value;
    const object = value as Record<string, unknown>;
    if (typeof object.addEventListener === "function" && "aborted" in object)
      return ["signal", this.#outlet.exportSignal(value as AbortSignal)];
    const codec = CODECS.findIndex(({ matches }) => matches(object));
    if (codec >= 0) return [codec, this.pack(CODECS[codec].pack(value as never))];
    if (typeof value === "function") return ["function", this.#outlet.exportFunction(value as Callable, holder)];
    return this.#collection<Field>(
      Object.entries(object),
      ([key, field]) => {
        this.weight += KEY_WEIGHT + key.length;
        return [key, this.pack(field, object)];
      },
      Object.fromEntries,
    );
  }

  #text(text: string): string | Tagged {
    if (text.length <= PART_WEIGHT) {
      this.weight += text.length;
      return text;
    }
    this.#longTexts ??= new Map();
    const known = this.#longTexts.get(text);
    if (known !== undefined) return ["parts", known];
    const id = ++this.#partCount;
    this.#longTexts.set(text, id);
    for (let at = 0; at < text.length; at += PART_WEIGHT)
      this.#outlet.sendPart(id, text.slice(at, at + PART_WEIGHT), PART_WEIGHT);
    return ["parts", id];
  }

  /** Packs the items of a list or the fields of an object, of which `gather` makes a packed value. */
  #collection<Item>(
    items: readonly Item[],
    packItem: (item: Item) => Item,
    gather: (items: Item[]) => unknown,
  ): unknown {
    const [before, transfersBefore] = [this.weight, this.transfers.length];
    const packed: Item[] = [];
    let id: number | undefined;
    const sendAhead = (): void => {
      id ??= ++this.#partCount;
      this.#outlet.sendPart(id, gather(packed.splice(0)), this.weight - before, this.transfers.splice(transfersBefore));
      this.weight = before;
    };
    for (const item of items) {
      packed.push(packItem(item));
      if (this.weight - before > PART_WEIGHT) sendAhead();
    }
    if (id === undefined) return gather(packed);
    sendAhead();
    return ["parts", id];
  }

  /** Cloning a view would take all of its buffer along. */
  #bytes(view: ArrayBufferView): Tagged {
    const { buffer, length } = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
    if (length > PART_WEIGHT) this.transfers.push(buffer);
    this.weight += Math.min(length, PART_WEIGHT);
    return [Buffer.isBuffer(view) ? "Buffer" : "bytes", buffer];
  }
}

export function joinParts(before: unknown, part: unknown): unknown {
  if (before === undefined) return part;
  if (typeof before === "string") return before + part;
  // Assigning would lose a field named `__proto__`.
  if (!Array.isArray(before)) return Object.defineProperties(before, Object.getOwnPropertyDescriptors(part));
  before.push(...(part as unknown[]));
  return before;
}

export function unpack(value: unknown, inlet: Inlet): unknown {
  if (isPrimitive(value)) return value;
  if (!Array.isArray(value)) {
    const object = value as Record<string, unknown>;
    for (const key in object) if (!isPrimitive(object[key])) object[key] = unpack(object[key], inlet);
    return object;
  }
  const [tag, payload] = value as [Tag, never];
  switch (tag) {
    case "list":
      return (payload as unknown[]).map((item) => unpack(item, inlet));
    case "parts":
      return inlet.joinedParts(payload);
    case "bytes":
      return new Uint8Array(payload as ArrayBuffer);
    case "Buffer":
      return Buffer.from(payload as ArrayBuffer);
    case "function":
      return inlet.importFunction(payload);
    case "signal":
      return inlet.importSignal(payload);
    default:
      return CODECS[tag].unpack(unpack(payload, inlet) as never);
  }
}
