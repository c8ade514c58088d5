import { decode, encode } from "../../base/bytes.ts";
import { lazy, type Maybe } from "../../base/maybe.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { Secrets } from "../output/secrets.ts";
import type { Setup } from "../setup.ts";
import type { Checkpoint, Checkpoints, PathChange, Recording, Rollback, RollbackOptions } from "./checkpoints.ts";

const LONGEST_LABEL = 200;

/** A session's use of its checkpoints: when they are loaded, and which work is recorded. */
export class History {
  /** Whether every call gets a checkpoint, and its changes in its result. */
  readonly #isAutomatic: boolean;
  readonly #open: () => Maybe<Checkpoints>;
  readonly #secrets: Secrets;
  #isRecording: boolean;

  constructor(setup: Setup, secrets: Secrets) {
    this.#isAutomatic = setup.workspace !== undefined && setup.settings.policy?.mode === "auto";
    this.#isRecording = this.#isAutomatic;
    this.#open = lazy(() => openCheckpoints(setup));
    this.#secrets = secrets;
  }

  /** False until there is a checkpoint to go back to, so that a session without any pays nothing. */
  get isRecording(): boolean {
    return this.#isRecording;
  }

  async take(label: string | undefined): Promise<Checkpoint> {
    return (await this.#startRecording()).take(label && this.#secrets.maskText(label));
  }

  async list(): Promise<Checkpoint[]> {
    return (await this.#open()).list();
  }

  async rollback(id: string, options: RollbackOptions): Promise<Rollback> {
    return (await this.#startRecording()).rollback(id, options);
  }

  /** Comes before a call's script runs. A call that could not be undone is refused, with a `Halt`. */
  async beforeCall(script: string): Promise<CallRecording> {
    const label = this.#isAutomatic ? this.#secrets.maskText(script).slice(0, LONGEST_LABEL) : undefined;
    const recording = await this.#record(label).catch((error: unknown) => {
      throw new Halt("denied", `not run, because no checkpoint could be taken: ${encode(describeThrown(error))}`);
    });
    return {
      end: async () => {
        // The call has run, so its result must not be lost. A recording that has no end can still be rolled back.
        const changes = await recording?.end().catch(() => undefined);
        if (!this.#isAutomatic) return undefined;
        return changes?.map(({ path, change }) => ({ path: decode(this.#secrets.mask(encode(path))), change }));
      },
    };
  }

  /** For the app's own writes, which a rollback undoes as it does a call's. */
  async during<T>(write: () => Promise<T>): Promise<T> {
    const recording = this.#isRecording ? await this.#record(undefined) : undefined;
    try {
      return await write();
    } finally {
      await recording?.end();
    }
  }

  async #record(label: string | undefined): Promise<Recording | undefined> {
    return (await this.#open()).record?.(label);
  }

  async #startRecording(): Promise<Checkpoints> {
    const checkpoints = await this.#open();
    this.#isRecording = checkpoints.record !== undefined;
    return checkpoints;
  }
}

export interface CallRecording {
  /** Gives the result's `changes`, if it is to have any. It never rejects. */
  end(): Promise<PathChange[] | undefined>;
}

async function openCheckpoints({ host, workspace, platform, onClose }: Setup): Promise<Checkpoints> {
  if (!workspace) throw new Error("checkpoints need a workspace");
  return (await host.operatingSystem("workspace")).openCheckpoints(workspace.hostPath, platform, onClose);
}
