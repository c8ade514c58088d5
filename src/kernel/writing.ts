import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import { hasCode } from "./errno.ts";
import { CHUNK_SIZE, type OpenFile } from "./open-file.ts";
import type { Process } from "./process.ts";

/** One write of a process, with what it costs in time and memory, and SIGPIPE if nobody reads it. */
export function writePaced(process: Process, file: OpenFile, data: Bytes, willSave: boolean): Maybe<void> {
  let blocked: Maybe<void>;
  try {
    blocked = file.write(data, process, willSave);
  } catch (error) {
    fail(process, error);
  }
  return blocked ? finish(process, blocked, data.length) : process.tick(1 + (data.length >> 8));
}

async function finish(process: Process, blocked: Promise<void>, size: number): Promise<void> {
  const written = blocked.catch((error: unknown) => fail(process, error));
  // If `hold` throws, the write is never awaited, and its failure would be an unhandled rejection.
  written.catch(() => undefined);
  // A large write that its reader has yet to take counts against the memory limit.
  const held = size > CHUNK_SIZE ? size : 0;
  process.hold(held);
  try {
    await written;
  } finally {
    process.hold(-held);
  }
  await process.tick(1 + (size >> 8));
}

function fail(process: Process, error: unknown): never {
  if (hasCode(error, "EPIPE")) process.kill("PIPE");
  process.checkAlive();
  throw error;
}
