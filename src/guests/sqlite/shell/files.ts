import type { Bytes } from "../../../base/bytes.ts";
import type { BlockingClient } from "../../bridge/blocking.ts";

const CHUNK = 256 * 1024;
/** What the shell holds outside SQLite's memory is counted in steps of this size. */
const STEP = 1024 * 1024;

/** Counts the text that the shell gathers, such as a long line or a table's rows, against the session's limit. */
export class Holding {
  static readonly #granted = new WeakMap<BlockingClient, number>();
  readonly #kernel: BlockingClient;
  #size = 0;

  constructor(kernel: BlockingClient) {
    this.#kernel = kernel;
  }

  /** What was granted lasts for one run. */
  static forget(kernel: BlockingClient): void {
    Holding.#granted.delete(kernel);
  }

  add(size: number): void {
    this.#size += size;
    if (this.#size <= (Holding.#granted.get(this.#kernel) ?? STEP)) return;
    this.#kernel.call("grow", this.#size + STEP - (Holding.#granted.get(this.#kernel) ?? STEP));
    Holding.#granted.set(this.#kernel, this.#size + STEP);
  }

  clear(): void {
    this.#size = 0;
  }
}

/** Opens a file at once, so that a failure comes before any reading. A descriptor is taken as it is. */
export function chunksOf(kernel: BlockingClient, file: Bytes | number): Generator<Bytes> {
  const fd = typeof file === "number" ? file : kernel.call("open", file, { read: true }).fd;
  return (function* () {
    const holding = new Holding(kernel);
    try {
      for (let chunk = kernel.call("read", fd, CHUNK); chunk !== ""; chunk = kernel.call("read", fd, CHUNK)) {
        if (chunk.includes("\n")) holding.clear();
        holding.add(chunk.length);
        yield chunk;
      }
    } finally {
      if (fd > 2) kernel.call("close", fd);
    }
  })();
}

export function* linesOf(chunks: Iterable<Bytes>): Generator<Bytes> {
  let rest = "";
  for (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as Bytes;
    for (const line of lines) yield line.endsWith("\r") ? line.slice(0, -1) : line;
  }
  if (rest !== "") yield rest;
}

export function create(kernel: BlockingClient, path: Bytes): number {
  return kernel.call("open", path, { write: true, create: true, truncate: true, mode: 0o666 }).fd;
}

export function writeFile(kernel: BlockingClient, path: Bytes, data: Bytes): number {
  const fd = create(kernel, path);
  kernel.call("write", fd, data);
  kernel.call("close", fd);
  return data.length;
}
