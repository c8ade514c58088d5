import { attempt, each, type Maybe } from "../base/maybe.ts";
import type { OpenFile, Waiter } from "./open-file.ts";
import type { Output } from "./streams.ts";

/** For the last writes of a stopped process, whose own `wait` would reject at once. */
const NO_WAITER: Waiter = { wait: (promise) => promise };

/** What a process has open besides its descriptors, and what it has written that is not stored yet. */
export class OpenedFiles {
  /** The references that the process must release. */
  readonly #owned = new Set<OpenFile>();
  /** Files that gather writes until they are saved. */
  readonly #unsaved = new Set<OpenFile>();
  /** Replaced and never changed, since a flush may be going through it. */
  #outputs: readonly Output[] = [];

  get hasOutputs(): boolean {
    return this.#outputs.length > 0;
  }

  /** Takes over a reference. One to each file is enough. */
  own(file: OpenFile): void {
    if (this.#owned.has(file)) file.release();
    else this.#owned.add(file);
  }

  disown(file: OpenFile): void {
    if (this.#owned.delete(file)) file.release();
  }

  addOutput(output: Output): void {
    this.#outputs = [...this.#outputs, output];
  }

  removeOutput(output: Output): void {
    this.#outputs = this.#outputs.filter((other) => other !== output);
  }

  flush(): Maybe<void> {
    return each(this.#outputs, (output) => output.flush());
  }

  /** For a process that is being stopped: what it had printed is kept, if that can be done without an error. */
  flushWithoutWaiting(): void {
    for (const output of this.#outputs) {
      const data = output.takePending();
      if (data === "") continue;
      attempt(
        () => output.file.write(data, NO_WAITER),
        () => undefined,
      );
    }
  }

  markUnsaved(file: OpenFile): void {
    this.#unsaved.add(file);
  }

  save(file: OpenFile, waiter: Waiter): Maybe<void> {
    if (this.#unsaved.delete(file)) return file.save(waiter);
  }

  saveAll(waiter: Waiter): Maybe<void> {
    if (this.#unsaved.size > 0) return each([...this.#unsaved], (file) => this.save(file, waiter));
  }

  releaseAll(): void {
    for (const file of this.#owned) file.release();
  }
}
