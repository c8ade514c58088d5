import type { Bytes } from "../../base/bytes.ts";

/** What a file turns out to be. */
export interface Verdict {
  readonly description: Bytes;
  readonly mime: string;
}
