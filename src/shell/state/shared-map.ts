import { type Bytes, compareBytes, detach } from "../../base/bytes.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import { weigh } from "./arrays.ts";

interface Contents<V> {
  readonly entries: Map<Bytes, V>;
  users: number;
  weight: number;
}

/** A table of functions, aliases, traps or programs. Forked shells share it until one of them writes. */
export class SharedMap<V extends { readonly length: number }> {
  readonly #memory: MemoryMeter;
  #contents: Contents<V> | undefined;

  constructor(memory: MemoryMeter, parent?: SharedMap<V>) {
    this.#memory = memory;
    if (parent) this.#contents = parent.#contents;
    if (this.#contents) this.#contents.users++;
  }

  get size(): number {
    return this.#contents?.entries.size ?? 0;
  }

  get(name: Bytes): V | undefined {
    return this.#contents?.entries.get(name);
  }

  /** Oldest first. */
  entries(): [Bytes, V][] {
    return [...(this.#contents?.entries ?? [])];
  }

  sorted(): [Bytes, V][] {
    return this.entries().sort(([a], [b]) => compareBytes(a, b));
  }

  set(name: Bytes, value: V): void {
    this.#reweigh(name, value).set(detach(name), typeof value === "string" ? (detach(value) as Bytes & V) : value);
  }

  delete(name: Bytes): boolean {
    return this.get(name) !== undefined && this.#reweigh(name, undefined).delete(name);
  }

  clear(): void {
    if (this.#contents && --this.#contents.users === 0) this.#memory.charge(-this.#contents.weight);
    this.#contents = undefined;
  }

  /** Accounts for a change that is about to be made, and gives the entries to make it in. */
  #reweigh(name: Bytes, value: V | undefined): Map<Bytes, V> {
    const weightOf = (entry: V | undefined): number => (entry === undefined ? 0 : weigh(name) + entry.length);
    const contents = this.#own();
    const growth = weightOf(value) - weightOf(contents.entries.get(name));
    this.#memory.charge(growth);
    contents.weight += growth;
    return contents.entries;
  }

  #own(): Contents<V> {
    const shared = this.#contents;
    if (shared?.users === 1) return shared;
    const weight = shared?.weight ?? 0;
    this.#memory.charge(weight);
    if (shared) shared.users--;
    this.#contents = { entries: new Map(shared?.entries), users: 1, weight };
    return this.#contents;
  }
}
