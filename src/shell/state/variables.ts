import { type Bytes, countChars, detach } from "../../base/bytes.ts";
import { LONG_TEXT } from "../../kernel/copier.ts";
import type { MemoryMeter } from "../../kernel/memory.ts";
import { formatInt, type Int } from "../arithmetic/integer.ts";
import { IndexedArray, weigh } from "./arrays.ts";
import type { ShellState } from "./state.ts";
import {
  ARRAY,
  ASSOCIATIVE,
  asArray,
  EXPORTED,
  elementOf,
  INDEXED,
  type Key,
  LASTING,
  NAMEREF,
  PASSING,
  scalarOf,
  setElement,
  TEMPORARY,
  type Value,
  Variable,
  weighValue,
} from "./variable.ts";
import { type Mention, VariableTable } from "./variable-table.ts";
import { WATCHED } from "./watched.ts";

const LONG_VALUE = 1 << 20;
const SMALL_TABLE = 256;

/** A function call, or the assignments in front of a builtin or a program. */
interface Scope {
  readonly outer: Scope | undefined;
  readonly depth: number;
  /** The depth of the innermost function call, which may be this scope; 0 if there is none. */
  functionDepth: number;
  readonly names: Bytes[];
}

/**
 * The variables of one shell: storage, dynamic scope and memory. It follows no nameref and enforces no attribute;
 * `expansion/assign.ts` does. Users are counted, so a shell has its data to itself again once its subshells end.
 */
export class Variables {
  readonly #state: ShellState;
  readonly #memory: MemoryMeter;
  #table: VariableTable;
  #scope: Scope | undefined;
  #exported: ReadonlyMap<Bytes, Bytes> | undefined;

  /** Starts as a fork of another shell's variables, or from a table that is never freed or changed. */
  constructor(state: ShellState, from: Variables | VariableTable) {
    this.#state = state;
    this.#memory = state.system.memory;
    this.#table = from instanceof Variables ? from.#table : from;
    this.#table.users++;
    if (from instanceof Variables) {
      this.#scope = from.#scope;
      this.#exported = from.#exported;
    }
  }

