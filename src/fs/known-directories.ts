import type { Bytes } from "../base/bytes.ts";
import { isWithin } from "../base/path.ts";

/** How long a directory that was found to be real is believed to stay so. Tree walks ask about one many times. */
export const TRUST_MS = 1;
/** A copy or a comparison works in two directories at once. */
const MOST_KNOWN = 3;

interface Known {
  readonly path: Bytes;
  /** How a walk wrote the way to it, slash and all. */
  readonly spelling: Bytes | undefined;
  readonly until: number;
}

/** The directories that walks have just reached by way of no link. */
export class KnownDirectories {
  #known: Known[] = [];

  /** If the walk relied on an earlier entry, `until` is when that one expires. The new entry expires no later. */
  add(path: Bytes, spelling: Bytes | undefined, until: number): void {
    const known = { path, spelling, until: Math.min(until, performance.now() + TRUST_MS) };
    if (this.#known.unshift(known) > MOST_KNOWN) this.#known.pop();
  }

  clear(): void {
    this.#known = [];
  }

  /** The directory that was reached by this spelling. */
  spelt(spelling: Bytes): Bytes | undefined {
    for (const known of this.#known) {
      if (known.spelling === spelling) return performance.now() < known.until ? known.path : undefined;
    }
  }

  /** If `path` is a known directory or lies above one, gives until when that is believed. */
  leadsThrough(path: Bytes): number | undefined {
    const until = this.#known.find((known) => isWithin(path, known.path))?.until;
    return until !== undefined && performance.now() < until ? until : undefined;
  }
}
