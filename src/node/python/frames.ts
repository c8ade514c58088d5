import type { Reply, Start } from "../../guests/bridge/protocol.ts";

// Messages pass between the app and Python's process as JSON, each after its length in four bytes. A reply's value,
// if it is a string, follows the JSON and a newline as it is, since escaping a file's data takes long.

export const HEADER_SIZE = 4;
/** The app refuses a longer one, since it would hold it in its own memory. */
const LONGEST_FRAME = 32 * 1024 * 1024;

/** Every string in a message is of bytes, so latin1 loses nothing. */
function frameOf(text: string, data = ""): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_SIZE + text.length + data.length);
  frame.writeUInt32LE(text.length + data.length);
  frame.write(text, HEADER_SIZE, "latin1");
  frame.write(data, HEADER_SIZE + text.length, "latin1");
  return frame;
}

export function toFrame(message: unknown): Buffer {
  return frameOf(JSON.stringify(message));
}

export function toReplyFrame({ value, ...rest }: Reply): Buffer {
  return typeof value === "string" ? frameOf(`${JSON.stringify(rest)}\n`, value) : toFrame({ value, ...rest });
}

function parseBody(body: Buffer): unknown {
  return JSON.parse(body.toString("latin1"));
}

/** Reads what the app has sent. */
export function parseFromApp(body: Buffer): Start | Reply {
  const end = body.indexOf(0x0a);
  if (end < 0) return parseBody(body) as Start | Reply;
  return { ...(parseBody(body.subarray(0, end)) as Reply), value: body.toString("latin1", end + 1) };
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