  dispose(): void {
    if (--this.#table.users > 0) return;
    this.#memory.charge(-this.#table.weight);
    for (const variable of this.#table.bindings) this.#release(variable);
  }

  // Reading

  /** The innermost binding, or the innermost that is no deeper than `depth`. */
  find(name: Bytes, depth?: number): Variable | undefined {
    let variable = this.#table.get(name);
    if (depth !== undefined) while (variable && variable.depth > depth) variable = variable.shadowed;
    return variable;
  }

  /** The innermost binding. */
  findMentioned(mention: Mention): Variable | undefined {
    return this.#table.getMentioned(mention);
  }

  isInnermost(variable: Variable): boolean {
    return this.#table.isInnermost(variable);
  }

  valueOf(variable: Variable | undefined): Value | undefined {
    return variable?.hooks?.get ? variable.hooks.get(this.#state) : variable?.value;
  }

  /** The text of a variable that the shell itself consults, such as IFS or HOME. */
  text(name: Bytes): Bytes | undefined {
    const variable = this.find(name);
    const text = scalarOf(this.valueOf(variable));
    return text !== undefined && variable?.is(NAMEREF) ? scalarOf(this.valueOf(this.find(text))) : text;
  }

  /** Sorted. */
  names(): Bytes[] {
    return [...this.bindings().keys()].filter((name) => this.find(name)).sort();
  }

  /** The same map comes back until an exported variable changes. */
  exported(): ReadonlyMap<Bytes, Bytes> {
    if (this.#exported) return this.#exported;
    const exported = new Map<Bytes, Bytes>();
    let changesByItself = false;
    this.#table.forEach((name, innermost) => {
      let variable: Variable | undefined = innermost;
      while (variable && !(variable.is(EXPORTED) && this.valueOf(variable) !== undefined)) variable = variable.shadowed;
      const value = this.valueOf(variable);
      if (typeof value === "string") exported.set(name, value);
      if (variable?.hooks?.get) changesByItself = true;
    });
    if (!changesByItself) this.#exported = exported;
    return exported;
  }

  /** Every name with its innermost binding, in the order that decides the environment's. A former local has none. */
  bindings(): ReadonlyMap<Bytes, Variable | undefined> {
    const bindings = new Map<Bytes, Variable | undefined>();
    this.#table.forEach((name, variable) => void bindings.set(name, variable));
    return bindings;
  }

  /** Forgets a global altogether, and with it the name's place in that order. */
  forget(name: Bytes): void {
    const variable = this.find(name);
    if (variable) this.#remove(name, variable);
  }

  /** Gives a name its place in that order, and no binding. */
  reserve(name: Bytes): void {
    if (!this.#table.has(name)) this.#ownTable().set(name, undefined);
  }

  // Scopes

  get depth(): number {
    return this.#scope?.depth ?? 0;
  }

  /** Where `local` puts a variable; 0 outside functions. */
  get functionDepth(): number {
    return this.#scope?.functionDepth ?? 0;
  }

  enterScope(): void {
    this.#scope = { outer: this.#scope, depth: this.depth + 1, functionDepth: this.functionDepth, names: [] };
  }

  /** Makes the innermost scope a function's. */
  claimScope(): void {
    if (this.#scope) this.#scope.functionDepth = this.#scope.depth;
  }

  leaveScope(): void {
    const scope = this.#scope;
    if (!scope) return;
    this.#scope = scope.outer;
    for (const name of scope.names) {
      const variable = this.find(name);
      if (variable?.depth !== scope.depth) continue;
      this.#remove(name, variable);
      if (variable.is(LASTING) && variable.is(TEMPORARY)) this.#handDown(name, variable);
    }
  }

  // Writing

  /** Gives the binding of `name` in the scope at `depth`, made with no value if it is new, ready to be changed. */
  declare(name: Bytes, depth: number): Variable {
    const found = this.find(name, depth);
    return found?.depth === depth ? this.#own(name, found) : this.#add(name, depth, found);
  }

  #add(given: Bytes, depth: number, shadowed: Variable | undefined): Variable {
    const table = this.#ownTable();
    const nameWeight = shadowed || table.has(given) ? 0 : given.length;
    const name = nameWeight > 0 ? detach(given) : given;
    this.#memory.charge(weighValue(undefined) + nameWeight);
    table.weight += nameWeight;
    const variable = new Variable(undefined, 0, depth, shadowed, WATCHED.get(name));
    variable.hooks?.changed?.(this.#state, undefined);
    if (depth === this.depth) table.set(name, variable);
    else this.#link(name, variable, depth);
    let scope = this.#scope;
    while (scope && scope.depth > depth) scope = scope.outer;
    if (scope && !scope.names.includes(name)) scope.names.push(name);
    return variable;
  }

  /** Gives the visible binding of `name`, or a new global one, ready to be changed. */
  writable(name: Bytes, found = this.find(name)): Variable {
    return found ? this.#own(name, found) : this.declare(name, 0);
  }

  /** For the variables that the shell itself keeps, such as PWD and BASH_REMATCH. */
  set(name: Bytes, value: Value | undefined): void {
    this.store(this.writable(name), value);
  }

  /** Replaces the whole value of a writable variable. */
  store(variable: Variable, value: Value | undefined): void {
    if (variable.hooks) {
      if (typeof value === "string") variable.hooks.set?.(this.#state, value, 0);
      variable.hooks.changed?.(this.#state, scalarOf(value));
      if (variable.hooks.get) return;
    }
    if (typeof value === "string" && value.length > LONG_VALUE) this.#memory.requireValue(value.length);
    this.#memory.charge(weighValue(value) - weighValue(variable.value));
    const oldLength = typeof variable.value === "string" ? variable.value.length : 0;
    variable.value = typeof value === "string" ? this.#memory.copier.keep(value, variable, oldLength) : value;
    variable.uncopiedKeys = undefined;
    variable.number = variable.charCount = variable.marks = undefined;
    if (typeof value === "object") {
      variable.attributes = (variable.attributes & ~ARRAY) | (value instanceof IndexedArray ? INDEXED : ASSOCIATIVE);
    }
    if (variable.is(EXPORTED)) this.#exported = undefined;
  }

  /** `store` for the result of arithmetic, which need not be parsed again. */
  storeNumber(variable: Variable, number: Int): void {
    this.store(variable, formatInt(number));
    if (!variable.hooks) variable.number = number;
  }

  /** Adds to the text of a writable variable that is no array. */
  append(variable: Variable, text: Bytes): void {
    const { charCount, marks } = variable;
    this.store(variable, (scalarOf(variable.value) ?? "") + text);
    // A text that starts with a continuation byte may complete the last character, so all is then counted again.
    const canCount = charCount !== undefined && text.length < LONG_VALUE && (text.charCodeAt(0) & 0xc0) !== 0x80;
    if (canCount) variable.charCount = charCount + countChars(text);
    variable.marks = marks;
  }

  /** Sets one element of a writable variable, or with no value removes it. The variable becomes an array. */
  storeElement(variable: Variable, key: Key, value: Bytes | undefined): void {
    if (variable.hooks?.get) {
      if (value !== undefined) variable.hooks.set?.(this.#state, value, key);
      return;
    }
    const array = asArray(variable.value, variable.attributes);
    if (array !== variable.value) this.store(variable, array);
    const before = array.weight;
    if (value !== undefined) this.#memory.require(weigh(value) + (typeof key === "string" ? weigh(key) : 0));
    setElement(array, key, value && this.#keepElement(variable, key, value));
    this.#memory.charge(array.weight - before);
    this.#memory.requireCount(array.size);
    variable.hooks?.changed?.(this.#state, scalarOf(array));
  }

  #keepElement(variable: Variable, key: Key, text: Bytes): Bytes {
    const old = text.length < LONG_TEXT ? undefined : elementOf(variable.value, key);
    if (old) variable.uncopiedKeys = (variable.uncopiedKeys ?? new Set()).add(key);
    return this.#memory.copier.keep(text, variable, old?.length ?? 0);
  }

  setAttributes(variable: Variable, attributes: number): void {
    if ((variable.attributes | attributes) & EXPORTED) this.#exported = undefined;
    variable.attributes = attributes;
  }

  /** A local of the running function stays local, with no value. Any other binding uncovers the one below it. */
  unset(name: Bytes): void {
    const variable = this.find(name);
    if (!variable) return;
    const staysLocal = variable.depth >= this.functionDepth || this.#state.options.localvar_unset;
    if (variable.depth > 0 && staysLocal && !variable.is(TEMPORARY)) {
      const local = this.writable(name);
      this.store(local, undefined);
      this.setAttributes(local, 0);
    } else this.#remove(name, variable);
  }

  #handDown(name: Bytes, { value, attributes }: Variable): void {
    const variable = this.writable(name);
    this.store(variable, typeof value === "object" ? value.clone() : value);
    this.setAttributes(variable, variable.attributes | (attributes & ~(TEMPORARY | PASSING | LASTING)));
  }

  /** Drops the innermost binding. */
  #remove(name: Bytes, variable: Variable): void {
    const table = this.#ownTable();
    if (variable.is(EXPORTED)) this.#exported = undefined;
    if (variable.shadowed) variable.shadowed.users++;
    // A local keeps its entry for the next call: a Map is slow to lose and regain one.
    if (variable.shadowed || (variable.depth > 0 && table.size < SMALL_TABLE)) {
      table.set(name, variable.shadowed);
    } else {
      table.delete(name);
      const nameWeight = Math.min(name.length, table.weight);
      table.weight -= nameWeight;
      this.#memory.charge(-nameWeight);
    }
    this.#release(variable);
    variable.hooks?.changed?.(this.#state, scalarOf(variable.shadowed?.value));
  }

  #ownTable(): VariableTable {
    const shared = this.#table;
    if (shared.users === 1) return shared;
    this.#memory.charge(shared.weight);
    shared.users--;
    for (const variable of shared.bindings) if (variable) variable.users++;
    this.#table = new VariableTable(shared);
    return this.#table;
  }

  /** Copies what is shared, from the innermost binding of `name` down to `target`. */
  #own(name: Bytes, target: Variable): Variable {
    const table = this.#ownTable();
    return target.users === 1 && table.isInnermost(target) ? target : this.#ownDownTo(name, target, table);
  }

  #ownDownTo(name: Bytes, target: Variable, table: VariableTable): Variable {
    let above: Variable | undefined;
    for (let variable = table.get(name); variable; variable = above.shadowed) {
      const owned = variable.users === 1 ? variable : this.#copy(variable);
      if (above) above.shadowed = owned;
      else if (owned !== variable) table.set(name, owned);
      if (variable.depth === target.depth) return owned;
      above = owned;
    }
    return target;
  }

  #copy(variable: Variable): Variable {
    this.#memory.copier.copy(variable);
    const { value, attributes, depth, shadowed, hooks } = variable;
    this.#memory.charge(weighValue(value));
    variable.users--;
    if (shadowed) shadowed.users++;
    return new Variable(typeof value === "object" ? value.clone() : value, attributes, depth, shadowed, hooks);
  }

  /** Puts `variable` under the bindings of its name that are deeper than `depth`. */
  #link(name: Bytes, variable: Variable, depth: number): void {
    let above: Variable | undefined;
    for (let next = this.find(name); next && next.depth > depth; next = next.shadowed) above = next;
    if (above) this.#own(name, above).shadowed = variable;
    else this.#table.set(name, variable);
  }

  #release(first: Variable | undefined): void {
    for (let variable: Variable | undefined = first; variable && --variable.users === 0; variable = variable.shadowed) {
      this.#memory.charge(-weighValue(variable.value));
    }
  }
}
