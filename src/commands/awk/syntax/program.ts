import type { Bytes } from "../../../base/bytes.ts";
import type { Action, Case, Expression, Jump, Program, Section, Statement } from "./ast.ts";
import { ExpressionParser } from "./expressions.ts";
import { type Context, Lexer, type Source } from "./lexer.ts";

const FOR_IN = /\s*\w+\s+in\s+\w+\s*(?:\[[^;\n]*?\]\s*)?\)/y;
const DIRECTIVE = /(?:include|load)\b/y;

const SPECIAL_VARIABLES = new Set(
  `ARGC ARGIND ARGV BINMODE CONVFMT ENVIRON ERRNO FIELDWIDTHS FILENAME FNR FPAT FS FUNCTAB IGNORECASE LINT NF NR OFMT OFS
  ORS PREC PROCINFO RLENGTH ROUNDMODE RS RSTART RT SUBSEP SYMTAB TEXTDOMAIN`.split(/\s+/),
);

export function emptyProgram(): Program {
  return {
    sections: { BEGIN: [], BEGINFILE: [], main: [], ENDFILE: [], END: [] },
    functions: new Map(),
    libraries: [],
  };
}

/** Adds the rules and functions of one source to a program. */
export function parseInto(program: Program, source: Source, context: Context): void {
  new ProgramParser(new Lexer(source, context), program).items();
}

function faultOfParameter(owner: Bytes, name: Bytes, earlier: readonly Bytes[]): Bytes | undefined {
  if (name === owner) return "cannot use function name as parameter name";
  if (SPECIAL_VARIABLES.has(name)) return `cannot use special variable \`${name}' as a function parameter`;
  const first = earlier.indexOf(name) + 1;
  return first > 0 ? `parameter #${earlier.length + 1}, \`${name}', duplicates parameter #${first}` : undefined;
}

class ProgramParser {
  readonly #lexer: Lexer;
  readonly #expressions: ExpressionParser;
  readonly #program: Program;
  #section: Section | "function" = "main";
  readonly #enclosing: ("loop" | "switch")[] = [];

  constructor(lexer: Lexer, program: Program) {
    this.#lexer = lexer;
    this.#expressions = new ExpressionParser(lexer);
    this.#program = program;
  }

  items(): void {
    const lexer = this.#lexer;
    while (!lexer.is("end")) {
      if (lexer.accept("\n", ";")) continue;
      if (lexer.accept("function", "func")) this.#function();
      else if (lexer.is("BEGIN", "END", "BEGINFILE", "ENDFILE")) this.#specialRule(lexer.advance() as Section);
      else if (lexer.is("@") && lexer.precedes(DIRECTIVE)) this.#directive();
      else this.#program.sections.main.push(this.#rule());
    }
  }

