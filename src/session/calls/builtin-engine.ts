import type { Bytes } from "../../base/bytes.ts";
import { ensure, lazy, type Maybe } from "../../base/maybe.ts";
import type { DirectoryHandle } from "../../kernel/host-processes.ts";
import type { Process } from "../../kernel/process.ts";
import { SHARED_SHELL_PID } from "../../kernel/process-table.ts";
import type { Environment } from "../../kernel/system.ts";
import { createShellState, EXPORTED, runScript, type ShellState } from "../../shell/index.ts";
import type { Interpreter, SavedInterpreter } from "./shells.ts";

const saving = lazy(() => import("../../shell/saving.ts"));

/** Makes the shells of a session. Each is a copy of one that never runs, which is cheaper than setting it up anew. */
export function builtinEngine(setup: Parameters<typeof createShellState>[0], shared: boolean): () => Interpreter {
  const pristine = createShellState(setup);
  // Builds the cached environment once, so that every call which exports nothing new shares it.
  pristine.variables.exported();
  if (shared && setup.system.processes.host) pristine.pid = SHARED_SHELL_PID;
  return () => {
    const state = pristine.copy();
    state.startedMs = Date.now();
    return new BuiltinInterpreter(state, pristine, undefined);
  };
}

class BuiltinInterpreter implements Interpreter {
  readonly #state: ShellState;
  readonly #pristine: ShellState;
  /** Where the last call ended, held open so that the next one notices a rename or a removal. */
  #directory: DirectoryHandle | undefined;

  constructor(state: ShellState, pristine: ShellState, directory: DirectoryHandle | undefined) {
    this.#state = state;
    this.#pristine = pristine;
    this.#directory = directory;
  }

  get cwd(): Bytes {
    return this.#directory?.hasMoved ? this.#directory.path : this.#state.cwd;
  }

  setCwd(path: Bytes): void {
    this.#hold(undefined);
    this.#state.setCwd(path);
  }

  run(process: Process, script: Bytes, file?: Bytes, env?: Environment): Maybe<number> {
    if (!env) return this.#run(process, script, file);
    const { variables } = this.#state;
    variables.enterScope();
    const run = (): Maybe<number> => {
      for (const [name, value] of env) {
        const variable = variables.declare(name, variables.depth);
        variables.store(variable, value);
        variables.setAttributes(variable, EXPORTED);
      }
      return this.#run(process, script, file);
    };
    return ensure(run, () => variables.leaveScope());
  }

  #run(process: Process, script: Bytes, file: Bytes | undefined): Maybe<number> {
    const state = this.#state;
    // An EXIT trap belongs to the call that set it. One is left only if that call was stopped.
    if (state.traps.size > 0) state.traps.delete("EXIT");
    if (state.pid !== SHARED_SHELL_PID) return runScript(state, process, script, file);
    process.system.processes.sharedShell = process.pid;
    if (this.#directory?.hasMoved) this.setCwd(this.cwd);
    return ensure(
      () => runScript(state, process, script, file),
      () => this.#hold(process.directory),
    );
  }

  copy(): Interpreter {
    return new BuiltinInterpreter(this.#state.copy(), this.#pristine, this.#directory?.retain());
  }

  async save(): Promise<SavedInterpreter> {
    // This shell may be disposed of while the module loads.
    const state = this.#state.copy();
    try {
      return (await saving()).saveShell(state, this.#pristine);
    } finally {
      state.dispose();
    }
  }

  async restore(saved: SavedInterpreter): Promise<void> {
    if ("script" in saved) throw new Error("the saved shell is of another engine");
    await (await saving()).restoreShell(this.#state, saved);
  }

  dispose(): void {
    this.#hold(undefined);
    this.#state.dispose();
  }

  #hold(directory: DirectoryHandle | undefined): void {
    this.#directory?.release();
    this.#directory = directory?.retain();
  }
}
