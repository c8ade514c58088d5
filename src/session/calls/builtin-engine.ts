import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { createShellState, runScript, type ShellState } from "../../shell/index.ts";
import type { Shell } from "./shells.ts";

/** Makes the shells of a session. Each is a copy of one that never runs, which is cheaper than setting it up anew. */
export function builtinEngine(setup: Parameters<typeof createShellState>[0]): () => Shell {
  const pristine = createShellState(setup);
  // Worked out here, the environment is shared by every call that leaves it alone.
  pristine.variables.exported();
  return () => {
    const state = pristine.copy();
    state.startedMs = Date.now();
    return new BuiltinShell(state);
  };
}

class BuiltinShell implements Shell {
  readonly #state: ShellState;

  constructor(state: ShellState) {
    this.#state = state;
  }

  get cwd(): Bytes {
    return this.#state.cwd;
  }

  setCwd(path: Bytes): void {
    this.#state.setCwd(path);
  }

  run(process: Process, script: Bytes, file?: Bytes): Maybe<number> {
    // An EXIT trap belongs to the call that set it. One is left only if that call was stopped.
    if (this.#state.traps.size > 0) this.#state.traps.delete("EXIT");
    return runScript(this.#state, process, script, file);
  }

  copy(): Shell {
    return new BuiltinShell(this.#state.copy());
  }

  dispose(): void {
    this.#state.dispose();
  }
}