  #directive(): void {
    this.#lexer.advance();
    this.#lexer.advance();
    this.#program.libraries.push(this.#lexer.expect("string"));
  }

  #function(): void {
    const lexer = this.#lexer;
    if (lexer.is("builtin")) lexer.fail(`\`${lexer.text}' is a built-in function, it cannot be redefined`);
    const name = lexer.expect("name", "call");
    if (this.#program.functions.has(name) || SPECIAL_VARIABLES.has(name))
      lexer.reject(`error: function name \`${name}' previously defined`);
    lexer.expect("(");
    const parameters: Bytes[] = [];
    while (!lexer.accept(")")) {
      if (parameters.length > 0) lexer.expect(",");
      lexer.skipNewlines();
      const parameter = lexer.expect("name");
      const fault = faultOfParameter(name, parameter, parameters);
      if (fault) lexer.reject(`error: function \`${name}': ${fault}`);
      parameters.push(parameter);
    }
    lexer.skipNewlines();
    this.#section = "function";
    this.#program.functions.set(name, { parameters, body: this.#block() });
  }

  #specialRule(section: Section): void {
    if (this.#lexer.is("\n", ";", "end")) this.#lexer.reject(`${section} blocks must have an action part`);
    this.#section = section;
    this.#program.sections[section].push(this.#block());
  }

  #rule(): Statement {
    const lexer = this.#lexer;
    const { where } = lexer;
    this.#section = "main";
    if (lexer.is("{")) return this.#block();
    const test = this.#expressions.expression();
    let to: Expression | undefined;
    if (lexer.accept(",")) {
      lexer.skipNewlines();
      to = this.#expressions.expression();
    }
    if (!lexer.is("{", "\n", ";", "end")) lexer.unexpected();
    const body: Statement = lexer.is("{") ? this.#block() : { type: "print", args: [], to: undefined, where };
    return to ? { type: "range", from: test, to, body, where } : { type: "if", test, yes: body, no: undefined, where };
  }

  #block(): Statement {
    const { where } = this.#lexer;
    this.#lexer.expect("{");
    const body = this.#statements();
    this.#lexer.expect("}");
    return { type: "block", body, where };
  }

  #statements(): Statement[] {
    const body: Statement[] = [];
    while (!this.#lexer.is("}", "case", "default")) if (!this.#lexer.accept("\n", ";")) body.push(this.#statement());
    return body;
  }

  #statement(): Statement {
    const lexer = this.#lexer;
    lexer.skipNewlines();
    const { where } = lexer;
    if (lexer.is("{")) return this.#block();
    if (lexer.accept(";")) return { type: "block", body: [], where };
    if (lexer.accept("if")) return { where, ...this.#if() };
    if (lexer.accept("while")) return { type: "loop", test: this.#condition(), body: this.#loopBody(), where };
    if (lexer.accept("for")) return { where, ...this.#for() };
    if (lexer.accept("switch")) return { where, ...this.#switch() };
    const action = lexer.accept("do") ? this.#do() : (this.#jump() ?? this.#simple());
    if (!lexer.is("}")) lexer.expect(";", "\n");
    return { where, ...action };
  }

  #condition(): Expression {
    this.#lexer.expect("(");
    const test = this.#expressions.expression();
    this.#lexer.expect(")");
    return test;
  }

  #loopBody(): Statement {
    this.#enclosing.push("loop");
    const body = this.#statement();
    this.#enclosing.pop();
    return body;
  }

  #if(): Action {
    const test = this.#condition();
    const yes = this.#statement();
    this.#lexer.skipNewlines();
    return { type: "if", test, yes, no: this.#lexer.accept("else") ? this.#statement() : undefined };
  }

  #do(): Action {
    const body = this.#loopBody();
    while (this.#lexer.accept("\n", ";"));
    this.#lexer.expect("while");
    return { type: "loop", body, test: this.#condition(), bodyFirst: true };
  }

  #for(): Action {
    const lexer = this.#lexer;
    const { where } = lexer;
    const overArray = lexer.precedes(FOR_IN);
    lexer.expect("(");
    if (overArray) {
      const name = lexer.expect("name");
      lexer.expect("in");
      const array = this.#expressions.reference();
      lexer.expect(")");
      return { type: "for-in", variable: { type: "variable", name }, array, body: this.#loopBody() };
    }
    const clause = <T>(closer: string, parse: () => T): T | undefined => {
      const parsed = lexer.is(closer) ? undefined : parse();
      lexer.expect(closer);
      lexer.skipNewlines();
      return parsed;
    };
    const first = clause(";", () => ({ where, ...this.#simple() }));
    const test = clause(";", () => this.#expressions.expression());
    const step = clause(")", () => ({ where, ...this.#simple() }));
    const loop: Statement = { type: "loop", test, step, body: this.#loopBody(), where };
    return first ? { type: "block", body: [first, loop] } : loop;
  }

  #switch(): Action {
    const lexer = this.#lexer;
    const subject = this.#condition();
    lexer.skipNewlines();
    lexer.expect("{");
    lexer.skipNewlines();
    this.#enclosing.push("switch");
    const cases: Case[] = [];
    while (!lexer.accept("}")) {
      const label = lexer.expect("case", "default") === "case" ? this.#expressions.expression() : undefined;
      lexer.expect(":");
      cases.push({ label, body: this.#statements() });
    }
    this.#enclosing.pop();
    return { type: "switch", subject, cases };
  }

  #jump(): Action | undefined {
    const lexer = this.#lexer;
    const section = this.#section;
    if (lexer.is("return") && section !== "function") lexer.fail("`return' used outside function context");
    if (lexer.is("exit", "return")) {
      const type = lexer.advance() as "exit" | "return";
      return { type, value: lexer.is(";", "\n", "}") ? undefined : this.#expressions.expression() };
    }
    if (!lexer.is("break", "continue", "next", "nextfile")) return undefined;
    const jump = lexer.kind as Jump;
    if (jump === "break") {
      if (this.#enclosing.length === 0) lexer.reject("error: `break' is not allowed outside a loop or switch");
    } else if (jump === "continue") {
      if (!this.#enclosing.includes("loop")) lexer.reject("error: `continue' is not allowed outside a loop");
    } else if (section !== "main" && section !== "function" && (jump === "next" || section !== "BEGINFILE")) {
      lexer.reject(`error: \`${jump}' used in ${section} action`);
    }
    lexer.advance();
    return { type: "jump", jump };
  }

  #simple(): Action {
    const lexer = this.#lexer;
    if (lexer.is("print", "printf"))
      return { type: lexer.advance() as "print" | "printf", ...this.#expressions.printed() };
    if (!lexer.accept("delete")) return { type: "expression", expression: this.#expressions.expression() };
    const enclosed = lexer.accept("(");
    const target = this.#expressions.reference();
    if (enclosed) lexer.expect(")");
    return { type: "delete", target };
  }
}
