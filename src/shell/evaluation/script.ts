import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe, repeat } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { List } from "../../syntax/ast.ts";
import { type ParseError, type ParseOptions, Parser, parseError } from "../../syntax/index.ts";
import { Abort, ArithmeticError, BindingError, Exit, FatalError, ShellError } from "../errors.ts";
import { recall, remember } from "./eval-cache.ts";
import { compileFileRead } from "./file-read.ts";
import { finalCommandOf } from "./life.ts";
import { compileList } from "./list.ts";
import type { Runner, Shell } from "./shell.ts";

const SYNTAX_STATUS = 2;
const MOST_NULS_SOURCED = 256;

export interface Origin {
  /** What a syntax error is said to be in, after the file: `-c`, `eval`, `trap`. */
  readonly label?: Bytes;
  readonly line?: number;
  /** Whether the shell ends with this text. */
  readonly isWholeScript?: boolean;
  /** More of that script is still to be read. */
  readonly goesOn?: boolean;
  /** Whether a lone `< file` prints the file, as it does between backquotes. */
  readonly readsFile?: boolean;
}

/** Parses and runs one complete command at a time, so that each sees the aliases and options of the one before. */
export function interpret(shell: Shell, source: Bytes, origin: Origin): Maybe<number> {
  const known = origin.label === "eval" ? recall(shell, source, origin.line) : undefined;
  return known ? runComplete(shell, known, origin) : parseAndRun(shell, source, origin);
}

function parseAndRun(shell: Shell, source: Bytes, origin: Origin): Maybe<number> {
  const { state, process } = shell;
  const parser = parserFor(shell, source, origin.line);
  let status = 0;
  let echoed = 0;

  const run = (list: List | undefined): Maybe<boolean> => {
    if (state.options.verbose && parser.offset > echoed)
      shell.printError(source.slice(echoed, parser.offset).replace(/\n?$/, "\n"));
    const isFirst = echoed === 0;
    echoed = parser.offset;
    if (!list) return false;
    if (state.options.noexec || list.length === 0) return andThen(process.tick(), () => true);
    const isLast = parser.offset >= source.length;
    if (origin.isWholeScript && !origin.goesOn && isLast) shell.finalCommand = finalCommandOf(list);
    const body = (origin.readsFile && isLast && compileFileRead(list)) || compileList(list);
    if (origin.label === "eval" && isFirst && isLast) remember(shell, source, origin.line, body);
    return andThen(runComplete(shell, body, origin), (code) => {
      status = code;
      return !shell.jump && !isLast;
    });
  };
  const refuse = (caught: unknown): List | undefined => {
    const error = parseError(caught);
    reportSyntaxError(shell, error, origin.label);
    status = state.status = statusAfterSyntaxError(shell, error, origin);
    if (error.within === "array" && !shell.isSubshell && !state.options.posix) {
      parser.skipLine();
      return [];
    }
    if (state.isInteractive && origin.goesOn) return;
    if (origin.isWholeScript || (state.options.posix && origin.label === "eval")) throw new Exit(status);
  };
  return andThen(
    repeat(() =>
      andThen(
        attempt(() => parser.next(), refuse),
        run,
      ),
    ),
    () => status,
  );
}

function runComplete(shell: Shell, body: Runner, origin: Origin): Maybe<number> {
  return attempt(
    () => body(shell),
    (error) => abandon(shell, error, origin),
  );
}

/** `bash -c script` */
export function interpretArgument(shell: Shell, script: Bytes): Maybe<number> {
  shell.state.argumentScript = script;
  return interpret(shell, script, { label: "-c", isWholeScript: true });
}

/** Reads a file of commands, less any NULs. It stops reading once the file is too big to run. */
export async function readScript(process: Process, path: Bytes, isSourced = false): Promise<Bytes> {
  const input = await process.openInput(path);
  try {
    let text = "";
    for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
      text += chunk;
      if (text.length > process.budget.limits.maxScriptSize) process.budget.exceed("maxScriptSize");
    }
    const script = text.replaceAll("\0", "");
    const isBinary = isSourced ? text.length - script.length > MOST_NULS_SOURCED : /^[^\n]{0,79}\0/.test(text);
    if (isBinary) throw new SystemError("ENOEXEC", path, "cannot execute binary file");
    return script;
  } finally {
    input.close();
  }
}

export function parserFor(shell: Shell, source: Bytes, line = 1, warn?: ParseOptions["warn"]): Parser {
  const { state, process } = shell;
  const { limits } = process.budget;
  if (source.length > limits.maxScriptSize) process.budget.exceed("maxScriptSize");
  return new Parser(source, {
    line,
    maxDepth: limits.maxDepth,
    extglob: () => state.options.extglob,
    posix: () => state.options.posix,
    utf8: () => state.utf8,
    aliases: () => (state.options.expand_aliases && state.aliases.size > 0 ? state.aliases : undefined),
    warn: warn ?? ((message, at) => shell.printError(`${shell.sourceName}: line ${at}: ${message}\n`)),
    tick: (work) => process.tick(work) || undefined,
  });
}

function reportSyntaxError(shell: Shell, { lines, line }: ParseError, label: Bytes | undefined): void {
  const place = `${shell.sourceName}: ${label ? `${label}: ` : ""}line ${line}`;
  shell.printError(lines.map((message) => `${place}: ${message}\n`).join(""));
}

function statusAfterSyntaxError({ state }: Shell, { within, incomplete }: ParseError, origin: Origin): number {
  if (within === "substitution" && state.invocation === "c") throw new FatalError("");
  if (within === "conditional" && !incomplete && origin.isWholeScript) return state.status;
  return within === "array" ? 1 : SYNTAX_STATUS;
}

/** After an error in an expansion the shell goes on with the next complete command, unless it has to end. */
function abandon(shell: Shell, error: unknown, origin: Origin): number {
  const { state } = shell;
  if (!(error instanceof ShellError) || shell.isSubshell) throw error;
  if (error instanceof FatalError && !state.isInteractive) throw error;
  if (error instanceof Abort && (state.invocation === "c" || !origin.isWholeScript)) throw error;
  shell.report(error);
  if (state.options.errexit && !(error instanceof ArithmeticError)) throw new Exit(error.status);
  if (state.options.posix && !(error instanceof BindingError)) throw new FatalError("");
  state.status = state.pipeStatus = error.status;
  return error.status;
}
