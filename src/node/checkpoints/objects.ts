import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import { hostCall } from "../files/errors.ts";
import { draftIn, makePrivateDirectory, PRIVATE_FILE, writeWhole } from "./private-files.ts";

/** Contents up to this size are hashed in memory, and not written if they are stored already. */
const MOST_HELD = 4 * 1024 * 1024;

/** The contents of files and the listings of directories, each stored once under its SHA-256. */
export class Objects {
  readonly directory: string;
  /** Bytes stored by this process, which tell it when to prune. */
  written = 0;

  constructor(directory: string) {
    this.directory = directory;
  }

  pathOf(hash: string): string {
    return `${this.directory}/${hash.slice(0, 2)}/${hash.slice(2)}`;
  }

  /** Undefined if it is not stored. */
  sizeOf(hash: string): number | undefined {
    return fs.statSync(this.pathOf(hash), { throwIfNoEntry: false })?.size;
  }

  put(data: Buffer): string {
    const hash = createHash("sha256").update(data).digest("hex");
    this.#store(hash, data.length, (path) => writeWhole(path, data));
    return hash;
  }

  async putChunks(chunks: AsyncIterable<Bytes>, expectedSize: number): Promise<string> {
    if (expectedSize > MOST_HELD) return this.#putStream(chunks);
    let data = "";
    for await (const chunk of chunks) data += chunk;
    return this.put(toBuffer(data));
  }

  read(hash: string): Buffer {
    const data = fs.readFileSync(this.pathOf(hash));
    if (createHash("sha256").update(data).digest("hex") !== hash) throw new Error(`${this.pathOf(hash)} is damaged`);
    return data;
  }

  /** Throws after the last chunk if the contents are not what was stored. */
  *chunksOf(hash: string): Generator<Bytes> {
    const fd = hostCall(() => fs.openSync(this.pathOf(hash), "r"));
    const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
    const digest = createHash("sha256");
    try {
      for (let size = fs.readSync(fd, buffer); size > 0; size = fs.readSync(fd, buffer)) {
        digest.update(buffer.subarray(0, size));
        yield buffer.toString("latin1", 0, size);
      }
    } finally {
      fs.closeSync(fd);
    }
    if (digest.digest("hex") !== hash) throw new SystemError("EIO", undefined, "Its stored copy is damaged");
  }

  async #putStream(chunks: AsyncIterable<Bytes>): Promise<string> {
    const draft = draftIn(join(this.directory, ".."));
    const digest = createHash("sha256");
    const file = await fs.promises.open(draft, "wx", PRIVATE_FILE);
    try {
      try {
        for await (const chunk of chunks) {
          digest.update(chunk, "latin1");
          fs.writeFileSync(file.fd, chunk, "latin1");
        }
      } finally {
        await file.close();
      }
      const hash = digest.digest("hex");
      this.#store(hash, fs.statSync(draft).size, (path) => fs.renameSync(draft, path));
      return hash;
    } finally {
      await fs.promises.rm(draft, { force: true });
    }
  }

  /** One of the wrong size, as a power cut can leave, is written again. */
  #store(hash: string, size: number, write: (path: string) => void): void {
    if (this.sizeOf(hash) === size) return;
    makePrivateDirectory(dirname(this.pathOf(hash)));
    write(this.pathOf(hash));
    this.written += size;
  }
}
