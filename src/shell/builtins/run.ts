import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import { Failure } from "../../kernel/unwind.ts";
import { evaluate } from "../arithmetic/evaluate.ts";
import { Exit } from "../errors.ts";
import { NO_BINDINGS } from "../evaluation/assignments.ts";
import { reportArithmetic } from "../evaluation/computation.ts";
import { hideTraps, runInFrame } from "../evaluation/functions.ts";
import { consultGuard, runBuiltin } from "../evaluation/invoke.ts";
import { CANNOT_EXECUTE_STATUS, findFileOnPath, locate, NOT_FOUND_STATUS, runProgram } from "../evaluation/program.ts";
import { interpret, type Origin, readScript } from "../evaluation/script.ts";
import type { Shell } from "../evaluation/shell.ts";
import { Positionals } from "../state/positionals.ts";
import { eachInTurn, lastOf, parseFlags, UsageFailure } from "./builtin.ts";
import { findBuiltin } from "./lookup.ts";
import { describeCommands } from "./type.ts";

// The builtins that run other code.

const STANDARD_PATH = "/bin:/usr/bin";

function interpretNested(shell: Shell, text: Bytes, origin: Origin): Maybe<number> {
  const { command } = shell.state;
  shell.traceLevel++;
  return shell.protect(
    () => interpret(shell, text, origin),
    () => {
      shell.traceLevel--;
      shell.state.command = command;
    },
  );
}

/** `eval` */
export function evaluateArguments(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { operands } = parseFlags(args, "");
  const text = operands.length === 1 ? operands[0] : operands.join(" ");
  return shell.descend(() => interpretNested(shell, text, { label: "eval", line: shell.state.line }));
}

/** `let` */
export function calculate(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const expressions = args[0] === "--" ? args.slice(1) : args;
  if (expressions.length === 0) throw new Failure("expression expected");
  let status = 0;
  const evaluateOne = (text: Bytes): Maybe<void> =>
    andThen(evaluate(shell, text), (value) => {
      status = value === 0 ? 1 : 0;
    });
  return attempt(
    () => andThen(eachInTurn(shell, expressions, evaluateOne), () => status),
    (error) => reportArithmetic(shell, "let", error),
  );
}

export async function source(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { state } = shell;
  const [name, ...given] = parseFlags(args, "").operands;
  if (name === undefined) throw new UsageFailure("filename argument required");
  const path = (state.options.sourcepath && !name.includes("/") && (await findFileOnPath(shell, name))) || name;
  const text = await readScript(shell.process, path, true).catch((caught: unknown) => {
    const { code, message } = systemError(caught);
    if (code === "EISDIR") throw new Failure(`${name}: is a directory`);
    if (code === "ENOEXEC") throw new Failure(`${name}: ${message}`, CANNOT_EXECUTE_STATUS);
    shell.warn(`${name}: ${message}`);
    throw new Failure("");
  });
  const { params } = state;
  const own = given.length > 0 ? Positionals.of(state.system.memory, [...given]) : undefined;
  if (own) state.params = own;
  state.paramsWereSet = false;
  const frame = {
    caller: state.frame,
    name: "source",
    source: path,
    callLine: state.line,
    args: given.length > 0 ? given : [name],
  };
  const restoreTraps = hideTraps(shell, ["DEBUG"]);
  return runInFrame(shell, frame, true, {
    run: () =>
      andThen(interpretNested(shell, text, {}), (status) => {
        // The RETURN trap sees the line of the `source` command.
        state.line = frame.callLine;
        return status;
      }),
    leave() {
      // At the top level, what the file sets with `set` outlasts it.
      if (own && state.paramsWereSet && state.functionLevel === 0) params.release();
      else if (own) state.takeParams(params);
      restoreTraps();
    },
  });
}

export function builtin(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const argv = parseFlags(args, "").operands;
  if (argv.length === 0) return 0;
  const found = findBuiltin(shell.state, argv[0]);
  if (!found) throw new Failure(`${argv[0]}: not a shell builtin`);
  return andThen(consultGuard(shell, argv, NO_BINDINGS), () => shell.descend(() => runBuiltin(shell, found, argv)));
}

export function command(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { flags, operands: argv } = parseFlags(args, "pvV");
  if (argv.length === 0) return 0;
  const path = flags.has("p") ? { searchPath: STANDARD_PATH } : {};
  const style = lastOf(flags, "vV");
  if (style) return describeCommands(shell, argv, style === "V", path.searchPath);
  const found = findBuiltin(shell.state, argv[0]);
  return andThen(consultGuard(shell, argv, NO_BINDINGS), () =>
    found ? shell.descend(() => runBuiltin(shell, found, argv)) : runProgram(shell, argv, path),
  );
}

/** Its redirections are kept by whoever runs it. The shell stays, unseen, to pass on signals and the status. */
export async function exec(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { state } = shell;
  const { flags, operands } = parseFlags(args, "a:cl");
  const [program, ...rest] = operands;
  if (program === undefined) return 0;
  await consultGuard(shell, operands, NO_BINDINGS);
  const survives = (state.options.execfail || state.isInteractive) && !shell.isSubshell;
  const isMissing = (await locate(shell, program)).length === 0;
  if (isMissing && !program.includes("/")) {
    shell.warn(`exec: ${program}: not found`);
    if (survives) return NOT_FOUND_STATUS;
    throw new Exit(NOT_FOUND_STATUS);
  }
  if (!isMissing) state.traps.clear();
  const name = (flags.has("l") ? "-" : "") + (flags.get("a") ?? program);
  const status = await runProgram(shell, [name, ...rest], {
    program,
    isFinal: true,
    ...(flags.has("c") && { env: new Map() }),
  });
  if (isMissing && survives) return status;
  throw new Exit(status);
}
