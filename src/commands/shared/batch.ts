import type { Bytes } from "../../base/bytes.ts";
import { launch, type SpawnOptions } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import { signalNumber } from "../../kernel/signals.ts";
import { Killed } from "../../kernel/unwind.ts";

// Building and running command lines, for find -exec and xargs.

export const COMMAND_LINE_SIZE = 128 * 1024;

/** A command line that takes arguments up to a size, which counts one more byte for each word. */
export class Batch {
  readonly #command: readonly Bytes[];
  readonly #capacity: number;
  #args: Bytes[] = [];
  #used = 0;

  constructor(command: readonly Bytes[], size = COMMAND_LINE_SIZE) {
    this.#command = command;
    this.#capacity = size - sizeOf(command);
  }

  get count(): number {
    return this.#args.length;
  }

  fits(arg: Bytes): boolean {
    return this.#used + arg.length < this.#capacity;
  }

  add(arg: Bytes): void {
    this.#args.push(arg);
    this.#used += arg.length + 1;
  }

  /** Gives the command line, and starts another. */
  take(): Bytes[] {
    const argv = this.#command.concat(this.#args);
    this.#args = [];
    this.#used = 0;
    return argv;
  }
}

export function sizeOf(words: readonly Bytes[]): number {
  return words.reduce((sum, word) => sum + word.length + 1, 0);
}

export interface Outcome {
  readonly status: number;
  /** False if the program could not be run, which has then been reported. */
  readonly started: boolean;
  /** The number of the signal that ended it. */
  readonly signal: number | undefined;
}

/** Starts a command at once. Pass the promise through `process.wait`. `shownAs` names the command in a complaint. */
export async function start(
  process: Process,
  argv: readonly Bytes[],
  shownAs: Bytes,
  options: SpawnOptions,
): Promise<Outcome> {
  let started = true;
  const child = launch(process, argv, {
    ...options,
    complain({ message }) {
      started = false;
      return `${process.name}: ${shownAs}: ${message}`;
    },
  });
  const status = await child.exited;
  return { status, started, signal: child.stopped instanceof Killed ? signalNumber(child.stopped.signal) : undefined };
}
