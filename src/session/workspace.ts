import type { Platform } from "../host/platform.ts";
import { HostStore } from "../host/store.ts";
import { systemError } from "../kernel/errno.ts";
import type { HostPath } from "../kernel/path.ts";
import type { WorktreeOptions } from "./options.ts";
import type { Setup, Workspace } from "./setup.ts";
import { OptionError } from "./shape.ts";

export async function openWorkspace(
  directory: string,
  worktree: boolean | WorktreeOptions | undefined,
  platform: Platform,
  onClose: Setup["onClose"],
): Promise<Workspace> {
  const given = realDirectory(directory);
  const origin = platform.toVirtual(given);
  if (!worktree) return { hostPath: given, path: origin, origin, worktree: undefined };
  const { openWorktree } = await import("./worktree.ts");
  const opened = await openWorktree(given, worktree === true ? {} : worktree);
  onClose(() => opened.close());
  const hostPath = realDirectory(opened.directory);
  return { hostPath, path: platform.toVirtual(hostPath), origin, worktree: opened.worktree };
}

function realDirectory(directory: string): HostPath {
  try {
    return new HostStore(directory).onHost.root;
  } catch (error) {
    throw new OptionError(["workspace"], `cannot use "${directory}" as the workspace: ${systemError(error).message}`);
  }
}
