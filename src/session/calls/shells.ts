import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Environment } from "../../kernel/system.ts";
import type { SavedShell } from "../../shell/saving.ts";

/** The host's bash keeps its state as a script. */
export type SavedInterpreter = SavedShell | { readonly cwd: Bytes; readonly script: Bytes | undefined };

/** An engine's shell between calls: its variables, functions, options and directory. */
export interface Interpreter {
  /** As `pwd` would print it. */
  readonly cwd: Bytes;
  setCwd(path: Bytes): void;
  /** The body of a run's first process, whose cwd is set. It is called once on any one shell. `env` is exported meanwhile. */
  run(process: Process, script: Bytes, file?: Bytes, env?: Environment): Maybe<number>;
  copy(): Interpreter;
  save(): Promise<SavedInterpreter>;
  /** Takes on what a shell of the same engine saved. It is called on a fresh shell. */
  restore(saved: SavedInterpreter): Promise<void>;
  dispose(): void;
}

/** A place in the queue of a shared shell. */
export interface Turn {
  readonly ready: Promise<void> | undefined;
  leave(): void;
}

/** Hands each call a shell of its own. A shared session keeps the last call's, and has calls take turns. */
export class Shells {
  readonly #create: () => Interpreter;
  #kept: Interpreter | undefined;
  #lastTurn: Promise<void> | undefined;

  constructor(create: () => Interpreter) {
    this.#create = create;
  }

  /** Where the next call starts, if an earlier one decided that. */
  get cwd(): Bytes | undefined {
    return this.#kept?.cwd;
  }

  get kept(): Interpreter | undefined {
    return this.#kept;
  }

  async revive(saved: SavedInterpreter): Promise<Interpreter> {
    const shell = this.#create();
    try {
      await shell.restore(saved);
      return shell;
    } catch (error) {
      shell.dispose();
      throw error;
    }
  }

  take(): Interpreter {
    return this.#kept?.copy() ?? this.#create();
  }

  keep(shell: Interpreter | undefined): void {
    this.#kept?.dispose();
    this.#kept = shell;
  }

  queue(): Turn {
    const ready = this.#lastTurn;
    let pass = (): void => {};
    const turn = new Promise<void>((resolve) => {
      pass = resolve;
    });
    this.#lastTurn = turn;
    // A call that gives up while it waits must not let the one behind it jump the queue.
    const leave = (): void => void (ready ? ready.then(pass) : pass());
    return { ready, leave };
  }
}
