import type { Bytes } from "../kernel/bytes.ts";
import type { Maybe } from "../kernel/maybe.ts";
import type { Process } from "../kernel/process.ts";
import { runScript, type ShellState } from "../shell/index.ts";
import type { Shell } from "./shells.ts";

export class BuiltinShell implements Shell {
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

  run(process: Process, script: Bytes): Maybe<number> {
    return runScript(this.#state, process, script);
  }

  copy(): Shell {
    return new BuiltinShell(this.#state.copy());
  }

  dispose(): void {
    this.#state.dispose();
  }
}
