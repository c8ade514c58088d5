import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryHost } from "../files/errors.ts";

export const PRIVATE_FILE = 0o600;
export const DRAFT_PREFIX = "draft-";

export function makePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A free name, for a file that is renamed once it is whole. Pruning removes those that a crash leaves. */
export function draftIn(directory: string): string {
  return join(directory, DRAFT_PREFIX + randomUUID());
}

/** A crash leaves the old file or the new one. */
export function writeWhole(path: string, data: string | Buffer): void {
  const draft = draftIn(dirname(path));
  writeFileSync(draft, data, { mode: PRIVATE_FILE });
  renameSync(draft, path);
}

/** A directory that is missing has none. */
export function namesIn(directory: string): string[] {
  return tryHost(() => readdirSync(directory)) ?? [];
}
