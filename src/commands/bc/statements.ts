import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { ExpressionCompiler } from "./expressions.ts";
import { type Lexer, SyntaxFault } from "./lexer.ts";
import { Quit } from "./machine.ts";
import { ONE, ZERO } from "./numbers.ts";
import { type Label, type Local, Routine } from "./routine.ts";

const ESCAPED = "abfnrtq\\";
const MEANINGS = '\x07\b\f\n\r\t"\\';

/** Compiles the next item: a function, which has a name, or a line to run. `base` overrides ibase for its constants. */
export function* compileItem(lexer: Lexer, base?: number): Steps<{ code: Routine; defines: boolean }> {
  const defines = lexer.accept("define");
  const givesValue = !(defines && lexer.accept("void"));
  const code = new Routine(defines ? lexer.expect("name") : undefined);
  code.givesValue = givesValue;
  const compiler = new StatementCompiler(lexer, code, base, defines);
  if (defines) yield* compiler.definition();
  else yield* compiler.line();
  return { code, defines };
}

class StatementCompiler {
  readonly #lexer: Lexer;
  readonly #code: Routine;
  readonly #expressions: ExpressionCompiler;
  readonly #inFunction: boolean;
  readonly #loops: { break: Label; continue: Label }[] = [];

  constructor(lexer: Lexer, code: Routine, base: number | undefined, inFunction: boolean) {
    this.#lexer = lexer;
    this.#code = code;
    this.#expressions = new ExpressionCompiler(lexer, code, base);
    this.#inFunction = inFunction;
  }

  *line(): Steps {
    yield* this.#statementsUntil("\n");
  }

  *definition(): Steps {
    const lexer = this.#lexer;
    lexer.expect("(");
    if (lexer.kind !== ")") this.#code.parameters = this.#locals();
    lexer.expect(")");
    this.#skipNewlines();
    lexer.expect("{");
    this.#skipNewlines();
    if (lexer.accept("auto")) this.#code.autos = this.#locals();
    yield* this.#statementsUntil("}");
    yield* this.#return(false);
  }

  #locals(): Local[] {
    const lexer = this.#lexer;
    const locals: Local[] = [];
    do {
      const shared = lexer.accept("*") || lexer.accept("&");
      const name = lexer.expect("name");
      const array = lexer.accept("[") && lexer.expect("]");
      locals.push({ name, kind: array ? (shared ? "reference" : "array") : "number" });
    } while (lexer.accept(","));
    return locals;
  }

  #skipNewlines(): void {
    while (this.#lexer.accept("\n"));
  }

  *#statementsUntil(closer: string): Steps {
    const lexer = this.#lexer;
    while (!lexer.accept(closer)) {
      yield 1;
      if (lexer.accept(";") || lexer.accept("\n")) continue;
      yield* this.#statement();
      if (![";", "\n", closer].includes(lexer.kind)) throw new SyntaxFault();
    }
  }

  *#statement(): Steps {
    const lexer = this.#lexer;
    const { kind } = lexer;
    if (lexer.accept("quit")) throw new Quit();
    if (lexer.accept("{")) yield* this.#statementsUntil("}");
    else if (lexer.accept("if")) yield* this.#if();
    else if (lexer.accept("while")) yield* this.#while();
    else if (lexer.accept("for")) yield* this.#for();
    else if (lexer.accept("print")) yield* this.#print();
    else if (kind === "string") this.#text(lexer.take());
    else if (kind === "break" || kind === "continue") {
      const loop = this.#loops.at(-1);
      if (!loop) throw new SyntaxFault(kind === "break" ? "Break outside a for/while" : "Continue outside a for");
      lexer.take();
      this.#code.jump(loop[kind]);
    } else if (lexer.accept("return")) {
      if (!this.#inFunction) throw new SyntaxFault("Return outside of a function.");
      yield* this.#return(![";", "\n", "}", "else"].includes(lexer.kind));
    } else if (lexer.accept("halt")) this.#code.emit(1, () => Promise.reject(new Quit()));
    else yield* this.#expressionStatement();
  }

  *#expressionStatement(): Steps {
    const shape = yield* this.#expressions.expression();
    this.#code.emit(1, (machine) => {
      const silent =
        typeof shape === "string" ? shape === "assignment" : !machine.functions.get(shape.call)?.givesValue;
      return silent ? machine.pop() : machine.printNumber("\n");
    });
  }

  #text(text: Bytes): void {
    this.#code.emit(text.length + 2, (machine) => machine.print(text));
  }

  *#print(): Steps {
    const lexer = this.#lexer;
    do {
      if (lexer.kind === "string") {
        this.#text(
          lexer.take().replace(/\\(.?)/gs, (_, char: string) => (char && MEANINGS[ESCAPED.indexOf(char)]) ?? ""),
        );
      } else {
        yield* this.#expressions.expression();
        this.#code.emit(1, (machine) => machine.printNumber(""));
      }
    } while (lexer.accept(","));
  }

  *#return(withValue: boolean): Steps {
    if (withValue) yield* this.#expressions.expression();
    else this.#code.emit(1, (machine) => machine.push(ZERO));
    this.#code.emit(1, (machine) => machine.leave());
  }

  *#body(): Steps {
    this.#skipNewlines();
    yield* this.#statement();
  }

  *#if(): Steps {
    const code = this.#code;
    yield* this.#expressions.enclosed();
    const otherwise = code.jumpIf(false);
    yield* this.#body();
    const end = this.#lexer.accept("else") && code.jump();
    code.place(otherwise);
    if (!end) return;
    yield* this.#body();
    code.place(end);
  }

  *#while(): Steps {
    const test = this.#code.place();
    yield* this.#expressions.enclosed();
    yield* this.#loopBody(test, this.#code.jumpIf(false));
  }

  *#for(): Steps {
    const code = this.#code;
    this.#lexer.expect("(");
    yield* this.#clause(";", true);
    const test = code.place();
    yield* this.#clause(";", false);
    const body = code.jumpIf(true);
    const end = code.jump();
    const step = code.place();
    yield* this.#clause(")", true);
    code.jump(test);
    code.place(body);
    yield* this.#loopBody(step, end);
  }

  *#clause(closer: string, discard: boolean): Steps {
    if (this.#lexer.kind === closer) this.#code.emit(1, (machine) => machine.push(ONE));
    else yield* this.#expressions.expression();
    if (discard) this.#code.emit(1, (machine) => machine.pop());
    this.#lexer.expect(closer);
  }

  *#loopBody(again: Label, end: Label): Steps {
    this.#loops.push({ break: end, continue: again });
    yield* this.#body();
    this.#loops.pop();
    this.#code.jump(again);
    this.#code.place(end);
  }
}
