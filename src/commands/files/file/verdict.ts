import type { Bytes } from "../../../kernel/bytes.ts";

/** What a file turns out to be. */
export interface Verdict {
  readonly description: Bytes;
  readonly mime: string;
}
