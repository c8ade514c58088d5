import { randomUUID } from "node:crypto";
import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { errorCode, tryHost } from "../files/errors.ts";
import { makePrivateDirectory, namesIn, PRIVATE_FILE } from "./private-files.ts";

const RENEW_MS = 5000;
/** A claim that has not been renewed for this long is abandoned, even if its process id is in use. */
const STALE_MS = 60_000;
const LONGEST_PAUSE_MS = 100;
const HOST = encodeURIComponent(hostname());

/**
 * Runs `work` while no other process does. Each contender writes a file of its own into `directory`, and holds the
 * lock if it then sees no other. Nobody takes over another's file, so clearing up after a crash has no race.
 */
export async function withLock<T>(directory: string, work: () => Promise<T>): Promise<T> {
  const name = `${process.pid}@${HOST}@${randomUUID()}`;
  const claim = join(directory, name);
  for (let pause = 2; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    makePrivateDirectory(directory);
    writeFileSync(claim, "", { mode: PRIVATE_FILE });
    if (namesIn(directory).every((other) => other === name || removeIfAbandoned(directory, other))) break;
    rmSync(claim, { force: true });
    await delay(Math.random() * pause);
  }
  const renewal = setInterval(() => tryHost(() => utimesSync(claim, new Date(), new Date())), RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    rmSync(claim, { force: true });
  }
}

function removeIfAbandoned(directory: string, name: string): boolean {
  const [pid, host] = name.split("@");
  const renewedAt = tryHost(() => statSync(join(directory, name)).mtimeMs) ?? 0;
  if (Date.now() - renewedAt < STALE_MS && (host !== HOST || isRunning(Number(pid)))) return false;
  rmSync(join(directory, name), { force: true });
  return true;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
