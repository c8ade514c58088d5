import { type Bytes, detach } from "../../base/bytes.ts";
import { LargeMap } from "../../base/large-map.ts";
import { add, type Int } from "../arithmetic/integer.ts";

/** What an element, a field or a variable is taken to cost, beyond its text. */
export const ENTRY_OVERHEAD = 32;

export function weigh(value: Bytes | undefined): number {
  return value === undefined ? 0 : value.length + ENTRY_OVERHEAD;
}

export function weighAll(values: readonly Bytes[]): number {
  let weight = 0;
  for (const value of values) weight += weigh(value);
  return weight;
}

/** Replaces values with copies, so that none keeps alive the text that it was cut from. Gives their weight. */
export function adopt(values: Bytes[], from = 0, to = values.length): number {
  let weight = 0;
  for (let at = from; at < to; at++) {
    values[at] = detach(values[at]);
    weight += weigh(values[at]);
  }
  return weight;
}

/** A list is given up once it is this many times as long as what is left in it. */
export const MOST_SLOTS_PER_ELEMENT = 16;

/** An indexed array: a list, in which unsetting leaves holes, and a map for what lies beyond a gap after it. */
export class IndexedArray {
  /** Roughly the memory that it takes. */
  weight = 0;
  /** It never ends in a hole, and grows only while nothing lies beyond it. */
  #list: (Bytes | undefined)[];
  #holes = 0;
  #beyond: LargeMap<Int, Bytes> | undefined;
  #sortedBeyond: Int[] | undefined;
  #lastBeyond: Int = -1;

  /** Takes over `values`. A caller that gives their weight has adopted them already. */
  constructor(values: Bytes[] = [], weight = adopt(values)) {
    this.#list = values;
    this.weight = weight;
  }

  get size(): number {
    return this.#list.length - this.#holes + (this.#beyond?.size ?? 0);
  }

  /** One past the highest index. */
  get end(): Int {
    return this.#beyond ? add(this.#lastBeyond, 1) : this.#list.length;
  }

  get(index: Int): Bytes | undefined {
    return this.#isListed(index) ? this.#list[Number(index)] : this.#beyond?.get(index);
  }

  set(index: Int, value: Bytes): void {
    const old = this.get(index);
    // Appending after the highest index of all wraps around.
    if (index < 0) this.#giveUpList();
    this.weight += weigh(value) - weigh(old);
    if (this.#isListed(index) || (index === this.#list.length && !this.#beyond)) {
      if (this.#isListed(index) && old === undefined) this.#holes--;
      this.#list[Number(index)] = value;
      return;
    }
    this.#beyond ??= new LargeMap();
    this.#beyond.set(index, value);
    if (index > this.#lastBeyond) {
      this.#lastBeyond = index;
      this.#sortedBeyond?.push(index);
    } else if (old === undefined) this.#sortedBeyond = undefined;
  }

  delete(index: Int): void {
    const old = this.get(index);
    if (old === undefined) return;
    this.weight -= weigh(old);
    if (this.#isListed(index)) this.#deleteFromList(Number(index));
    else this.#deleteBeyond(index);
  }

  /** In order. */
  keys(): readonly Int[] {
    const all: Int[] = this.#list.map((_, index) => index);
    const listed = this.#holes > 0 ? all.filter((_, index) => this.#list[index] !== undefined) : all;
    return this.#beyond ? listed.concat(this.#keysBeyond()) : listed;
  }

  /** It holds only until the array changes. */
  values(): readonly Bytes[] {
    const listed = this.#holes > 0 ? this.#list.filter((value) => value !== undefined) : (this.#list as Bytes[]);
    return this.#beyond ? listed.concat(this.#keysBeyond().map((index) => this.get(index) ?? "")) : listed;
  }

  /** Up to `count` values, from the first whose index is at least `from`. */
  slice(from: Int, count: number): Bytes[] {
    const values: Bytes[] = [];
    for (let index = Number(from); index < this.#list.length && values.length < count; index++) {
      const value = this.#list[index];
      if (value !== undefined) values.push(value);
    }
    for (const index of this.#keysBeyond()) {
      if (values.length >= count) break;
      if (index >= from) values.push(this.get(index) ?? "");
    }
    return values;
  }

  clone(): IndexedArray {
    const copy = new IndexedArray();
    copy.weight = this.weight;
    copy.#list = this.#list.slice();
    copy.#holes = this.#holes;
    copy.#beyond = this.#beyond && new LargeMap(this.#beyond);
    copy.#lastBeyond = this.#lastBeyond;
    return copy;
  }

  #isListed(index: Int): boolean {
    return index >= 0 && index < this.#list.length;
  }

  #keysBeyond(): readonly Int[] {
    if (!this.#beyond) return [];
    this.#sortedBeyond ??= this.#beyond.keys().sort((a, b) => (a < b ? -1 : 1));
    return this.#sortedBeyond;
  }

  #deleteFromList(index: number): void {
    const list = this.#list;
    list[index] = undefined;
    this.#holes++;
    for (; list.length > 0 && list.at(-1) === undefined; this.#holes--) list.pop();
    if (list.length > (list.length - this.#holes) * MOST_SLOTS_PER_ELEMENT) this.#giveUpList();
  }

  #giveUpList(): void {
    const list = this.#list;
    const beyond = this.#beyond ?? new LargeMap<Int, Bytes>();
    for (const [at, value] of list.entries()) if (value !== undefined) beyond.set(at, value);
    if (!this.#beyond) this.#lastBeyond = list.length - 1;
    this.#beyond = beyond;
    this.#sortedBeyond = undefined;
    this.#list = [];
    this.#holes = 0;
  }

  #deleteBeyond(index: Int): void {
    this.#beyond?.delete(index);
    if (index === this.#lastBeyond) {
      this.#sortedBeyond?.pop();
      this.#lastBeyond = this.#keysBeyond().at(-1) ?? -1;
    } else this.#sortedBeyond = undefined;
    if (this.#beyond?.size === 0) this.#beyond = this.#sortedBeyond = undefined;
  }
}
