import type { Process } from "../../kernel/process.ts";
import type { System } from "../../kernel/system.ts";

/**
 * Bounds how many sessions run a guest at once. Within a session, runs may wait on each other, as in a pipeline, so
 * one that is admitted may start more of them: its memory limit bounds those. The others wait in the order they came.
 */
export class Admission {
  readonly #most: number;
  /** How many runs each session has, under way or waiting. The first `#most` entries are admitted. */
  readonly #sessions = new Map<System, { runs: number; admitted: Promise<void>; admit(): void }>();

  constructor(most: number) {
    this.#most = most;
  }

  async run<T>(process: Process, body: () => Promise<T>): Promise<T> {
    const session = this.#sessions.get(process.system) ?? this.#enqueue(process.system);
    session.runs++;
    try {
      await process.wait(session.admitted);
      return await body();
    } finally {
      if (--session.runs === 0) this.#sessions.delete(process.system);
      this.#admitFirst();
    }
  }

  #enqueue(system: System) {
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    const session = { runs: 0, admitted, admit };
    this.#sessions.set(system, session);
    this.#admitFirst();
    return session;
  }

  #admitFirst(): void {
    let left = this.#most;
    for (const { admit } of this.#sessions.values()) {
      if (left-- === 0) return;
      admit();
    }
  }
}
