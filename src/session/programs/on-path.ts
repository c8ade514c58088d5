import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import type { FileSystem } from "../../kernel/filesystem.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Environment } from "../../kernel/system.ts";

/** A quick look for a program, for when there is no process to search with. */
export async function isOnPath(name: Bytes, platform: Platform, files: FileSystem, env: Environment): Promise<boolean> {
  for (const directory of env.get("PATH")?.split(":") ?? []) {
    for (const file of platform.executableNames(name)) if (await files.tryStat(joinPath(directory, file))) return true;
  }
  return false;
}
