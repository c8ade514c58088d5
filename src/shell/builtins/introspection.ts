import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob } from "../../pattern/glob.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import type { Shell } from "../evaluation/shell.ts";
import { BASH_VERSION, framesOf } from "../state/standard-variables.ts";
import { eachInTurn, forEachOperand, parseFlags, printLines, synopsisOf, UsageFailure } from "./builtin.ts";
import { findBuiltin, SPECIAL_BUILTINS } from "./lookup.ts";
import { helpTopics, SYNTAX_SYNOPSES } from "./synopses.ts";

export function caller(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  if (!shell.state.frame) return 1;
  const [text] = parseFlags(args, "").operands;
  const level = parseDecimal(text ?? "0");
  if (level === undefined) throw new UsageFailure(`${text}: invalid number`);
  const frame = framesOf(shell.state)[Number(level)];
  if (frame && text === undefined) return printLines(shell, [`${frame.callLine} ${frame.caller?.source ?? "NULL"}`]);
  return frame?.caller ? printLines(shell, [`${frame.callLine} ${frame.caller.name} ${frame.caller.source}`]) : 1;
}

export function enable(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  const { state } = shell;
  const { flags, operands } = parseFlags(args, "adf:nps");
  if (flags.has("f") || flags.has("d")) throw new Failure("dynamic loading not available");
  if (operands.length === 0 || flags.has("p")) {
    const lines = [...state.builtins.keys()].flatMap((name) => {
      const isOn = findBuiltin(state, name) !== undefined;
      const isWanted = (flags.has("a") || isOn !== flags.has("n")) && (!flags.has("s") || SPECIAL_BUILTINS.has(name));
      return isWanted ? [`enable ${isOn ? "" : "-n "}${name}`] : [];
    });
    return printLines(shell, lines);
  }
  return forEachOperand(shell, builtin, operands, (name) => {
    if (!state.builtins.has(name)) throw new Failure(`${name}: not a shell builtin`);
    const others = [...(state.disabledBuiltins ?? [])].filter((other) => other !== name);
    state.disabledBuiltins = new Set(flags.has("n") ? [...others, name] : others);
  });
}

/** Prints synopses alone. */
export async function help(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { operands } = parseFlags(args, "dms");
  const names = helpTopics();
  const synopsis = (name: Bytes): Bytes => SYNTAX_SYNOPSES.get(name) ?? synopsisOf(name);
  if (operands.length === 0)
    return printLines(shell, [`GNU bash, version ${BASH_VERSION}, as implemented by Nacre`, ...names.map(synopsis)]);
  const topics: Bytes[] = [];
  await eachInTurn(shell, operands, (pattern) => {
    const glob = compileGlob(`${pattern}*`);
    topics.push(...(names.includes(pattern) ? [pattern] : names.filter((name) => glob.matches(name))));
  });
  if (topics.length === 0) throw new Failure(`no help topics match \`${operands.at(-1)}'.`);
  return printLines(
    shell,
    topics.map((name) => `${name}: ${synopsis(name)}`),
  );
}

/** For the builtins of history, line editing and job control, which serve a person at a terminal. */
export function interactiveOnly(_shell: Shell, args: readonly Bytes[], name: Bytes): number {
  if (name === "suspend") throw new Failure("cannot suspend: no job control");
  if (name === "logout") throw new Failure("not login shell: use `exit'");
  if (name === "compopt") throw new Failure("not currently executing completion function");
  // Scripts register completions and clear the history in passing. With no terminal, doing nothing is all it takes.
  if (name === "complete" && args.some((word) => word !== "-p" && args[0] !== "-p")) return 0;
  if (name !== "bind" && args.every((word) => /^(-[cp]|-?\d+|-l)$/.test(word))) return 0;
  throw new Failure("not available: the shell is not interactive");
}
