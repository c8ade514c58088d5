import type { Bytes } from "../base/bytes.ts";
import { singleQuote } from "../base/quoting.ts";
import { completeNow, type Steps } from "../base/steps.ts";
import type { Case, Command, Heredoc, If, List, Pipeline, Redirect, Statement, Test, Word } from "./ast.ts";

// Turns a tree back into text, laid out exactly as bash lays it out for `declare -f`, `jobs` and BASH_COMMAND.

const INDENT = 4;

export function printCommand(command: Command): Bytes {
  return print((printer) => printer.command(command));
}

export function printStatement(statement: Statement): Bytes {
  return printList([statement]);
}

export function printList(list: List): Bytes {
  return print((printer) => printer.list(list));
}

/** As `declare -f` shows it, less the final newline. */
export function printFunction(name: Bytes, body: Command): Bytes {
  return completeNow(printingFunction(name, body));
}

/** The same in steps, for a caller that can pause. */
export function* printingFunction(name: Bytes, body: Command): Steps<Bytes> {
  const printer = new Printer(false);
  yield printer.definition(name, body);
  return printer.text;
}

/** What stands inside `$(…)`, where newlines are kept. */
export function printSubstitution(list: List): Bytes {
  const text = print((printer) => printer.list(list), true);
  return text.startsWith("(") ? ` ${text}` : text;
}

export function printTest(test: Test): Bytes {
  switch (test.type) {
    case "unary":
      return `${test.operator} ${test.operand.text}`;
    case "binary":
      return `${test.left.text} ${test.operator} ${test.right.text}`;
    case "not":
      return test.test.type === "not" ? printTest(test.test.test) : `! ${printTest(test.test)}`;
    case "parenthesized":
      return `( ${printTest(test.test)} )`;
    default:
      return test.tests.map(printTest).join(test.type === "and" ? " && " : " || ");
  }
}

function print(steps: (printer: Printer) => Steps<void>, keepsNewlines = false): Bytes {
  const printer = new Printer(keepsNewlines);
  completeNow(steps(printer));
  return printer.text;
}

export function printWords(words: Pick<Word, "text">[], separator = " "): Bytes {
  return words.map((word) => word.text).join(separator);
}

function printRedirect({ operator, fd, variable, target, heredoc }: Redirect): Bytes {
  const usual = operator.startsWith("<") ? 0 : 1;
  const always = variable === undefined ? String(fd ?? usual) : `{${variable}}`;
  const unusual = always === String(operator === "<>" ? 1 : usual) ? "" : always;
  if (heredoc) {
    const quoted = singleQuote(heredoc.delimiter);
    return `${unusual}${operator}${target.text === heredoc.delimiter ? target.text : quoted}`;
  }
  if (!operator.endsWith("&")) return `${unusual}${operator} ${target.text}`;
  if (target.text === "-") return `${always}>&-`;
  return `${/^\d+$|-$/.test(target.text) ? always : unusual}${operator}${target.text}`;
}

class Printer {
  text: Bytes = "";
  readonly #keepsNewlines: boolean;
  #lastChar = "";
  #indentation = 0;
  #functions = 0;
  /** How many lists and pipelines of several commands are open. In those, here-documents wait for the line's end. */
  #connections = 0;
  #waiting: Heredoc[] = [];
  #afterHeredoc = false;

  constructor(keepsNewlines: boolean) {
    this.#keepsNewlines = keepsNewlines;
  }

  *list(list: List): Steps<void> {
    const connected = list.length > 1 || list[0]?.separator === "&";
    if (connected) this.#connections++;
    for (const [index, statement] of list.entries()) {
      yield* this.#statement(statement);
      const last = index === list.length - 1;
      if (index > 0 && statement.separator !== "&") this.#flushHeredocs();
      if (statement.separator === "&") this.#operator(" &", last ? "" : " ");
      else if (!last) this.#separator(statement.separator === "\n" && this.#keepsNewlines);
    }
    if (connected) this.#connections--;
  }

  *command(command: Command): Steps<void> {
    yield this.#bareCommand(command);
    const bare = command.type === "simple" && command.words.length + command.assignments.length === 0;
    this.#redirects(command.redirects, bare ? "" : " ");
  }

  *definition(name: Bytes, body: Command): Steps<void> {
    this.#write(`${name} () `);
    this.#newline("{ ");
    this.#functions++;
    const pipeline = { commands: [body], negated: false, line: body.line };
    yield* this.#block(body.type === "group" ? body.body : [{ first: pipeline, rest: [], separator: "" }]);
    this.#functions--;
    this.#newline("}");
    this.#afterHeredoc = false;
    if (body.type === "group") this.#redirects(body.redirects, " ");
  }

