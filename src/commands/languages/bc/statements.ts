import type { Bytes } from "../../../kernel/bytes.ts";
import { ExpressionCompiler } from "./expressions.ts";
import { type Lexer, SyntaxFault } from "./lexer.ts";
import { Quit } from "./machine.ts";
import { ONE, ZERO } from "./numbers.ts";
import { type Label, type Local, Routine } from "./routine.ts";

const ESCAPED = "abfnrtq\\";
const MEANINGS = '\x07\b\f\n\r\t"\\';

/** Compiles the next item: a function, which has a name, or a line to run. `base` overrides ibase for its constants. */
export function compileItem(lexer: Lexer, base?: number): { code: Routine; defines: boolean } {
  const defines = lexer.accept("define");
  const givesValue = !(defines && lexer.accept("void"));
  const code = new Routine(defines ? lexer.expect("name") : undefined);
  code.givesValue = givesValue;
  const compiler = new StatementCompiler(lexer, code, base, defines);
  if (defines) compiler.definition();
  else compiler.line();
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

  line(): void {
    this.#statementsUntil("\n");
  }

  definition(): void {
    const lexer = this.#lexer;
    lexer.expect("(");
    if (lexer.kind !== ")") this.#code.parameters = this.#locals();
    lexer.expect(")");
    this.#skipNewlines();
    lexer.expect("{");
    this.#skipNewlines();
    if (lexer.accept("auto")) this.#code.autos = this.#locals();
    this.#statementsUntil("}");
    this.#return(false);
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

  #statementsUntil(closer: string): void {
    const lexer = this.#lexer;
    while (!lexer.accept(closer)) {
      if (lexer.accept(";") || lexer.accept("\n")) continue;
      this.#statement();
      if (![";", "\n", closer].includes(lexer.kind)) throw new SyntaxFault();
    }
  }

  #statement(): void {
    const lexer = this.#lexer;
    const { kind } = lexer;
    if (lexer.accept("quit")) throw new Quit();
    if (lexer.accept("{")) this.#statementsUntil("}");
    else if (lexer.accept("if")) this.#if();
    else if (lexer.accept("while")) this.#while();
    else if (lexer.accept("for")) this.#for();
    else if (lexer.accept("print")) this.#print();
    else if (kind === "string") this.#text(lexer.take());
    else if (kind === "break" || kind === "continue") {
      const loop = this.#loops.at(-1);
      if (!loop) throw new SyntaxFault(kind === "break" ? "Break outside a for/while" : "Continue outside a for");
      lexer.take();
      this.#code.jump(loop[kind]);
    } else if (lexer.accept("return")) {
      if (!this.#inFunction) throw new SyntaxFault("Return outside of a function.");
      this.#return(![";", "\n", "}", "else"].includes(lexer.kind));
    } else if (lexer.accept("halt")) this.#code.emit(1, () => Promise.reject(new Quit()));
    else this.#expressionStatement();
  }

  #expressionStatement(): void {
    const shape = this.#expressions.expression();
    this.#code.emit(1, (machine) => {
      const silent =
        typeof shape === "string" ? shape === "assignment" : !machine.functions.get(shape.call)?.givesValue;
      return silent ? machine.pop() : machine.printNumber("\n");
    });
  }

  #text(text: Bytes): void {
    this.#code.emit(text.length + 2, (machine) => machine.print(text));
  }

  #print(): void {
    const lexer = this.#lexer;
    do {
      if (lexer.kind === "string") {
        this.#text(
          lexer.take().replace(/\\(.?)/gs, (_, char: string) => (char && MEANINGS[ESCAPED.indexOf(char)]) ?? ""),
        );
      } else {
        this.#expressions.expression();
        this.#code.emit(1, (machine) => machine.printNumber(""));
      }
    } while (lexer.accept(","));
  }

  #return(withValue: boolean): void {
    if (withValue) this.#expressions.expression();
    else this.#code.emit(1, (machine) => machine.push(ZERO));
    this.#code.emit(1, (machine) => machine.leave());
  }

  #body(): void {
    this.#skipNewlines();
    this.#statement();
  }

  #if(): void {
    const code = this.#code;
    this.#expressions.enclosed();
    const otherwise = code.jumpIf(false);
    this.#body();
    const end = this.#lexer.accept("else") && code.jump();
    code.place(otherwise);
    if (!end) return;
    this.#body();
    code.place(end);
  }

  #while(): void {
    const test = this.#code.place();
    this.#expressions.enclosed();
    this.#loopBody(test, this.#code.jumpIf(false));
  }

  #for(): void {
    const code = this.#code;
    const clause = (closer: string, discard: boolean): void => {
      if (this.#lexer.kind === closer) code.emit(1, (machine) => machine.push(ONE));
      else this.#expressions.expression();
      if (discard) code.emit(1, (machine) => machine.pop());
      this.#lexer.expect(closer);
    };
    this.#lexer.expect("(");
    clause(";", true);
    const test = code.place();
    clause(";", false);
    const body = code.jumpIf(true);
    const end = code.jump();
    const step = code.place();
    clause(")", true);
    code.jump(test);
    code.place(body);
    this.#loopBody(step, end);
  }

  #loopBody(again: Label, end: Label): void {
    this.#loops.push({ break: end, continue: again });
    this.#body();
    this.#loops.pop();
    this.#code.jump(again);
    this.#code.place(end);
  }
}
