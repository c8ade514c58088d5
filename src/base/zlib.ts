/** A raw deflate stream under way, in either direction. `#runtime/zlib` makes them. */
export interface Zlib {
  /**
   * Takes more input, where an empty one is the end, and gives what comes of it only as fast as that is taken.
   * Bad input throws an error whose `code` is zlib's: "Z_BUF_ERROR" if it is cut short.
   */
  push(input: Uint8Array): AsyncIterable<Uint8Array>;
  readonly ended: boolean;
  /** How much of the input belongs to the stream. */
  readonly consumed: number;
  close(): void;
}
