import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, read } from "node:fs";
import { createServer, type Socket } from "node:net";
import { promisify } from "node:util";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { CHUNK_SIZE, type OpenFile } from "../../../kernel/open-file.ts";
import { hostCall } from "../../files/errors.ts";
import { type OnFailure, Pump } from "../pump.ts";

/**
 * Offers a program its input through a named pipe. The reading end stays open here too, which `spawn`'s own pipes do
 * not allow. So what the program has not read can be put back for the next command.
 */
export class InputPipe {
  /** The reading end, for the program to inherit. */
  readonly fd: number;
  readonly #source: OpenFile;
  readonly #pump = new Pump();
  readonly #pumped: Promise<void>;

  constructor(source: OpenFile, onFailure: OnFailure) {
    const path = `\\\\.\\pipe\\nacre-${randomUUID()}`;
    const server = createServer({ pauseOnConnect: true }).listen({ path, exclusive: true });
    const connected = once(server, "connection").finally(() => server.close());
    connected.catch(() => undefined);
    try {
      this.fd = hostCall(() => openSync(path, "r+"));
    } catch (error) {
      server.close();
      throw error;
    }
    this.#source = source.retain();
    this.#pumped = connected.then(([socket]) => this.#fill(socket, onFailure));
  }

  /** Call it once the program is gone. */
  async leave(): Promise<void> {
    this.#pump.stop();
    const buffer = Buffer.alloc(CHUNK_SIZE);
    let rest: Bytes = "";
    for (;;) {
      const { bytesRead = 0 } = await promisify(read)(this.fd, buffer, 0, buffer.length, null).catch(() => ({
        bytesRead: 0,
      }));
      if (bytesRead === 0) break;
      rest += buffer.toString("latin1", 0, bytesRead);
    }
    await this.#pumped;
    closeSync(this.fd);
    if (rest !== "") this.#source.unread(rest);
    this.#source.release();
  }

  /** A write is never cut short, so each byte is either still in the source or in the pipe. */
  async #fill(socket: Socket, onFailure: OnFailure): Promise<void> {
    socket.on("error", () => undefined);
    try {
      while (!this.#pump.stopped) {
        const data = await this.#source.read(CHUNK_SIZE, this.#pump);
        if (data === "" || (await new Promise<unknown>((written) => socket.write(toBuffer(data), written)))) break;
        await new Promise(setImmediate);
      }
    } catch (error) {
      onFailure(error, "read");
    } finally {
      socket.destroy();
    }
  }
}
