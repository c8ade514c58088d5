import { closeSync, constants, fstatSync, openSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { tryHost } from "../files/errors.ts";
import type { NewPipe } from "../programs/make-pipes.ts";
import { closeRequest, FIRST_PIPE_FD, pipesRequest } from "./init-script.ts";

/** The jail's first process. */
export interface Init {
  /** As the host knows it, or 0 once it has ended. */
  readonly pid: number;
  tell(request: Bytes): void;
  /** Sends a request that is made with an id, and gives the number in its answer. */
  ask(request: (id: number) => Bytes): Promise<number>;
}

/**
 * A descriptor cannot be passed to a bash. So pipes are made by the jail's first process, which holds each reading end
 * for as long as this process does, and both sides open the ends that they need through `/proc`.
 */
export class InitPipes {
  readonly #init: Init;
  readonly #byInode = new Map<number, number>();
  readonly #held = new Set<number>();
  /** Held, and of no more use. Closing them is left for the next request, unless a writer must hear of it. */
  readonly #spent: number[] = [];

  constructor(init: Init) {
    this.#init = init;
  }

  /** The first process's descriptors for all the pipes. */
  get held(): Iterable<number> {
    return this.#held;
  }

  /** The first process's descriptor for the pipe that `fd` is an end of here. */
  heldFor(fd: number): number | undefined {
    return this.#byInode.get(fstatSync(fd).ino);
  }

  /** It may give fewer than `count`. */
  async make(count: number): Promise<NewPipe[]> {
    this.#closeSpent();
    const fds: number[] = [];
    for (let fd = FIRST_PIPE_FD; fds.length < count; fd++) if (!this.#held.has(fd)) fds.push(fd);
    for (const fd of fds) this.#held.add(fd);
    await this.#init.ask((id) => pipesRequest(id, fds));
    return fds.flatMap((held) => this.#open(held) ?? []);
  }

  #closeSpent(): void {
    if (this.#spent.length > 0) this.#init.tell(closeRequest(this.#spent));
    for (const fd of this.#spent.splice(0)) this.#held.delete(fd);
  }

  #open(held: number): NewPipe | undefined {
    const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;
    const fd = tryHost(() => openSync(`/proc/${this.#init.pid}/fd/${held}`, flags));
    const stat = fd === undefined ? undefined : fstatSync(fd);
    const onReaderClosed = (hasWriter: boolean): void => {
      this.#byInode.delete(stat?.ino ?? 0);
      this.#spent.push(held);
      if (hasWriter) this.#closeSpent();
    };
    if (fd !== undefined && stat?.isFIFO()) {
      this.#byInode.set(stat.ino, held);
      return { fd, path: `/proc/self/fd/${fd}`, named: false, onReaderClosed };
    }
    if (fd !== undefined) closeSync(fd);
    onReaderClosed(false);
    return undefined;
  }
}
