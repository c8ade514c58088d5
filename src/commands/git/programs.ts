// The other programs that git runs: hooks, editors and aliases. All are the sandbox's own, and pass the gate.

import type { Bytes } from "../../base/bytes.ts";
import { resolvePath } from "../../base/path.ts";
import { failure } from "./errors.ts";
import type { Repository } from "./repository.ts";

/** Gives false if the hook objects. */
export async function runHook(repo: Repository, name: string, ...args: Bytes[]): Promise<boolean> {
  const cwd = repo.workTree || repo.gitDir;
  const path = resolvePath(cwd, `${repo.config.get("core.hookspath") ?? `${repo.commonDir}/hooks`}/${name}`);
  if (!(await repo.fs.allows(path, "execute"))) return true;
  const status = await repo.process.spawn([path, ...args], { cwd, stdout: repo.process.fds.get(2) });
  repo.forget();
  return status === 0;
}

export async function runShell(repo: Repository, script: Bytes, args: readonly Bytes[] = []): Promise<number> {
  const argv = ["sh", "-c", args.length > 0 ? `${script} "$@"` : script, script, ...args];
  const status = await repo.process.spawn(argv, { cwd: repo.workTree || repo.process.cwd });
  repo.forget();
  return status;
}

export function editorOf({ process: { env }, config }: Repository): Bytes | undefined {
  return env.get("GIT_EDITOR") ?? config.get("core.editor") ?? env.get("VISUAL") ?? env.get("EDITOR");
}

/** Has the user's editor change `text`, in a file of the repository. With no editor, it stays as it is. */
export async function edit(repo: Repository, name: Bytes, text: Bytes, editor = editorOf(repo)): Promise<Bytes> {
  if (!editor) return text;
  await repo.writeState(name, text);
  if (await runShell(repo, editor, [`${repo.gitDir}/${name}`]))
    throw failure(`There was a problem with the editor '${editor}'.`);
  return (await repo.readState(name)) ?? "";
}
