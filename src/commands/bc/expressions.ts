import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { Decimal } from "../numbers/decimal.ts";
import { type Lexer, SyntaxFault } from "./lexer.ts";
import { digitCount, ONE, OPERATIONS, parseConstant, squareRoot, truth, ZERO } from "./numbers.ts";
import type { Routine } from "./routine.ts";

/** What a statement needs to know of its expression: an assignment is not printed, and a call may give nothing. */
export type Shape = "value" | "assignment" | { readonly call: Bytes };

interface Place {
  readonly name: Bytes;
  /** Its subscript is on the stack. */
  readonly element: boolean;
}

// How tightly each operator binds. Unlike C's, `!` and the comparisons are looser than assignment.
const NOT = 3;
const ASSIGNMENT = 5;
const NEGATION = 9;
// biome-ignore format: a table
const BINDING = new Map([
  ["||", 1], ["&&", 2], ["<", 4], ["<=", 4], ["==", 4], ["!=", 4], [">=", 4], [">", 4],
  ["+", 6], ["-", 6], ["*", 7], ["/", 7], ["%", 7], ["^", 8],
]);

const FUNCTIONS = new Map<string, (number: Decimal, scale: number) => Decimal>([
  ["sqrt", squareRoot],
  ["length", (number) => new Decimal(BigInt(digitCount(number)))],
  ["scale", (number) => new Decimal(BigInt(number.scale))],
]);
const WHOLE_ARRAY = /[ \t]*\[[ \t]*\]/y;

/** Turns expressions into instructions as it reads them. It pauses, since one line may add up a million numbers. */
export class ExpressionCompiler {
  readonly #lexer: Lexer;
  readonly #code: Routine;
  /** The base of all constants, where ibase does not decide. */
  readonly #base: number | undefined;

  constructor(lexer: Lexer, code: Routine, base: number | undefined) {
    this.#lexer = lexer;
    this.#code = code;
    this.#base = base;
  }

  /** Takes only operators that bind tighter than `floor`. */
  *expression(floor = 0): Steps<Shape> {
    yield 1;
    let shape = yield* this.#operand();
    for (;;) {
      const binding = BINDING.get(this.#lexer.kind) ?? 0;
      if (binding <= floor) return shape;
      const operator = this.#lexer.take();
      if (binding < NOT) yield* this.#logical(operator === "||", binding);
      else {
        yield* this.expression(operator === "^" ? binding - 1 : binding);
        this.#operate(operator);
      }
      shape = "value";
    }
  }

  *enclosed(): Steps {
    this.#lexer.expect("(");
    yield* this.expression();
    this.#lexer.expect(")");
  }

  /** `decisive` is the truth that makes the right side needless. */
  *#logical(decisive: boolean, binding: number): Steps {
    const code = this.#code;
    const decided = code.jumpIf(decisive);
    yield* this.expression(binding);
    code.jumpIf(decisive, decided);
    this.#push(truth(!decisive));
    const end = code.jump();
    code.place(decided);
    this.#push(truth(decisive));
    code.place(end);
  }

  #push(number: Decimal): void {
    this.#code.emit(1, (machine) => machine.push(number));
  }

  #apply(size: number, apply: (number: Decimal, scale: number) => Decimal): void {
    this.#code.emit(size, (machine) => machine.push(apply(machine.pop(), machine.settings.scale)));
  }

  #operate(operator: string): void {
    const operate = OPERATIONS[operator];
    this.#code.emit(1, (machine) => {
      const right = machine.pop();
      machine.push(operate(machine.pop(), right, machine.settings.scale));
      if (operator === "^" && right.scale > 0) return machine.report("warning", "non-zero scale in exponent");
    });
  }

  *#operand(): Steps<Shape> {
    const lexer = this.#lexer;
    const { kind } = lexer;
    if (kind === "name" || FUNCTIONS.has(kind)) return yield* this.#named(lexer.take());
    if (kind === "(") yield* this.enclosed();
    else if (kind === "number") this.#constant(lexer.take());
    else if (kind === "!" || kind === "-") {
      lexer.take();
      yield* this.expression(kind === "!" ? NOT : NEGATION);
      this.#apply(1, (number) => (kind === "!" ? truth(number.isZero) : number.negated()));
    } else if (kind === "++" || kind === "--") {
      lexer.take();
      yield* this.#update(yield* this.#place(lexer.expect(lexer.kind === "scale" ? "scale" : "name")), kind[0]);
    } else {
      for (const token of ["read", "(", ")"]) lexer.expect(token);
      this.#code.emit(2, (machine) => machine.read());
    }
    return "value";
  }

  #constant(text: Bytes): void {
    let parsed = { base: 0, number: ZERO };
    this.#code.emit(text === "0" || text === "1" ? 1 : text.length + 2, (machine) => {
      const base = this.#base ?? machine.inputBase;
      if (parsed.base !== base) parsed = { base, number: parseConstant(text, base) };
      machine.push(parsed.number);
    });
  }

  *#named(name: Bytes): Steps<Shape> {
    const lexer = this.#lexer;
    const builtin = FUNCTIONS.get(name);
    if (builtin && (name !== "scale" || lexer.kind === "(")) {
      yield* this.enclosed();
      this.#apply(2, builtin);
      return "value";
    }
    if (lexer.accept("(")) return yield* this.#call(name);
    const place = yield* this.#place(name);
    const { kind } = lexer;
    if (kind === "++" || kind === "--") {
      lexer.take();
      yield* this.#update(place, kind[0]);
      this.#apply(0, (number) => (kind === "++" ? number.minus(ONE) : number.plus(ONE)));
    } else if (/^[-+*/%^]?=$/.test(kind)) {
      lexer.take();
      yield* this.#update(place, kind.slice(0, -1), this.expression(ASSIGNMENT));
      return "assignment";
    } else this.#load(place, false);
    return "value";
  }

  *#place(name: Bytes): Steps<Place> {
    const element = this.#lexer.accept("[");
    if (element) {
      yield* this.expression();
      this.#lexer.expect("]");
    }
    return { name, element };
  }

  #load({ name, element }: Place, keepSubscript: boolean): void {
    this.#code.emit(2, (machine) =>
      machine.push(
        element ? machine.storage.element(name, keepSubscript ? machine.top : machine.pop()) : machine.load(name),
      ),
    );
  }

  /** Assigns, through `operator` unless that is "", and leaves the new value on the stack. The operand is 1 by default. */
  *#update(place: Place, operator: string, operand?: Steps<Shape>): Steps {
    if (operator) this.#load(place, true);
    if (operand) yield* operand;
    else this.#push(ONE);
    if (operator) this.#operate(operator);
    this.#code.emit(2, (machine) => {
      if (!place.element) return machine.store(place.name, machine.top);
      const number = machine.pop();
      machine.storage.setElement(place.name, machine.pop(), number);
      machine.push(number);
    });
  }

  *#call(name: Bytes): Steps<Shape> {
    const lexer = this.#lexer;
    const arrays: (Bytes | undefined)[] = [];
    while (!lexer.accept(")")) {
      if (arrays.length > 0 && !lexer.accept(",")) throw new SyntaxFault();
      if (lexer.kind === "name" && lexer.precedes(WHOLE_ARRAY)) {
        arrays.push(lexer.take());
        lexer.expect("[");
        lexer.expect("]");
      } else {
        yield* this.expression();
        arrays.push(undefined);
      }
    }
    this.#code.emit(2, (machine) => machine.call(name, arrays));
    this.#code.emit(arrays.length + 1, () => {});
    return { call: name };
  }
}
