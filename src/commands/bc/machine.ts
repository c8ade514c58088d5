import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { Decimal } from "../numbers/decimal.ts";
import { bounded, formatNumber, parseConstant, RuntimeError, toInteger, ZERO } from "./numbers.ts";
import type { Label, Local, Routine } from "./routine.ts";
import { Storage } from "./storage.ts";

interface Frame {
  readonly routine: Routine;
  next: number;
  readonly inputBase: number;
  /** Puts back the variables that the function's own have hidden. */
  readonly restore: (() => void)[];
}

/** Thrown by `halt` and `quit`. */
export class Quit {}

const SETTINGS = new Map([
  ["scale", [0, 2 ** 31 - 1]],
  ["ibase", [2, 36]],
  ["obase", [2, 2 ** 31 - 1]],
]);
const LONG_NUMBER = 1n << 1024n;
const LONG_WORK = 128;

/** A stack machine, so that a loop or a recursion of any depth can pause between two instructions. */
export class Machine {
  readonly functions = new Map<Bytes, Routine>();
  readonly settings: Record<string, number> = { scale: 0, ibase: 10, obase: 10 };
  readonly storage: Storage;
  readonly #process: Process;
  readonly #lineLength: number;
  readonly #stack: Decimal[] = [];
  readonly #frames: Frame[] = [];
  #column = 0;
  #work = 0;

  /** A `lineLength` of 0 never breaks a line. */
  constructor(process: Process, lineLength: number) {
    this.#process = process;
    this.#lineLength = lineLength;
    this.storage = new Storage(process);
  }

  async run(routine: Routine): Promise<void> {
    const frames = this.#frames;
    this.#enter(routine, []);
    try {
      for (let frame = this.#frame; frame.next < frame.routine.instructions.length; frame = this.#frame) {
        const blocked = frame.routine.instructions[frame.next++](this);
        if (blocked instanceof Promise) await blocked;
        const turn = this.#process.tick(this.#work + 0.25);
        this.#work = 0;
        if (turn) await turn;
      }
    } catch (error) {
      if (!(error instanceof RuntimeError)) throw error;
      await this.report("error", error.message);
    }
    while (frames.length > 0) this.leave();
    this.#stack.length = 0;
  }

  get #frame(): Frame {
    return this.#frames[this.#frames.length - 1];
  }

  report(kind: "error" | "warning", message: Bytes): Maybe<void> {
    const { routine, next } = this.#frame;
    return this.#process.printError(
      `Runtime ${kind} (func=${routine.name}, adr=${routine.addresses[next - 1]}): ${message}\n`,
    );
  }

  push(number: Decimal): void {
    if (number.magnitude > LONG_NUMBER || number.scale > 300) this.#work = LONG_WORK;
    this.#stack.push(this.#work > 0 ? bounded(number) : number);
  }

  pop(): Decimal {
    return this.#stack.pop() ?? ZERO;
  }

  get top(): Decimal {
    return this.#stack.at(-1) ?? ZERO;
  }

  jump(label: Label): void {
    this.#frame.next = label.at;
  }

  /** Inside a function, constants are in the base that held when it was called. */
  get inputBase(): number {
    return this.#frames.length > 1 ? this.#frame.inputBase : this.settings.ibase;
  }

  load(name: Bytes): Decimal {
    return SETTINGS.has(name) ? new Decimal(BigInt(this.settings[name])) : this.storage.get(name);
  }

  store(name: Bytes, number: Decimal): Maybe<void> {
    const range = SETTINGS.get(name);
    if (!range) return this.storage.set(name, number);
    const wanted = toInteger(number);
    const kept = Math.max(range[0], Math.min(range[1], wanted));
    this.settings[name] = kept;
    if (wanted === kept) return;
    const problem = wanted > kept ? `${name} too large` : name === "scale" ? "negative scale" : `${name} too small`;
    return this.report("warning", `${problem}, set to ${kept}`);
  }

  /** `arrays` has the name of each argument that is an array. The others are on the stack. */
  call(name: Bytes, arrays: readonly (Bytes | undefined)[]): void {
    const routine = this.functions.get(name);
    if (!routine) throw new RuntimeError(`Function ${name} not defined.`);
    if (routine.parameters.length !== arrays.length) throw new RuntimeError("Parameter number mismatch");
    this.#process.budget.checkDepth(this.#frames.length);
    const args = arrays.toReversed().map((array) => (array === undefined ? this.pop() : this.storage.array(array)));
    const bind = (local: Local, index: number): (() => void) =>
      this.storage.shadow(local, args[args.length - 1 - index]);
    const mismatch = routine.parameters.find(
      ({ kind }, index) => (kind === "number") !== (arrays[index] === undefined),
    );
    if (mismatch) throw new RuntimeError(`Parameter type mismatch parameter ${mismatch.name}.`);
    this.#enter(routine, [...routine.parameters, ...routine.autos].map(bind));
  }

  #enter(routine: Routine, restore: (() => void)[]): void {
    this.#frames.push({ routine, next: 0, inputBase: this.settings.ibase, restore });
  }

  leave(): void {
    for (const restore of this.#frames.pop()?.restore.reverse() ?? []) restore();
  }

  async read(): Promise<void> {
    const line = await this.#process.stdin.readLine();
    if (line === "") throw new Quit();
    const [, sign, digits = "0"] = /(-?)([\dA-Z]+\.?[\dA-Z]*|\.[\dA-Z]+)/.exec(line) ?? [];
    const number = parseConstant(digits, this.settings.ibase);
    this.push(sign ? number.negated() : number);
  }

  printNumber(end: Bytes): Maybe<void> {
    const number = this.pop();
    this.storage.set("last", number);
    return this.print(formatNumber(number, this.settings.obase) + end);
  }

  /** A line that grows too long is continued after a backslash. */
  print(text: Bytes): Maybe<void> {
    let wrapped = "";
    let from = 0;
    for (let at = 0; at < text.length; at++) {
      if (text[at] === "\n") this.#column = 0;
      else if (++this.#column === this.#lineLength - 1) {
        wrapped += `${text.slice(from, at)}\\\n`;
        from = at;
        this.#column = 1;
      }
    }
    return this.#process.stdout.write(wrapped + text.slice(from));
  }
}