  #write(text: Bytes): void {
    this.text += text;
    this.#lastChar = text.at(-1) ?? this.#lastChar;
  }

  #newline(text: Bytes): void {
    this.#write(`\n${" ".repeat(this.#indentation)}${text}`);
  }

  #semicolon(): void {
    if (this.#lastChar !== "&" && this.#lastChar !== "\n") this.#write(";");
  }

  #separator(newline: boolean): void {
    const ended = this.#waiting.length > 0 || this.#afterHeredoc;
    // Like bash, this also drops the semicolon after the command that follows a here-document.
    this.#afterHeredoc = this.#flushHeredocs();
    if (!ended) this.#write(newline ? "\n" : ";");
    if (this.#functions > 0) this.#newline("");
    else if (!newline) this.#write(" ");
    else if (ended) this.#newline("");
  }

  #operator(operator: string, after: string): void {
    this.#write(operator);
    if (this.#flushHeredocs()) this.#write(" ");
    this.#write(after);
  }

  #flushHeredocs(): boolean {
    if (this.#waiting.length === 0) return false;
    this.#write(`\n${this.#waiting.map(({ body, delimiter }) => `${body.text}${delimiter}\n`).join("")}`);
    this.#waiting = [];
    this.#afterHeredoc = true;
    return true;
  }

  #redirects(redirects: Redirect[], lead: string): void {
    if (redirects.length === 0) return;
    this.#afterHeredoc = false;
    this.#write(lead + redirects.map(printRedirect).join(" "));
    for (const { heredoc } of redirects) if (heredoc) this.#waiting.push(heredoc);
    if (this.#connections === 0) this.#flushHeredocs();
  }

  *#statement({ first, rest }: Statement): Steps<void> {
    yield 1;
    if (rest.length > 0) this.#connections++;
    yield* this.#pipeline(first);
    for (const [index, { operator, pipeline }] of rest.entries()) {
      if (index > 0) this.#flushHeredocs();
      this.#operator(` ${operator} `, "");
      yield* this.#pipeline(pipeline);
    }
    if (rest.length > 0) this.#endConnection();
  }

  *#pipeline({ commands, negated, timed }: Pipeline): Steps<void> {
    if (timed) this.#write(timed === "posix" ? "time -p " : "time ");
    if (negated) this.#write("! ");
    if (commands.length > 1) this.#connections++;
    for (const [index, command] of commands.entries()) {
      if (index > 0) this.#operator(" |", " ");
      yield* this.command(command);
    }
    if (commands.length > 1) this.#endConnection();
  }

  #endConnection(): void {
    this.#flushHeredocs();
    this.#connections--;
  }

  /** A list on lines of its own, one level further in. */
  *#block(list: List): Steps<void> {
    this.#indentation += INDENT;
    this.#newline("");
    yield* this.list(list);
    this.#flushHeredocs();
    this.#indentation -= INDENT;
  }

  *#terminatedBlock(list: List, closer: string): Steps<void> {
    yield* this.#block(list);
    this.#semicolon();
    this.#newline(closer);
  }

  *#bareCommand(command: Command): Steps<void> {
    switch (command.type) {
      case "simple":
        this.#write(printWords([...command.assignments, ...command.words]));
        break;
      case "group":
        yield* this.#group(command.body);
        break;
      case "subshell":
        this.#write("( ");
        yield* this.list(command.body);
        this.#flushHeredocs();
        this.#write(" )");
        break;
      case "if":
        yield* this.#if(command);
        break;
      case "while":
      case "until":
        this.#write(`${command.type} `);
        yield* this.list(command.condition);
        this.#flushHeredocs();
        this.#semicolon();
        this.#write(" do");
        yield* this.#terminatedBlock(command.body, "done");
        break;
      case "for":
      case "select":
        yield* this.#for(`${command.type} ${command.name} in ${printWords(command.words)};`, command.body);
        break;
      case "arithmetic-for":
        yield* this.#for(`for ((${printWords([command.init, command.test, command.step], "; ")}))`, command.body);
        break;
      case "case":
        yield* this.#case(command);
        break;
      case "arithmetic":
        this.#write(`((${command.expression.text}))`);
        break;
      case "conditional":
        this.#write(`[[ ${printTest(command.test)} ]]`);
        break;
      case "function":
        yield* this.definition(`function ${command.name}`, command.body);
        break;
      case "coproc":
        this.#write(`coproc ${command.name} `);
        yield* this.command(command.body);
        break;
    }
  }

  *#group(body: List): Steps<void> {
    this.#write("{ ");
    if (this.#functions > 0) {
      yield* this.#block(body);
      this.#newline("}");
    } else {
      yield* this.list(body);
      this.#flushHeredocs();
      this.#semicolon();
      this.#write(" }");
    }
    this.#afterHeredoc = false;
  }

  *#for(header: Bytes, body: List): Steps<void> {
    this.#write(header);
    this.#newline("do");
    yield* this.#terminatedBlock(body, "done");
  }

  /** An `elif` comes out as an `if` inside the `else`. */
  *#if({ branches, otherwise }: If): Steps<void> {
    for (const [index, { condition, body }] of branches.entries()) {
      if (index > 0) {
        this.#indentation += INDENT;
        this.#newline("");
      }
      this.#write("if ");
      yield* this.list(condition);
      this.#semicolon();
      this.#write(" then");
      yield* this.#terminatedBlock(body, otherwise || index < branches.length - 1 ? "else" : "fi");
    }
    if (otherwise) yield* this.#terminatedBlock(otherwise, "fi");
    for (let open = branches.length - 1; open > 0; open--) {
      this.#indentation -= INDENT;
      this.#semicolon();
      this.#newline("fi");
    }
  }

  *#case({ subject, clauses }: Case): Steps<void> {
    this.#write(`case ${subject.text} in `);
    this.#indentation += INDENT;
    for (const { patterns, body, terminator } of clauses) {
      this.#newline(`${printWords(patterns, " | ")})`);
      if (body.length > 0) yield* this.#block(body);
      else this.#write("\n");
      this.#newline(terminator);
    }
    this.#indentation -= INDENT;
    this.#newline("esac");
  }
}
