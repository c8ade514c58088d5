import { type Bytes, beforeNul } from "../../base/bytes.ts";
import { andThen, type Maybe, repeat } from "../../base/maybe.ts";
import { printf as formatPieces, type PrintfHost, printfAtOnce } from "../../format/printf.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName } from "../../syntax/index.ts";
import { notIdentifier } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assign, assignTarget } from "../expansion/assign.ts";
import { resolveReference, type Target } from "../expansion/lookup.ts";
import { parseFlags, USAGE_STATUS, UsageFailure } from "./builtin.ts";

export function printf(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { name, operands } = readArguments(args);
  const target = name === undefined ? undefined : resolveReference(shell, name);
  if (name !== undefined && !target) throw new Failure(notIdentifier(name), USAGE_STATUS);
  if (operands.length === 0) throw new UsageFailure();
  const text = printfAtOnce(operands[0], operands.slice(1), new ShellHost(shell));
  if (text !== undefined)
    return target ? andThen(assignTarget(shell, target, beforeNul(text)), () => 0) : shell.print(text);
  return target ? formatInto(shell, operands, target) : format(shell, operands, (piece) => shell.print(piece));
}

/** `-v name format` is common enough in loops to be read directly. */
function readArguments(args: readonly Bytes[]): { name: Bytes | undefined; operands: readonly Bytes[] } {
  if (args[0] === "-v" && args.length > 2 && args[2][0] !== "-") return { name: args[1], operands: args.slice(2) };
  const { flags, operands } = parseFlags(args, "v:");
  return { name: flags.get("v"), operands };
}

function formatInto(shell: Shell, operands: readonly Bytes[], target: Target): Maybe<number> {
  let value = "";
  const collect = (text: Bytes): Maybe<void> => {
    value += text;
    shell.state.system.memory.require(value.length);
    return shell.process.tick(1 + (text.length >> 8));
  };
  return andThen(format(shell, operands, collect), (status) =>
    andThen(assignTarget(shell, target, beforeNul(value)), () => status),
  );
}

function format(shell: Shell, operands: readonly Bytes[], emit: (text: Bytes) => Maybe<unknown>): Maybe<number> {
  const { process } = shell;
  const pieces = formatPieces(operands[0], operands.slice(1), new ShellHost(shell));
  let status = 0;
  const step = (): Maybe<boolean> => {
    const piece = pieces.next();
    if (piece.done) {
      status = piece.value;
      return false;
    }
    const { output, warning } = piece.value;
    return andThen(output === "" ? process.tick(16) : emit(output), () => {
      if (warning === undefined) return true;
      shell.warn(`printf: ${warning}`);
      return andThen(shell.pace(), () => true);
    });
  };
  return andThen(repeat(step), () => status);
}

class ShellHost implements PrintfHost {
  readonly #shell: Shell;

  constructor(shell: Shell) {
    this.#shell = shell;
  }

  get utf8(): boolean {
    return this.#shell.state.utf8;
  }

  get startedAtMs(): number {
    return this.#shell.state.startedMs;
  }

  require(size: number): void {
    this.#shell.state.system.memory.require(size);
  }

  timeZone(): Bytes | undefined {
    return this.#shell.state.variables.exported().get("TZ");
  }

  assign(name: Bytes, count: Bytes): void {
    if (isName(name)) void assign(this.#shell, name, count);
  }
}
