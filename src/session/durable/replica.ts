import { forgetAddresses } from "../../fs/image/walk.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { JobRecord } from "../calls/job.ts";
import type { SandboxCheckpoints } from "../checkpoints/sandbox-checkpoints.ts";
import type { Session } from "../session.ts";
import { FORMAT, ObjectReader, ObjectWriter } from "../snapshots/format/objects.ts";
import type { JobImages, SavedJob } from "../snapshots/jobs.ts";
import { captureState, checkWeight, countersOf, restoreState, type State } from "../snapshots/state.ts";
import { type Answers, NO_ANSWERS } from "./answers.ts";
import type { Connection, Head } from "./connection.ts";
import {
  type Hashes,
  isCollectionDue,
  OBJECT_COST,
  reachableFrom,
  readRecord,
  type SessionRecord,
  writeRecord,
} from "./record.ts";
import type { Lease } from "./store.ts";

/** How long a holder with running jobs may be silent before they count as lost. It may have to wait out a long call. */
const PIN_MS = 90_000;

/** A stored state, with the text of its head. */
interface Version {
  readonly text: string;
  readonly head: Head;
  readonly record: SessionRecord;
  readonly hashes: Hashes;
}

/** Keeps a session in this process in step with its store: it pulls before a call, and pushes after it. */
export class Replica {
  /** Why a part could not be loaded, since the last pull. */
  loadFailure: unknown;
  /** Jobs that have been listed, and wait for their first pull. */
  readonly unstarted = new Set<JobRecord>();
  readonly #session: Session;
  readonly #connection: Connection;
  readonly #checkpoints: SandboxCheckpoints;
  readonly #reader: ObjectReader;
  readonly #owner = crypto.randomUUID();
  #knownJobs = new WeakMap<JobRecord, SavedJob>();
  #version: Version | undefined;
  /** A commit that got no answer, and may have been made. */
  #unconfirmed: { version: Version; writer: ObjectWriter } | undefined;
  /** Whether the session holds effects that must never be stored. */
  #isSpoiled = false;

  constructor(session: Session, connection: Connection, checkpoints: SandboxCheckpoints) {
    const { options, limits } = session.parts.settings;
    const read = (hash: string): Promise<Uint8Array> =>
      connection.read(hash).catch((error: Error) => {
        this.loadFailure = error;
        // A script must not go on as if the file were missing.
        throw new Halt("interrupted", error.message);
      });
    this.#session = session;
    this.#connection = connection;
    this.#checkpoints = checkpoints;
    this.#reader = new ObjectReader({ name: connection.title, isStore: true, read }, options.env, limits);
  }

  get answers(): Answers {
    return this.#version?.record.answers ?? NO_ANSWERS;
  }

  /** Whether the store has jobs of this process as running. */
  get isPinned(): boolean {
    return this.#version?.head.pins[this.#owner] !== undefined;
  }

  get isCollectionDue(): boolean {
    return this.#version !== undefined && isCollectionDue(this.#version.head, this.#version.record);
  }

  /** The next pull then throws away all that the store does not have. */
  spoil(): void {
    this.#isSpoiled = true;
  }

