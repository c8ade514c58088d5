import type { Bytes } from "../../base/bytes.ts";
import { ensure, type Maybe } from "../../base/maybe.ts";
import type { DirectoryHandle } from "../../kernel/host-processes.ts";
import type { Process } from "../../kernel/process.ts";
import { SHARED_SHELL_PID } from "../../kernel/process-table.ts";
import { createShellState, runScript, type ShellState } from "../../shell/index.ts";
import type { Interpreter } from "./shells.ts";

/** Makes the shells of a session. Each is a copy of one that never runs, which is cheaper than setting it up anew. */
export function builtinEngine(setup: Parameters<typeof createShellState>[0], shared: boolean): () => Interpreter {
  const pristine = createShellState(setup);
  // Worked out here, the environment is shared by every call that leaves it alone.
  pristine.variables.exported();
  if (shared && setup.system.processes.host) pristine.pid = SHARED_SHELL_PID;
  return () => {
    const state = pristine.copy();
    state.startedMs = Date.now();
    return new BuiltinInterpreter(state, undefined);
  };
}

class BuiltinInterpreter implements Interpreter {
  readonly #state: ShellState;
  /** Where the last call ended, held open so that the next one notices a rename or a removal. */
  #directory: DirectoryHandle | undefined;

  constructor(state: ShellState, directory: DirectoryHandle | undefined) {
    this.#state = state;
    this.#directory = directory;
  }

  get cwd(): Bytes {
    return this.#directory?.hasMoved ? this.#directory.path : this.#state.cwd;
  }

  setCwd(path: Bytes): void {
    this.#hold(undefined);
    this.#state.setCwd(path);
  }

  run(process: Process, script: Bytes, file?: Bytes): Maybe<number> {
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
    return new BuiltinInterpreter(this.#state.copy(), this.#directory?.retain());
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
