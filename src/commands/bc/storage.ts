import type { Bytes } from "../../base/bytes.ts";
import { bitLength } from "../../format/long-double.ts";
import type { Process } from "../../kernel/process.ts";
import type { Decimal } from "../numbers/decimal.ts";
import { RuntimeError, toInteger, ZERO } from "./numbers.ts";
import type { Local } from "./routine.ts";

type Elements = Map<number, Decimal>;

const LAST_INDEX = 16777215;
const ELEMENT_SIZE = 96;

function sizeOf(number: Decimal | undefined): number {
  return number ? ELEMENT_SIZE + (bitLength(number.magnitude) >> 3) : 0;
}

function totalSize(elements: Elements): number {
  let size = 0;
  for (const number of elements.values()) size += sizeOf(number);
  return size;
}

/** Variables and arrays. Scope is dynamic: a function's own hide the others of their names until it returns. */
export class Storage {
  readonly #process: Process;
  readonly #numbers = new Map<Bytes, Decimal>();
  readonly #arrays = new Map<Bytes, Elements>();

  constructor(process: Process) {
    this.#process = process;
  }

  get(name: Bytes): Decimal {
    return this.#numbers.get(name) ?? ZERO;
  }

  set(name: Bytes, number: Decimal): void {
    this.#numbers.set(name, number);
  }

  array(name: Bytes): Elements {
    const elements = this.#arrays.get(name) ?? new Map();
    this.#arrays.set(name, elements);
    return elements;
  }

  element(name: Bytes, subscript: Decimal): Decimal {
    return this.array(name).get(indexOf(name, subscript)) ?? ZERO;
  }

  setElement(name: Bytes, subscript: Decimal, number: Decimal): void {
    const elements = this.array(name);
    const index = indexOf(name, subscript);
    this.#process.hold(sizeOf(number) - sizeOf(elements.get(index)));
    elements.set(index, number);
  }

  /** Gives a name a new value, and gives what undoes that. */
  shadow({ name, kind }: Local, given: Decimal | Elements | undefined): () => void {
    if (kind === "number") {
      const hidden = this.get(name);
      this.set(name, given instanceof Map ? ZERO : (given ?? ZERO));
      return () => this.set(name, hidden);
    }
    const hidden = this.array(name);
    const passed: Elements = given instanceof Map ? given : new Map();
    const own = kind === "array" ? new Map(passed) : undefined;
    if (own) this.#process.hold(totalSize(own));
    this.#arrays.set(name, own ?? passed);
    return () => {
      if (own) this.#process.hold(-totalSize(own));
      this.#arrays.set(name, hidden);
    };
  }
}

function indexOf(name: Bytes, subscript: Decimal): number {
  const index = toInteger(subscript);
  if (index < 0 || index > LAST_INDEX) throw new RuntimeError(`Array ${name} subscript out of bounds.`);
  return index;
}
