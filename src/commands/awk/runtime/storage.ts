import { type Bytes, detach, SHORTEST_SLICE } from "../../../base/bytes.ts";
import { LargeMap } from "../../../base/large-map.ts";
import type { Copier, TextHolder } from "../../../kernel/copier.ts";
import { AwkError, plainInteger, RegexValue, StrNum, toNumber, UNSET, type Value } from "./values.ts";

/** Something that can be assigned: a variable, an element or a field. */
export interface Slot {
  get(): Value;
  set(value: Value): void;
}

/** The variable or the array that a cell belongs to. */
export interface Owner {
  readonly name: Bytes;
  readonly copier: Copier;
  /** Counts bytes against the memory limit, or gives them back. */
  charge(size: number): void;
}

/** A subscript. One that spells a 32-bit integer is always kept as the number. */
export type Key = number | Bytes;

const ELEMENT_SIZE = 112;
const LONGEST_REUSED = 1024;
const NEGATIVE_INTEGER = /^-[1-9]\d{0,9}$/;

export function keyOfText(text: Bytes): Key {
  const first = text === "" ? 0 : text.charCodeAt(0);
  if (first > 0x39 || (first === 0x30 && text.length > 1)) return text;
  if (first === 0x2d) return NEGATIVE_INTEGER.test(text) && isIntegerKey(Number(text)) ? Number(text) : text;
  const value = plainInteger(text);
  return value >= 0 && isIntegerKey(value) ? value | 0 : text;
}

export function isIntegerKey(value: number): boolean {
  return (value | 0) === value;
}

function sizeOf(value: Value): number {
  return typeof value === "number" ? 0 : typeof value === "string" ? value.length : value.text.length;
}

function mapText(value: Value, change: (text: Bytes) => Bytes): Value {
  if (typeof value === "string") return change(value);
  return typeof value === "number" || value instanceof RegexValue ? value : new StrNum(change(value.text));
}

/** A variable or an element. It is neither a scalar nor an array until it is used as one. */
export class Cell implements Slot, TextHolder {
  value: Value | AwkArray | undefined = undefined;
  readonly owner: Owner;

  constructor(owner: Owner) {
    this.owner = owner;
  }

  get(): Value {
    const { value } = this;
    if (typeof value === "number" || typeof value === "string" || value instanceof StrNum) return value;
    if (value) throw new AwkError(`attempt to use array \`${this.owner.name}' in a scalar context`);
    // Reading an element leaves its type open.
    if (!(this.owner instanceof AwkArray)) this.becomeScalar();
    return UNSET;
  }

  becomeScalar(): void {
    this.value ??= UNSET;
  }

  /** Gives the number that it held before. */
  add(amount: number): number {
    const { value } = this;
    const before = typeof value === "number" ? value : toNumber(this.get());
    this.set(before + amount);
    return before;
  }

  set(value: Value): void {
    if (typeof value === "number" && typeof this.value === "number") {
      this.value = value;
      return;
    }
    const size = sizeOf(value);
    const oldSize = sizeOf(this.get());
    this.owner.charge(size - oldSize);
    this.value = size < SHORTEST_SLICE ? value : mapText(value, (text) => this.owner.copier.keep(text, this, oldSize));
  }

  copyText(): number {
    if (this.value === undefined || this.value instanceof AwkArray) return 0;
    this.value = mapText(this.value, detach);
    return sizeOf(this.value);
  }

  array(): AwkArray {
    this.value ??= new AwkArray(this.owner);
    if (this.value instanceof AwkArray) return this.value;
    throw new AwkError(`attempt to use scalar ${this.describe()} as an array`);
  }

  /** The array that it holds, without making one. */
  heldArray(): AwkArray | undefined {
    return this.value instanceof AwkArray ? this.value : undefined;
  }

  /** Gives back the memory that it was charged for. */
  release(): void {
    if (this.value instanceof AwkArray) this.value.clear();
    else if (this.value !== undefined) this.owner.charge(-sizeOf(this.value));
    this.value = undefined;
  }

  protected describe(): Bytes {
    return `\`${this.owner.name}'`;
  }
}

/** A function's variable. Arrays are passed by reference, also one that the function is the first to use as such. */
export class Parameter extends Cell {
  readonly #origin: Cell | undefined;

  constructor(owner: Owner, argument: Cell | Value | undefined) {
    super(owner);
    const passed = argument instanceof Cell ? argument.value : argument;
    // It lasts only for the call, so it shares the caller's text.
    if (passed !== undefined && !(passed instanceof AwkArray)) owner.charge(sizeOf(passed));
    this.value = passed;
    this.#origin = argument instanceof Cell ? argument : undefined;
  }

  override becomeScalar(): void {
    this.#origin?.becomeScalar();
    super.becomeScalar();
  }

  override array(): AwkArray {
    this.value ??= this.#origin?.array();
    return super.array();
  }

  override release(): void {
    if (!this.#origin || !this.heldArray()) super.release();
  }

  protected override describe(): Bytes {
    return `parameter ${super.describe()}`;
  }
}

/** A special variable, whose assignment has an effect. */
export class WatchedCell extends Cell {
  readonly #changed: () => void;

  constructor(owner: Owner, initial: Value, changed: () => void) {
    super(owner);
    super.set(initial);
    this.#changed = changed;
  }

  override set(value: Value): void {
    super.set(value);
    this.#changed();
  }
}

export class AwkArray implements Owner {
  /** In the order in which they were made. */
  readonly cells = new LargeMap<Key, Cell>();
  readonly #owner: Owner;
  #size = 0;
  /** The elements from 1 to this were the first to be made, in that order. */
  #listed = 0;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  get name(): Bytes {
    return this.#owner.name;
  }

  get copier(): Copier {
    return this.#owner.copier;
  }

  charge(size: number): void {
    this.#size += size;
    this.#owner.charge(size);
  }

  /** Makes the element if it is missing. */
  cell(key: Key): Cell {
    let cell = this.cells.get(key);
    if (cell === undefined) {
      this.charge(ELEMENT_SIZE + sizeOf(key));
      if (key === this.#listed + 1 && this.cells.size === this.#listed) this.#listed++;
      cell = new Cell(this);
      this.cells.add(typeof key === "number" ? key : detach(key), cell);
    }
    return cell;
  }

  delete(key: Key): void {
    if (typeof key === "number" && key > 0 && key <= this.#listed) this.#listed = key - 1;
    this.cells.get(key)?.release();
    if (this.cells.delete(key)) this.charge(-ELEMENT_SIZE - sizeOf(key));
  }

  /** Drops all but the elements 1 to `count`, if those come first. Refilling them is quicker than making them anew. */
  keepList(count: number): void {
    let next = 1;
    while (next <= LONGEST_REUSED && next <= this.#listed && !this.cell(next).heldArray()) next++;
    if (next <= this.cells.size) {
      this.clear();
      return;
    }
    while (--next > count) this.delete(next);
  }

  clear(): void {
    this.cells.clear();
    this.#listed = 0;
    this.charge(-this.#size);
  }
}
