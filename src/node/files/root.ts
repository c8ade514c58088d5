import fs, { type PathLike } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Platform } from "../../kernel/platform.ts";
import { hostCall, tryHost } from "./errors.ts";
import { KeptPins, LONG_PATH, Pin, posixPath } from "./pin.ts";

/** The directory that a host store shows, and the ways to its files that no link can lead out of it. */
export class HostRoot {
  /** As a virtual path of the whole host. */
  readonly base: Bytes;
  readonly confined: boolean;
  readonly #platform: Platform;
  readonly #followsLinks: boolean;
  readonly #pins: KeptPins;

  constructor(base: Bytes, platform: Platform, followsLinks: boolean) {
    this.base = base;
    this.confined = !followsLinks && base !== "/";
    this.#platform = platform;
    this.#followsLinks = followsLinks;
    this.#pins = new KeptPins(base);
  }

  /** A path within the root, as a virtual path of the whole host. */
  whole(path: Bytes): Bytes {
    return this.base === "/" ? path : path === "/" ? this.base : this.base + path;
  }

  locate(path: Bytes): PathLike {
    return this.spell(this.whole(path));
  }

  /** A path of the whole host, as Node takes it. */
  spell(whole: Bytes): PathLike {
    if (!this.#platform.posix) return this.#platform.toHost(whole);
    return posixPath(whole);
  }

  /**
   * A program may swap a directory for a link after the mount table has looked at it. On Linux, `act` gets a path
   * through a descriptor that is known to lie in the root. Elsewhere the check comes just before, which narrows the race.
   */
  pin<T>(path: Bytes, act: (whole: Bytes) => T): T {
    return hostCall(() => {
      if (!this.confined) return act(this.whole(path));
      if (!this.#platform.procfs) {
        const real = this.#platform.toVirtual(fs.realpathSync.native(this.locate(path)));
        if (!isWithin(this.base, real)) throw new SystemError("EACCES");
        return act(this.whole(path));
      }
      const pin = new Pin(this.#shortWayTo(path), this.base);
      try {
        return act(pin.path);
      } finally {
        pin.release();
      }
    });
  }

  /**
   * A peek may come long after the listing. By then a link may stand for the directory, and lead to what another mount
   * covers: so even one that stays in the root is not followed.
   */
  unlinkedWayTo(directory: Bytes, mayReuse: boolean): Bytes | undefined {
    if (this.#followsLinks) return this.whole(directory);
    if (!this.#platform.procfs) return undefined;
    const pin = (mayReuse && this.#pins.find(this.whole(directory))) || this.#pins.pin(this.whole(directory));
    return pin.real === this.whole(directory) ? pin.path : undefined;
  }

  /** For a file that is checked once it is open. */
  throughKeptPin(path: Bytes): PathLike {
    const slash = path.lastIndexOf("/");
    const directory = this.whole(path.slice(0, slash || 1));
    return this.spell((this.#pins.find(directory) ?? this.#pins.pin(directory)).path + path.slice(slash));
  }

  /** A long path is cut short by a pin of its directory, if one was seen in its place a moment ago. */
  #shortWayTo(path: Bytes): Bytes {
    const slash = path.lastIndexOf("/");
    const pin = slash < LONG_PATH ? undefined : this.#pins.find(this.whole(path.slice(0, slash)));
    return pin?.isFresh ? pin.path + path.slice(slash) : this.whole(path);
  }

  /** `locate`, for a call that only looks and is made at once. */
  shortcut(path: Bytes): PathLike {
    return this.spell(this.#shortWayTo(path));
  }

  /** Like `pin`, for a directory, whose pin is kept for the calls that follow. */
  inDirectory<T>(path: Bytes, act: (whole: Bytes) => T): T {
    if (!this.confined || !this.#platform.procfs) return this.pin(path, act);
    return hostCall(() => act(this.#pins.pin(this.whole(path)).path));
  }

  /** Whether no link lies on the way to it. With `mayReuse`, a look that was made a moment ago will do. */
  isPlainDirectory(path: Bytes, mayReuse = false): boolean {
    if (this.#followsLinks || !this.#platform.procfs) return false;
    const whole = this.whole(path);
    return (mayReuse && this.#pins.find(whole)?.isFresh) || tryHost(() => this.#pins.pin(whole).real) === whole;
  }

  /** Call it when what lies at `path` has moved, gone or changed its mode. */
  forget(path: Bytes): void {
    this.#pins.drop(this.whole(path));
  }
}
