import { OptionError } from "../base/shape.ts";
import type { Approver } from "./options/options.ts";
import type { Session } from "./session.ts";

const OUTPUT_SHOWN = 2000;

/** Runs `worktree.setup` as the session's first call. If it fails, the session is closed and its worktree removed. */
export async function setUpWorktree(session: Session, script: string): Promise<void> {
  const { settings, workspace } = session.parts;
  // Giving the script approves it. Any other question is still the user's to answer.
  const approve: Approver = (request, context) =>
    request.kind === "command" ? "once" : (settings.options.approve?.(request, context) ?? "deny");
  const { exitCode, output } = await session.begin(script, { approve, description: "set up the worktree" }).job.done;
  if (exitCode === 0) return;
  await session.close();
  await workspace?.worktree?.remove({ force: true });
  const message = `the worktree's setup failed with exit code ${exitCode}:\n${output.slice(-OUTPUT_SHOWN)}`;
  throw new OptionError(["worktree", "setup"], message.trimEnd());
}
