// Messages pass between the app and Python's process as JSON, each after its length in four bytes.

export const HEADER_SIZE = 4;
/** The app refuses a longer one, since it would hold it in its own memory. */
const LONGEST_FRAME = 32 * 1024 * 1024;

/** Every string in a message is of bytes, so latin1 loses nothing. */
export function toFrame(message: unknown): Buffer {
  const text = JSON.stringify(message);
  const frame = Buffer.allocUnsafe(HEADER_SIZE + text.length);
  frame.writeUInt32LE(text.length);
  frame.write(text, HEADER_SIZE, "latin1");
  return frame;
}

export function parseBody(body: Buffer): unknown {
  return JSON.parse(body.toString("latin1"));
}

/** Gathers a stream's chunks into messages. The other side sends one, and then waits for the answer. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #wanted: number | undefined;

  /** Gives the message once it is whole. Throws if the stream breaks the rules. */
  push(chunk: Buffer): { message: unknown } | undefined {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < HEADER_SIZE) return undefined;
    this.#wanted ??= HEADER_SIZE + Buffer.concat(this.#chunks, HEADER_SIZE).readUInt32LE();
    if (this.#wanted > LONGEST_FRAME) throw new Error(`it sent a message of over ${LONGEST_FRAME} bytes`);
    if (this.#size > this.#wanted) throw new Error("it sent a message out of turn");
    if (this.#size < this.#wanted) return undefined;
    const frame = Buffer.concat(this.#chunks);
    [this.#chunks, this.#size, this.#wanted] = [[], 0, undefined];
    return { message: parseBody(frame.subarray(HEADER_SIZE)) };
  }
}
