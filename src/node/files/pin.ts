import { closeSync, openSync, type PathLike, readlinkSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";

/** Linux's flag for holding a file without opening it. */
const O_PATH = 0o10000000;

/** A file of a Linux host, held by a descriptor that is known to lie in a root. Links made later do not lead it astray. */
export class Pin {
  /** Reaches the file through the descriptor, for this process and its children. */
  readonly path: Bytes;
  /** Where it lay when it was pinned, with no link on the way. */
  readonly real: Bytes;
  readonly #fd: number;

  constructor(file: PathLike, root: Bytes) {
    this.#fd = openSync(file, O_PATH);
    this.path = `/proc/${process.pid}/fd/${this.#fd}`;
    try {
      this.real = readlinkSync(this.path, "latin1");
      if (!isWithin(root, this.real)) throw new SystemError("EACCES");
    } catch (error) {
      this.release();
      throw error;
    }
  }

  release(): void {
    closeSync(this.#fd);
  }
}

/** Keeps one pin until the event loop's next turn, since a search reads the files of a directory one after another. */
export class KeptPin {
  #name: Bytes | undefined;
  #pin: Pin | undefined;

  find(name: Bytes): Pin | undefined {
    return name === this.#name ? this.#pin : undefined;
  }

  keep(name: Bytes, pin: Pin): Pin {
    if (this.#pin) this.#pin.release();
    else setImmediate(() => this.#drop());
    this.#name = name;
    this.#pin = pin;
    return pin;
  }

  #drop(): void {
    this.#pin?.release();
    this.#pin = undefined;
  }
}
