import { homedir } from "node:os";
import type { HostPath } from "../base/path.ts";
import { OptionError } from "../base/shape.ts";
import { systemError } from "../kernel/errno.ts";
import type { Platform } from "../kernel/platform.ts";
import type { WorktreeOptions } from "../session/options/options.ts";
import type { Setup } from "../session/setup.ts";
import type { Workspace } from "../session/workspace.ts";
import { tryHost } from "./files/errors.ts";
import { HostStore } from "./files/store.ts";

export async function openWorkspace(
  directory: string,
  worktree: boolean | WorktreeOptions | undefined,
  platform: Platform,
  onClose: Setup["onClose"],
): Promise<Workspace> {
  const given = realDirectory(directory);
  const origin = platform.toVirtual(given);
  // An account may have no home, as in a container that runs under a bare user id.
  const home = platform.toVirtual(tryHost(homedir) || "/");
  if (!worktree) return { hostPath: given, path: origin, origin, home, worktree: undefined };
  const { openWorktree } = await import("./worktrees/open.ts");
  const opened = await openWorktree(given, worktree === true ? {} : worktree);
  onClose(() => opened.close());
  const hostPath = realDirectory(opened.directory);
  return { hostPath, path: platform.toVirtual(hostPath), origin, home, worktree: opened.worktree };
}

function realDirectory(directory: string): HostPath {
  try {
    return new HostStore(directory).onHost.root;
  } catch (error) {
    throw new OptionError(["workspace"], `cannot use "${directory}" as the workspace: ${systemError(error).message}`);
  }
}
