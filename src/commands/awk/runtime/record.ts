import { type Bytes, detach } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import { complete, completeNow, type Steps } from "../../../base/steps.ts";
import type { Runtime } from "./runtime.ts";
import { SLICE } from "./slices.ts";
import { EVERY_FIELD, Fields } from "./splitters.ts";
import type { Slot } from "./storage.ts";
import { AwkError, NO_FIELD, parseNumber, StrNum, toNumber, type Value } from "./values.ts";

type Edits = (Value | undefined)[];

/** What a field is counted as. */
const FIELD_SIZE = 256;

/** `$0` and its fields. They are split when one is read, and joined again when `$0` is read after a change. */
export class CurrentRecord {
  readonly #runtime: Runtime;
  readonly #fields: Fields;
  /** Undefined while it has to be rebuilt. */
  #text: Bytes | undefined = "";
  /** Once a field or NF has been assigned: what each field was given, if anything. */
  #values: Edits | undefined;
  /** With `#values`: NF, and how many of the fields as they were split are left. */
  #count = 0;
  #kept = 0;
  /** `$0`, if the program made it. Only input counts as a number for looking like one. */
  #assigned: Value | undefined;

  readonly #whole: Slot = {
    get: () => {
      const text = this.textNow();
      return this.#assigned ?? new StrNum(text);
    },
    set: (value) => {
      this.set(this.#runtime.text(value));
      this.#assigned = value;
    },
  };

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#fields = new Fields(runtime.process);
  }

  /** `onlySpaces` says that the text is known to hold no other blanks. */
  set(text: Bytes, onlySpaces = false): void {
    this.#text = text;
    this.#values = this.#assigned = undefined;
    this.#fields.reset(this.#runtime.scanned(text), this.#runtime.splitter, onlySpaces);
  }

  /** `$0`. Its fields are joined again if one has changed. */
  text(): Maybe<Bytes> {
    if (this.#text !== undefined) return this.#text;
    return this.#count <= SLICE ? this.textNow() : complete(this.#runtime.process, this.#joinInSlices());
  }

  /** The same with no pause. It must happen before OFS changes. */
  textNow(): Bytes {
    if (this.#text !== undefined) return this.#text;
    return this.#count <= SLICE ? this.#keep(this.#join(0, this.#count)) : completeNow(this.#joinInSlices());
  }

  *#joinInSlices(): Steps<Bytes> {
    let text = "";
    for (let first = 0; first < this.#count; first += SLICE) {
      // Each slice is copied into one string. A tree of a million pieces would hold the garbage collector.
      text = this.#runtime.checked(text + detach(this.#join(first, Math.min(this.#count, first + SLICE))));
      yield SLICE >> 4;
    }
    return this.#keep(text);
  }

  /** The fields from `from` up to `to`, counted from 0, each after the separator that comes before it. */
  #join(from: number, to: number): Bytes {
    const runtime = this.#runtime;
    const values = this.#values ?? [];
    const glue = runtime.outputSeparator;
    const kept = Math.min(to, this.#kept);
    runtime.reserve((to - from) * glue.length);
    let text = "";
    for (let first = from, end = from + 1; first < to; first = end++) {
      const value = values[first] ?? (first < kept ? undefined : "");
      if (value === undefined) while (end < kept && values[end] === undefined) end++;
      const piece = value === undefined ? this.#fields.join(first + 1, end, glue) : runtime.text(value);
      text += first > 0 ? glue + piece : piece;
    }
    return text;
  }

  #keep(text: Bytes): Bytes {
    this.#text = this.#assigned = this.#runtime.checked(text);
    return text;
  }

  /** `format` is for a field that was assigned a number. */
  fieldText(position: number, format?: Bytes): Maybe<Bytes> {
    const index = fieldIndex(position);
    if (index === 0) return this.text();
    if (this.#values) return this.#runtime.text(this.#edited(this.#values, index), format);
    const fields = this.#fields;
    const blocked = fields.reach(index);
    if (blocked) return this.#textAfter(blocked, index);
    return index <= fields.count ? fields.get(index) : "";
  }

  field(position: number): Maybe<Value> {
    if (position === 0) return this.#text === undefined ? this.text() : this.#whole.get();
    if (this.#values && position >= 1) return this.#edited(this.#values, fieldIndex(position));
    const text = this.fieldText(position);
    if (typeof text !== "string") return this.#fieldAfter(text, position);
    return text === "" && position >= this.#fields.count + 1 ? NO_FIELD : new StrNum(text);
  }

  fieldNumber(position: number): Maybe<number> {
    const value = this.#values || this.#assigned ? this.field(position) : this.fieldText(position);
    return typeof value === "string" ? parseNumber(value) : andThen(value, toNumber);
  }

  // A closure in the methods above would cost them an allocation on every call.

  async #textAfter(blocked: Promise<void>, index: number): Promise<Bytes> {
    await blocked;
    return this.fieldText(index);
  }

  async #fieldAfter(blocked: Promise<Bytes>, position: number): Promise<Value> {
    await blocked;
    return this.field(position);
  }

  count(): Maybe<number> {
    if (this.#values) return this.#count;
    return this.#fields.reach(EVERY_FIELD)?.then(() => this.count()) ?? this.#fields.count;
  }

  fieldSlot(position: number): Maybe<Slot> {
    const index = fieldIndex(position);
    if (index === 0) return this.#text === undefined ? andThen(this.text(), () => this.#whole) : this.#whole;
    return andThen(this.#editable(), (values) => {
      this.#extend(index);
      return {
        get: () => this.#edited(values, index),
        set: (value) => {
          values[index - 1] = value;
          this.#text = undefined;
        },
      };
    });
  }

  /** NF */
  countSlot(): Maybe<Slot> {
    return andThen(this.#editable(), (values) => ({
      get: () => this.#count,
      set: (value) => this.#resize(values, Math.trunc(toNumber(value)) || 0),
    }));
  }

  #edited(values: Edits, index: number): Value {
    return values[index - 1] ?? (index > this.#kept ? NO_FIELD : new StrNum(this.#fields.get(index)));
  }

  #editable(): Maybe<Edits> {
    if (this.#values) return this.#values;
    return andThen(this.count(), (count) => {
      this.#runtime.reserve(FIELD_SIZE * count);
      this.#count = this.#kept = count;
      this.#values = new Array(Math.min(count, SLICE));
      return this.#values;
    });
  }

  #resize(values: Edits, count: number): void {
    if (count < 0) throw new AwkError("NF set to negative value");
    if (count < values.length) values.length = count;
    this.#extend(count);
    this.#count = count;
    this.#kept = Math.min(this.#kept, count);
    this.#text = undefined;
  }

  #extend(count: number): void {
    if (count <= this.#count) return;
    this.#runtime.reserve(FIELD_SIZE * (count - this.#count));
    this.#count = count;
  }
}

function fieldIndex(position: number): number {
  const index = Math.trunc(position);
  if (index >= 0) return index;
  throw new AwkError(`attempt to access field ${index}`);
}
