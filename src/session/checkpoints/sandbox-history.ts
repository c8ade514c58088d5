import { type Bytes, decode } from "../../base/bytes.ts";
import { andThen, attempt, each, type Maybe } from "../../base/maybe.ts";
import { within } from "../../base/timers.ts";
import { Pacer } from "../../kernel/pacer.ts";
import type { Process } from "../../kernel/process.ts";
import { changesBetween, freezeAll, type Trees } from "../files/memory.ts";
import type { Session } from "../session.ts";
import type { Checkpoint, PathChange, Rollback } from "./checkpoints.ts";
import { type CallHistory, type CallRecording, LONGEST_LABEL } from "./history.ts";
import type { SandboxCheckpoints } from "./sandbox-checkpoints.ts";

/** A call that was stopped must answer promptly. It goes without its changes if listing them takes longer than this. */
const STOPPED_CALL_MS = 30;

/** A sandbox's checkpoints, and the changes of its calls. Both come from images of its memory. */
export class SandboxHistory implements CallHistory {
  readonly #session: Session;
  #opened: SandboxCheckpoints | undefined;
  #hasCheckpoints = false;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Where memory is a directory of the host, an image takes a scan, so calls pay for none before the first checkpoint. */
  get isRecording(): boolean {
    return !this.#session.parts.settings.runsPrograms || this.#hasCheckpoints || this.#isAutomatic;
  }

  async checkpoints(): Promise<SandboxCheckpoints> {
    const { SandboxCheckpoints } = await import("./sandbox-checkpoints.ts");
    this.#opened ??= new SandboxCheckpoints(this.#session);
    return this.#opened;
  }

  async take(label: string | undefined): Promise<Checkpoint> {
    this.#hasCheckpoints = true;
    return (await this.checkpoints()).take(label && this.#session.parts.secrets.maskText(label));
  }

  async list(): Promise<Checkpoint[]> {
    return (await this.checkpoints()).list();
  }

  async rollback(id: string): Promise<Rollback> {
    return (await this.checkpoints()).rollback(id);
  }

  beforeCall(_: Process, script: Bytes): Maybe<CallRecording> {
    if (this.#isAutomatic) return this.#withCheckpoint(script);
    return andThen(freezeAll(this.#session.parts.memories), (trees) => this.#recordFrom(trees));
  }

  during<T>(write: () => Promise<T>): Promise<T> {
    return write();
  }

  get #isAutomatic(): boolean {
    return this.#session.parts.settings.policy?.mode === "auto";
  }

  async #withCheckpoint(script: Bytes): Promise<CallRecording> {
    const { secrets, memories, settings } = this.#session.parts;
    const checkpoints = await this.checkpoints();
    const { id } = await checkpoints.take(decode(secrets.mask(script)).slice(0, LONGEST_LABEL), true);
    const { end, forget } = this.#recordFrom(await freezeAll(memories));
    return {
      checkpoint: id,
      forget,
      async end(goesOn, wasStopped, signal) {
        const changes = await end(goesOn, wasStopped, signal);
        if (changes?.length === 0 && !goesOn && !settings.shared) checkpoints.drop(id);
        return changes;
      },
    };
  }

  #recordFrom(start: Trees | undefined): CallRecording {
    let before = start;
    const forget = (): void => {
      before = undefined;
    };
    const end: CallRecording["end"] = (_, wasStopped, signal) => {
      const trees = before;
      forget();
      // The call has run, so its result must not be lost.
      const changes = attempt(
        () => trees && this.#changesSince(trees),
        () => undefined,
      );
      return changes instanceof Promise ? unlessStopped(changes, wasStopped, signal) : changes;
    };
    return { forget, end };
  }

  #changesSince(before: Trees): Maybe<PathChange[]> {
    const { memories, secrets } = this.#session.parts;
    const changes = andThen(freezeAll(memories), (after) => changesBetween(memories, before, after));
    if (secrets.isEmpty) return changes;
    const masked: PathChange[] = [];
    const pacer = new Pacer();
    const mask = ({ path, change }: PathChange): Maybe<void> => {
      masked.push({ path: secrets.maskText(path), change });
      return pacer.tick(1);
    };
    return andThen(changes, (all) => andThen(each(all, mask), () => masked));
  }
}

/** A call that was stopped, or is aborted while its changes are being listed, waits only briefly for them. */
async function unlessStopped<T>(
  listing: Promise<T>,
  wasStopped: boolean,
  signal?: AbortSignal,
): Promise<T | undefined> {
  if (!wasStopped) await within(Infinity, listing, signal);
  return (await within(STOPPED_CALL_MS, listing)) ? listing : undefined;
}
