import { type Bytes, decode, encode } from "../../base/bytes.ts";
import { lazy, type Maybe } from "../../base/maybe.ts";
import { describeThrown } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { Approvals, Surroundings } from "../calls/approval.ts";
import type { Secrets } from "../output/secrets.ts";
import type { Setup } from "../setup.ts";
import type { Workspace } from "../workspace.ts";
import type { Checkpoint, Checkpoints, Recording, Rollback, RollbackOptions } from "./checkpoints.ts";
import { type CallHistory, type CallRecording, LONGEST_LABEL } from "./history.ts";

export class WorkspaceHistory implements CallHistory {
  /** Whether every call gets a checkpoint, and its changes in its result. */
  readonly #isAutomatic: boolean;
  readonly #open: () => Maybe<Checkpoints>;
  readonly #secrets: Secrets;
  /** With no rules of the user's, it allows only what is known to only read. */
  readonly #strictPolicy: (() => Maybe<Approvals>) | undefined;
  #opened: Checkpoints | undefined;
  #isRecording: boolean;

  constructor(setup: Setup, workspace: Workspace, where: Surroundings) {
    this.#isAutomatic = setup.settings.policy?.mode === "auto";
    this.#isRecording = this.#isAutomatic;
    this.#open = lazy(async () => {
      this.#opened = await (await setup.host.operatingSystem("workspace")).openCheckpoints(
        workspace.hostPath,
        setup.platform,
      );
      return this.#opened;
    });
    this.#secrets = where.secrets;
    // In a shared shell, an earlier call may have made `ls` a function that writes.
    if (!setup.settings.shared)
      this.#strictPolicy = lazy(async () => (await import("../calls/approval.ts")).openApprovals(setup, {}, where));
    setup.onClose(() => this.#opened?.close());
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

  /** Comes before `process` runs a script. A call that could not be undone is refused, with a `Halt`. */
  async beforeCall(process: Process, script: Bytes): Promise<CallRecording> {
    const judgement = await (await this.#strictPolicy?.())?.check(process, script, true);
    if (judgement?.verdict === "allow") return this.#forCall(undefined, undefined);
    const label = this.#isAutomatic ? decode(this.#secrets.mask(script)).slice(0, LONGEST_LABEL) : undefined;
    const recording = await this.#record(label).catch((error: unknown) => {
      throw new Halt("denied", `not run, because no checkpoint could be taken: ${encode(describeThrown(error))}`);
    });
    return this.#forCall(recording, label);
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

  #forCall(first: Recording | undefined, label: string | undefined): CallRecording {
    let recording = Promise.resolve(first);
    const mask = (path: string): string => this.#secrets.maskText(path);
    return {
      checkpoint: first?.id,
      end: async (goesOn) => {
        const ending = recording.then((current) => current?.end() ?? []);
        if (goesOn && first) recording = ending.then(() => this.#record(label && `left running by: ${label}`));
        // The call has run, so its result must not be lost. A recording that has no end can still be rolled back.
        recording.catch(() => undefined);
        const changes = await ending.catch(() => undefined);
        return this.#isAutomatic ? changes?.map(({ path, change }) => ({ path: mask(path), change })) : undefined;
      },
    };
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
