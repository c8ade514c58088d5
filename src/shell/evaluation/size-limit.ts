import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import { OpenFile, type Waiter } from "../../kernel/open-file.ts";
import { Process } from "../../kernel/process.ts";
import type { Shell } from "./shell.ts";

/** Takes over `file`, and holds it to the size that `ulimit -f` has set, if any. */
export function limitSize({ state }: Shell, file: OpenFile, appends: boolean): OpenFile {
  const blocks = state.resourceLimits?.get("f")?.soft ?? Infinity;
  if (blocks === Infinity || file.kind !== "file") return file;
  return new LimitedFile(file, blocks * (state.options.posix ? 512 : 1024), appends);
}

/** A write past the limit stores what fits, and raises SIGXFSZ in the writer. */
class LimitedFile extends OpenFile {
  readonly kind = "file";
  readonly #file: OpenFile;
  readonly #limit: number;
  readonly #appends: boolean;

  constructor(file: OpenFile, limit: number, appends: boolean) {
    super();
    this.#file = file;
    this.#limit = limit;
    this.#appends = appends;
  }

  /** The host holds its programs to the limit itself. */
  override get inheritable(): OpenFile {
    return this.#file;
  }

  override write(data: Bytes, waiter: Waiter): Maybe<void> {
    return andThen(this.stat(), ({ size }) => {
      const room = Math.max(0, this.#limit - (this.#appends ? size : (this.position ?? size)));
      return andThen(this.#file.write(data.slice(0, room), waiter), () => {
        if (data.length <= room) return;
        if (waiter instanceof Process) waiter.kill("XFSZ");
        throw new SystemError("EFBIG");
      });
    });
  }

  override read(size: number, waiter: Waiter): Maybe<Bytes> {
    return this.#file.read(size, waiter);
  }

  override unread(data: Bytes): void {
    this.#file.unread(data);
  }

  override get position(): number | undefined {
    return this.#file.position;
  }

  override seek(position: number): void {
    this.#file.seek(position);
  }

  override truncate(size: number): Maybe<void> {
    return this.#file.truncate(size);
  }

  override stat(): ReturnType<OpenFile["stat"]> {
    return this.#file.stat();
  }

  protected override close(): void {
    this.#file.release();
  }
}
