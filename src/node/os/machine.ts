import { readFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { encode } from "../../base/bytes.ts";
import { SANDBOX_UID } from "../../kernel/filesystem.ts";
import type { Identity } from "../../kernel/system.ts";
import { tryHost } from "../files/errors.ts";

/** Who the user of a workspace is, and the umask that their own shell would have. */
export function describeMachine(): { identity: Identity; umask: number } {
  const uid = process.getuid?.() ?? SANDBOX_UID;
  const user = encode(userName() ?? String(uid));
  const identity = { user, group: user, uid, gid: process.getgid?.() ?? SANDBOX_UID, hostname: encode(hostname()) };
  // Node can read the umask only by setting it for a moment, which races with other threads.
  const umask = /^Umask:\s*(\d+)/m.exec(tryHost(() => readFileSync("/proc/self/status", "latin1")) ?? "")?.[1];
  return { identity, umask: umask === undefined ? 0o022 : Number.parseInt(umask, 8) };
}

/** A container may run as a uid that has no name. */
function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
