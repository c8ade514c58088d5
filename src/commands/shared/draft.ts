import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe, repeat } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import { CREATE_NEW, type OpenFlags, OVERWRITE, type Stat } from "../../kernel/filesystem.ts";
import { CHUNK_SIZE, OpenFile, type Waiter } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";

// A utility that is stopped must not leave half of a file. So new contents go to a draft first, and then take the place
// of the old in one step. Where GNU's utility makes a new file, that step is the rename of `FileSystem.replace`.
// Where it writes into the old file, which keeps its inode and so its links, mode and owner, it is `commit`.

/** A longer draft moves from memory to a temporary file. */
const LONGEST_IN_MEMORY = 1024 * 1024;
const UNSTOPPABLE: Waiter = { wait: (promise) => promise };

/** Opens `path` for new contents. An existing regular file stays as it is until `commit`. */
export async function openDraft(process: Process, path: Bytes, flags: OpenFlags = OVERWRITE): Promise<Output> {
  const isAtRisk = flags.truncate && (await process.fs.tryStat(path))?.kind === "file";
  if (!isAtRisk) return process.openOutput(path, flags);
  return draftOf(process, await process.fs.open(path, { ...flags, truncate: false }), path);
}

/** The same for what follows the first `keep` bytes of an open file. Takes over `file`. */
export async function draftOf(process: Process, file: OpenFile, path: Bytes, keep = 0): Promise<Output> {
  // A descriptor such as /dev/stdout is a stream that others write to as well.
  if (file.kind !== "file" || process.fds.holds(file)) return process.outputTo(process.own(file));
  const draft = new Draft(process, file, keep);
  const output = process.outputTo(process.own(draft));
  if (!file.gathersWrites) draft.beside = await process.fs.realpath(path);
  return output;
}

/** Closes an output. If it is a draft, its contents go into the file; a draft that is only closed is dropped. */
export async function commit(output: Output): Promise<void> {
  await output.flush();
  if (output.file instanceof Draft) await output.file.commit();
  await output.close();
}

/** Makes a new regular file. If its name `isTaken`, the old file goes only once `fill` has ended, and not given false. */
export async function writeNewFile(
  process: Process,
  path: Bytes,
  mode: number,
  isTaken: boolean,
  fill: (output: Output) => Promise<unknown>,
): Promise<void> {
  const fillAndClose = (output: Output): Promise<unknown> => fill(output).finally(() => output.close());
  if (isTaken) await process.fs.replace(path, mode & ~process.umask, (file) => fillAndClose(process.outputTo(file)));
  else await fillAndClose(await process.openOutput(path, { ...CREATE_NEW, mode }));
}

/** Has `make` create a link or a FIFO under another name, and renames that to `path`. If it fails, `path` stays. */
export function replaceEntry({ fs }: Process, path: Bytes, make: (name: Bytes) => Promise<void>): Promise<void> {
  return fs.withTemporaryName(path, (name) => make(name).then(() => fs.rename(name, path)));
}

class Draft extends OpenFile {
  readonly kind = "file";
  /** The file beside which a temporary one may be made. Without it the draft stays in memory. */
  beside: Bytes | undefined;
  readonly #process: Process;
  readonly #target: OpenFile;
  /** The offset in the target at which the draft belongs. */
  readonly #start: number;
  #size = 0;
  #text: Bytes = "";
  #temporary: OpenFile | undefined;

  constructor(process: Process, target: OpenFile, start: number) {
    super();
    this.#process = process;
    this.#target = target;
    this.#start = start;
  }

  override write(data: Bytes, waiter: Waiter): Maybe<void> {
    this.#size += data.length;
    if (this.#temporary) return this.#temporary.write(data, waiter);
    this.#process.hold(data.length);
    this.#text += data;
    if (this.#size > LONGEST_IN_MEMORY && this.beside !== undefined) return this.#spill(this.beside, waiter);
  }

  override stat(): Maybe<Stat> {
    return this.#target.stat();
  }

  /** The file grows first. Only that can run out of room, and it can be undone. */
  async commit(): Promise<void> {
    const target = this.#target;
    const oldSize = (await target.stat()).size;
    const overlap = Math.max(0, Math.min(this.#size, oldSize - this.#start));
    const undo = (error: unknown): Maybe<void> =>
      andThen(target.truncate(oldSize), () => {
        throw error;
      });
    this.#process.checkAlive();
    const grown = attempt(() => this.#copy(overlap, this.#size), undo);
    const copied = andThen(grown, () => this.#copy(0, overlap));
    await andThen(copied, () => target.truncate(this.#start + this.#size));
    await target.save(UNSTOPPABLE);
    this.#process.checkAlive();
  }

  protected override close(): void {
    this.#forgetText();
    this.#temporary?.release();
    this.#target.release();
  }

  /** The temporary file loses its name at once, so that nothing is left behind however the process ends. */
  async #spill(path: Bytes, waiter: Waiter): Promise<void> {
    const { fs } = this.#process;
    const open = async (name: Bytes): Promise<void> => {
      this.#temporary = await fs.open(name, { ...CREATE_NEW, read: true, mode: 0o600 });
    };
    this.beside = undefined;
    await fs.withTemporaryName(path, open).catch(systemError);
    if (!this.#temporary) return;
    await this.#temporary.write(this.#text, waiter);
    this.#forgetText();
  }

  #forgetText(): void {
    this.#process.hold(-this.#text.length);
    this.#text = "";
  }

  /** Copies a range of the draft to the target. Once the process is stopped, it goes on to the end without a pause. */
  #copy(from: number, to: number): Maybe<void> {
    let at = from;
    this.#temporary?.seek(from);
    this.#target.seek(this.#start + from);
    const pause = (): Maybe<void> =>
      attempt(
        () => (this.#process.stopped ? undefined : this.#process.tick(CHUNK_SIZE >> 8)),
        () => undefined,
      );
    const put = (chunk: Bytes): Maybe<boolean> => {
      at += chunk.length;
      return andThen(andThen(this.#target.write(chunk, UNSTOPPABLE, true), pause), () => chunk !== "");
    };
    return repeat(() => {
      const size = Math.min(CHUNK_SIZE, to - at);
      return size > 0 && andThen(this.#temporary?.read(size, UNSTOPPABLE) ?? this.#text.slice(at, at + size), put);
    });
  }
}
