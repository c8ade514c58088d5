import { closeSync, constants, openSync, type PathLike, readlinkSync } from "node:fs";
import { type Bytes, isAscii, toBuffer } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import { TRUST_MS } from "../../fs/known-directories.ts";
import { SystemError } from "../../kernel/errno.ts";
import { tryHost } from "./errors.ts";

/** Linux's flag for holding a file without opening it. */
const O_PATH = 0o10000000;
/** A copy works in two directories at once, and goes back to their parents. */
const KEPT_PINS = 4;
/** From this length on, the kernel takes longer over a whole path than over a detour through `/proc`. */
export const LONG_PATH = 160;

/** A path of a POSIX host, as Node takes it. */
export function posixPath(path: Bytes): PathLike {
  return isAscii(path) ? path : toBuffer(path);
}

/** A file of a Linux host, held by a descriptor that is known to lie in a root. Links made later do not lead it astray. */
export class Pin {
  /** Reaches the file through the descriptor, for this process and its children. */
  readonly path: Bytes;
  /** Where it lay when it was pinned, with no link on the way. */
  readonly real: Bytes;
  readonly #fd: number;
  #locatedAt = 0;
  /** Set once `confirm` has failed. */
  hasMoved = false;

  constructor(file: Bytes, root: Bytes, flags = 0) {
    this.#fd = openSync(posixPath(file), O_PATH | flags);
    this.path = `/proc/${process.pid}/fd/${this.#fd}`;
    try {
      this.real = this.#locate();
      if (!isWithin(root, this.real)) throw new SystemError("EACCES");
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Whether it still lies where it did. */
  confirm(): boolean {
    this.hasMoved = tryHost(() => this.#locate()) !== this.real;
    return !this.hasMoved;
  }

  /** Whether it was seen in its place within the last `TRUST_MS`. */
  get isFresh(): boolean {
    return performance.now() - this.#locatedAt < TRUST_MS;
  }

  release(): void {
    closeSync(this.#fd);
  }

  #locate(): Bytes {
    this.#locatedAt = performance.now();
    return readlinkSync(this.path, "latin1");
  }
}

/** Keeps the latest pins of directories until the event loop's next turn, since a walk uses each many times. */
export class KeptPins {
  readonly #root: Bytes;
  /** The one used last comes first. */
  #pins: Pin[] = [];
  #willDrop = false;

  constructor(root: Bytes) {
    this.#root = root;
  }

  /** The pin that lay at `directory` earlier in this turn. */
  find(directory: Bytes): Pin | undefined {
    const pins = this.#pins;
    const index = pins.findIndex(({ real, hasMoved }) => real === directory && !hasMoved);
    if (index > 0) pins.unshift(...pins.splice(index, 1));
    return index < 0 ? undefined : pins[0];
  }

  /** A pin of what `directory` leads to, which has just been seen to lie in the root. The next few calls keep it open. */
  pin(directory: Bytes): Pin {
    const kept = this.find(directory);
    // One that has moved stays open, as a rename may be using it for its other name.
    if (kept?.confirm()) return kept;
    const pin = this.#fromNeighbour(directory) ?? this.#open(directory);
    if (this.#pins.unshift(pin) > KEPT_PINS) this.#pins.pop()?.release();
    if (!this.#willDrop) setImmediate(() => this.#endTurn());
    this.#willDrop = true;
    return pin;
  }

  /** Lets go of the pins at `path` and below it, which may have moved or may no longer be entered. */
  drop(path: Bytes): void {
    const dropped = this.#pins.filter(({ real }) => real.length >= path.length && isWithin(path, real));
    this.#pins = this.#pins.filter((pin) => !dropped.includes(pin));
    for (const pin of dropped) pin.release();
  }

  #endTurn(): void {
    this.#willDrop = false;
    this.drop("/");
  }

  #open(directory: Bytes): Pin {
    return new Pin(directory, this.#root, constants.O_DIRECTORY);
  }

  /** Deep in a tree, one step from the parent or a child is quicker than the whole way from the root. */
  #fromNeighbour(directory: Bytes): Pin | undefined {
    if (directory.length < LONG_PATH) return undefined;
    const slash = directory.lastIndexOf("/");
    const parent = this.find(directory.slice(0, slash));
    const near = parent ?? this.#pins.find(({ real }) => real.slice(0, real.lastIndexOf("/")) === directory);
    const pin = near && tryHost(() => this.#open(near.path + (parent ? directory.slice(slash) : "/..")));
    if (pin?.real === directory) return pin;
    pin?.release();
    return undefined;
  }
}
