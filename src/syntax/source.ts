import type { Bytes } from "../base/bytes.ts";
import { completeNow, type Steps } from "../base/steps.ts";
import type { Command, List, Pipeline, Redirect } from "./ast.ts";
import { printTest, printWords } from "./printer.ts";

/**
 * Text that parses to the same tree. `declare -f` must lay a function out as bash does, and that cannot always be read
 * back: it misplaces some here-documents, and drops the parenthesis of the pattern `(esac)`.
 */
export function sourceOf(command: Command): Bytes {
  const writer = new SourceWriter();
  completeNow(writer.command(command));
  writer.line("");
  return writer.text;
}

/** It ends the line after every command, so each here-document follows its own command at once. */
class SourceWriter {
  text: Bytes = "";
  #heredocs: Bytes = "";

  line(end: Bytes): void {
    this.text += `${end}\n${this.#heredocs}`;
    this.#heredocs = "";
  }

  *command(command: Command): Steps<void> {
    // After a redirection, a reserved word is the name of a command.
    if (command.type === "simple") this.#redirects(command.redirects);
    yield this.#bareCommand(command);
    if (command.type !== "simple") this.#redirects(command.redirects);
  }

  #redirects(redirects: readonly Redirect[]): void {
    for (const { operator, fd, variable, target, heredoc } of redirects) {
      this.text += ` ${variable === undefined ? (fd ?? "") : `{${variable}}`}${operator} ${target.text} `;
      if (heredoc) this.#heredocs += `${heredoc.body.text}${heredoc.delimiter}\n`;
    }
  }

  *#list(opener: Bytes, list: List, closer = ""): Steps<void> {
    this.line(opener);
    for (const { first, rest, separator } of list) {
      yield* this.#pipeline(first);
      for (const { operator, pipeline } of rest) {
        this.line(` ${operator}`);
        yield* this.#pipeline(pipeline);
      }
      this.line(separator === "&" ? " &" : "");
    }
    this.text += closer;
  }

  *#pipeline({ commands, negated, timed }: Pipeline): Steps<void> {
    if (timed) this.text += timed === "posix" ? "time -p " : "time ";
    if (negated) this.text += "! ";
    for (const [index, command] of commands.entries()) {
      if (index > 0) this.line(" |");
      yield* this.command(command);
    }
  }

  *#bareCommand(command: Command): Steps<void> {
    switch (command.type) {
      case "simple":
        this.text += printWords([...command.assignments, ...command.words]);
        return;
      case "group":
        return yield* this.#list("{", command.body, "}");
      case "subshell":
        return yield* this.#list("(", command.body, ")");
      case "if":
        for (const [index, { condition, body }] of command.branches.entries()) {
          yield* this.#list(index === 0 ? "if" : "elif", condition);
          yield* this.#list("then", body);
        }
        if (command.otherwise) yield* this.#list("else", command.otherwise);
        this.text += "fi";
        return;
      case "while":
      case "until":
        yield* this.#list(command.type, command.condition);
        return yield* this.#list("do", command.body, "done");
      case "for":
      case "select":
        this.line(`${command.type} ${command.name} in ${printWords(command.words)}`);
        return yield* this.#list("do", command.body, "done");
      case "arithmetic-for":
        this.line(`for ((${printWords([command.init, command.test, command.step], ";")}))`);
        return yield* this.#list("do", command.body, "done");
      case "case":
        this.line(`case ${command.subject.text} in`);
        for (const { patterns, body, terminator } of command.clauses)
          yield* this.#list(`(${printWords(patterns, " | ")})`, body, `${terminator}\n`);
        this.text += "esac";
        return;
      case "arithmetic":
        this.text += `((${command.expression.text}))`;
        return;
      case "conditional":
        this.text += `[[ ${printTest(command.test)} ]]`;
        return;
      case "function":
        this.line(`function ${command.name} ()`);
        return yield* this.command(command.body);
      case "coproc":
        this.text += command.body.type === "simple" ? "coproc " : `coproc ${command.name} `;
        return yield* this.command(command.body);
    }
  }
}
