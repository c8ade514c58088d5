import type { Bytes } from "../../base/bytes.ts";
import type { Variable } from "./variable.ts";

let layouts = 0;

/** A name at one place in a script. It remembers its slot, which is quicker to read than a Map. */
export class Mention {
  readonly name: Bytes;
  layout = -1;
  slot = 0;

  constructor(name: Bytes) {
    this.name = name;
  }
}

/** Each name's innermost binding. Forked shells share a table until one of them writes. */
export class VariableTable {
  users = 1;
  /** The memory of the names, which the variables do not know. */
  weight: number;
  /** By slot. A name that was only ever local keeps its slot, with no binding. */
  readonly bindings: (Variable | undefined)[];
  /** Shared with the table that this one was copied from, until either gains or loses a name. */
  #slots: Map<Bytes, number>;
  #ownsSlots = false;
  readonly #freeSlots: number[];
  /** Tables with the same number have the same names in the same slots, as far as both have them. */
  #layout: number;

  constructor(original?: VariableTable) {
    this.weight = original?.weight ?? 0;
    this.bindings = original?.bindings.slice() ?? [];
    this.#slots = original ? original.#slots : new Map();
    this.#freeSlots = original ? original.#freeSlots.slice() : [];
    this.#layout = original ? original.#layout : 0;
    if (original) original.#ownsSlots = false;
  }

  get size(): number {
    return this.#slots.size;
  }

  has(name: Bytes): boolean {
    return this.#slots.has(name);
  }

  get(name: Bytes): Variable | undefined {
    const slot = this.#slots.get(name);
    return slot === undefined ? undefined : this.bindings[slot];
  }

  getMentioned(mention: Mention): Variable | undefined {
    if (mention.layout !== this.#layout) {
      const slot = this.#slots.get(mention.name);
      if (slot === undefined) return undefined;
      mention.layout = this.#layout;
      mention.slot = slot;
    }
    return this.bindings[mention.slot];
  }

  isInnermost(variable: Variable): boolean {
    return this.bindings[variable.slot] === variable;
  }

  set(name: Bytes, variable: Variable | undefined): void {
    const slot = this.#slots.get(name) ?? this.#allot(name);
    this.bindings[slot] = variable;
    if (variable) variable.slot = slot;
  }

  delete(name: Bytes): void {
    const slot = this.#slots.get(name);
    if (slot === undefined) return;
    this.#ownSlots().delete(name);
    this.bindings[slot] = undefined;
    this.#freeSlots.push(slot);
    this.#layout = ++layouts;
  }

  /** In the order in which the names were added. */
  forEach(visit: (name: Bytes, variable: Variable | undefined) => void): void {
    this.#slots.forEach((slot, name) => void visit(name, this.bindings[slot]));
  }

  #allot(name: Bytes): number {
    const slot = this.#freeSlots.pop() ?? this.bindings.length;
    this.#ownSlots().set(name, slot);
    return slot;
  }

  #ownSlots(): Map<Bytes, number> {
    if (!this.#ownsSlots) {
      this.#slots = new Map(this.#slots);
      this.#ownsSlots = true;
      this.#layout = ++layouts;
    }
    return this.#slots;
  }
}