  async pull(text: string | undefined): Promise<void> {
    this.loadFailure = undefined;
    if (this.#unconfirmed && this.#unconfirmed.version.text === text) this.#confirm();
    this.#unconfirmed = undefined;
    if (text === undefined) {
      if (this.#version) throw new Error(`${this.#connection.title} has been removed`);
      return;
    }
    if (text === this.#version?.text && !this.#isSpoiled && !this.#hasLostJobs(this.#version.head)) return;
    const head = this.#connection.parse(text);
    const { record, hashes } = await readRecord(this.#reader, head.root);
    checkWeight(record.state, this.#session.parts.settings.limits.maxMemorySize);
    // Jobs that are still running keep their changes: what others have done since is laid over them.
    const keepsJobs = !this.#isSpoiled && this.isPinned && head.pins[this.#owner] !== undefined;
    const base = keepsJobs ? this.#version?.record.state.trees : undefined;
    if (this.#isSpoiled || (this.isPinned && !keepsJobs)) await this.#dropJobs();
    this.#isSpoiled = true;
    await restoreState(this.#session, record.state, record.counters, { base, images: this.#jobImages(head) });
    // The images of a host directory are this process's own, so the store may have collected parts of them.
    for (const [key, memory] of this.#session.parts.memories) {
      const stored = record.state.trees.get(key);
      if (stored && !memory.inProcess) await forgetAddresses(await memory.freeze(), stored);
    }
    this.#checkpoints.saved = record.checkpoints;
    this.#version = { text, head, record, hashes };
    this.#isSpoiled = false;
  }

  /** Stores the session, unless nothing has changed. */
  async push(lease: Lease, answers = this.answers): Promise<void> {
    const [session, former] = [this.#session, this.#version];
    const images = this.#jobImages(former?.head);
    const state = this.#withUnused(await captureState(session, images));
    const record = { state, counters: countersOf(session), checkpoints: this.#checkpoints.saved, answers };
    const writer = new ObjectWriter(this.#reader.vault, "new");
    const hashes = await writeRecord(writer, record, former);
    const now = Date.now();
    const hasJobs = state.jobs.some(({ owner, end }) => owner === this.#owner && !end);
    const pin = former?.head.pins[this.#owner];
    const isSame =
      former?.hashes.state === hashes.state &&
      former.hashes.checkpoints === hashes.checkpoints &&
      former.record.answers === answers;
    if (isSame && (pin ? hasJobs && pin.until - now > (PIN_MS * 5) / 6 : !hasJobs)) return;
    const pins = Object.entries(former?.head.pins ?? {}).filter(([owner]) => images.isAlive(owner));
    const start = pin?.start ?? former?.hashes.root;
    if (hasJobs) pins.push([this.#owner, { root: hashes.root, start, until: now + PIN_MS }]);
    let { written = 0, kept = 0 } = former?.head ?? {};
    for (const object of writer.objects.values()) written += OBJECT_COST + object.length;
    const head = { format: FORMAT, root: hashes.root, written, kept, pins: Object.fromEntries(pins) };
    await this.#commit(lease, { text: JSON.stringify(head), head, record, hashes }, writer);
  }

  /** Deletes the objects that nothing leads to. It must follow a push under the same lease. */
  async collect(lease: Lease): Promise<void> {
    if (!this.#version || !this.isCollectionDue) return;
    const { root, pins } = this.#version.head;
    const pinned = Object.values(pins).flatMap((pin) => [pin.root, pin.start ?? pin.root]);
    const reachable = await reachableFrom(this.#reader, [root, ...pinned]);
    if (!(await this.#connection.keepOnly(lease, reachable))) return;
    const head = { ...this.#version.head, written: 0, kept: reachable.size * OBJECT_COST };
    const version = { ...this.#version, head, text: JSON.stringify(head) };
    await this.#commit(lease, version, new ObjectWriter(this.#reader.vault, "new"));
  }

  async #commit(lease: Lease, version: Version, writer: ObjectWriter): Promise<void> {
    this.#unconfirmed = { version, writer };
    await this.#connection.commit(lease, version.text, writer.objects);
    this.#confirm();
  }

  #confirm(): void {
    this.#unconfirmed?.writer.markStored();
    this.#version = this.#unconfirmed?.version;
    this.#unconfirmed = undefined;
    this.#isSpoiled = false;
  }

  /** What this process has no mount or no shared shell for stays in the store, for one that has. */
  #withUnused(state: State): State {
    const stored = this.#version?.record.state;
    if (!stored) return state;
    return {
      ...state,
      trees: new Map([...stored.trees, ...state.trees]),
      originals: new Map([...stored.originals, ...state.originals]),
      shell: this.#session.parts.settings.shared ? state.shell : stored.shell,
    };
  }

  #jobImages(head: Head | undefined): JobImages {
    const isAlive = (owner: string): boolean => owner !== this.#owner && (head?.pins[owner]?.until ?? 0) > Date.now();
    return { owner: this.#owner, known: this.#knownJobs, isAlive };
  }

  #hasLostJobs({ pins }: Head): boolean {
    return Object.entries(pins).some(([owner, { until }]) => owner !== this.#owner && until <= Date.now());
  }

  async #dropJobs(): Promise<void> {
    const { jobs } = this.#session;
    const dropped = jobs.list().filter((job) => !this.unstarted.has(job));
    await Promise.all(dropped.map((job) => job.kill()));
    for (const { id } of dropped) jobs.remove(id);
    this.#knownJobs = new WeakMap();
  }
}
