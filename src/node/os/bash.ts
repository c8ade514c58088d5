import type { Bytes } from "../../base/bytes.ts";
import type { Platform } from "../../kernel/platform.ts";
import { findExecutable } from "./executables.ts";
import { ask } from "./helper.ts";

/** The bash on PATH, if it is later than 4.0. The one that macOS comes with is not. */
export async function findSystemBash(platform: Platform): Promise<Bytes | { problem: string }> {
  const bash = platform.posix ? findExecutable("bash", platform) : undefined;
  const version = bash && (await ask(platform.toHost(bash), ["--norc", "-c", 'echo "$BASH_VERSION"'], {}))?.trim();
  if (bash && version && Number.parseFloat(version) > 4) return bash;
  if (!platform.posix) return { problem: "a Unix host" };
  return { problem: version ? `the one on PATH is ${version}` : "there is none on PATH" };
}
