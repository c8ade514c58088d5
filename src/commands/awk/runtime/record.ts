import type { Bytes } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import type { Runtime } from "./runtime.ts";
import { EVERY_FIELD, Fields } from "./splitters.ts";
import type { Slot } from "./storage.ts";
import { AwkError, NO_FIELD, parseNumber, StrNum, toNumber, type Value } from "./values.ts";

type Edits = (Value | undefined)[];

/** What a field is counted as, which also bounds how many one step can make. */
const FIELD_SIZE = 256;

/** `$0` and its fields. They are split when one is read, and joined again when `$0` is read after a change. */
export class CurrentRecord {
  readonly #runtime: Runtime;
  readonly #fields: Fields;
  /** Undefined while it has to be rebuilt. */
  #text: Bytes | undefined = "";
  /** Once a field has been assigned, one for each. Those that are undefined are still as they were split. */
  #values: Edits | undefined;
  /** `$0`, if the program made it. Only input counts as a number for looking like one. */
  #assigned: Value | undefined;

  readonly #whole: Slot = {
    get: () => {
      const { text } = this;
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

  get text(): Bytes {
    return this.#text ?? this.rebuild();
  }

  set(text: Bytes): void {
    this.#text = text;
    this.#values = this.#assigned = undefined;
    this.#fields.reset(this.#runtime.scanned(text), this.#runtime.splitter);
  }

  /** Joins the fields if one has changed. It must happen before OFS changes. */
  rebuild(): Bytes {
    if (this.#text !== undefined) return this.#text;
    const runtime = this.#runtime;
    const values = this.#values ?? [];
    runtime.reserve(values.length * runtime.outputSeparator.length);
    const glue = runtime.outputSeparator;
    let text = "";
    for (let first = 0, end = 1; first < values.length; first = end++) {
      const value = values[first];
      if (value === undefined) while (end < values.length && values[end] === undefined) end++;
      const piece = value === undefined ? this.#fields.join(first + 1, end, glue) : runtime.text(value);
      text += first > 0 ? glue + piece : piece;
    }
    this.#text = this.#assigned = runtime.checked(text);
    return text;
  }

  /** `format` is for a field that was assigned a number. */
  fieldText(position: number, format?: Bytes): Maybe<Bytes> {
    const index = fieldIndex(position);
    if (index === 0) return this.text;
    if (this.#values) return this.#runtime.text(this.#edited(this.#values, index), format);
    const fields = this.#fields;
    const blocked = fields.reach(index);
    if (blocked) return this.#textAfter(blocked, index);
    return index <= fields.count ? fields.get(index) : "";
  }

  field(position: number): Maybe<Value> {
    if (position === 0) return this.#whole.get();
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
    if (this.#values) return this.#values.length;
    return this.#fields.reach(EVERY_FIELD)?.then(() => this.count()) ?? this.#fields.count;
  }

  fieldSlot(position: number): Maybe<Slot> {
    const index = fieldIndex(position);
    if (index === 0) return this.#whole;
    return andThen(this.#editable(), (values) => {
      this.#extend(values, index);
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
      get: () => values.length,
      set: (value) => this.#resize(values, Math.trunc(toNumber(value)) || 0),
    }));
  }

  #edited(values: Edits, index: number): Value {
    return index > values.length ? NO_FIELD : (values[index - 1] ?? new StrNum(this.#fields.get(index)));
  }

  #editable(): Maybe<Edits> {
    if (this.#values) return this.#values;
    return andThen(this.count(), (count) => {
      this.#runtime.reserve(FIELD_SIZE * count);
      this.#values = new Array(count);
      return this.#values;
    });
  }

  #resize(values: Edits, count: number): void {
    if (count < 0) throw new AwkError("NF set to negative value");
    if (count < values.length) values.length = count;
    this.#extend(values, count);
    this.#text = undefined;
  }

  #extend(values: Edits, count: number): void {
    if (count > values.length) this.#runtime.reserve(FIELD_SIZE * (count - values.length));
    while (values.length < count) values.push(NO_FIELD);
  }
}

function fieldIndex(position: number): number {
  const index = Math.trunc(position);
  if (index >= 0) return index;
  throw new AwkError(`attempt to access field ${index}`);
}
