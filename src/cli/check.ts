import { nodeHost } from "../node/host.ts";
import { openSession } from "../session/open.ts";
import { parseFlags } from "./flags.ts";
import { readScript, SCRIPT_FLAGS } from "./script-flags.ts";
import { optionsFromFlags } from "./session-flags.ts";

const EXIT_CODES = { allow: 0, ask: 1, deny: 2 } as const;

export async function checkCommand(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, SCRIPT_FLAGS, 1);
  const script = await readScript(positionals[0], flags.file);
  const options = await optionsFromFlags(flags);
  // Nothing may run here, and that includes the script that sets a worktree up.
  if (typeof options.worktree === "object") options.worktree = { ...options.worktree, setup: undefined };
  // Unless a file describes a sandbox, the question is about this directory.
  const isSandbox = flags.config !== undefined && (options.filesystem ?? options.cwd ?? options.files) !== undefined;
  const session = await openSession(nodeHost, isSandbox ? options : { workspace: ".", ...options });
  try {
    // Whoever asks will run the script in a shell of their own, unless the question is what auto mode would do.
    const check = await session.check(script, undefined, !(flags.auto && session.parts.settings.auto));
    console.log(flags.json ? JSON.stringify(check) : [check.verdict, ...check.reasons].join("\n  "));
    return EXIT_CODES[check.verdict];
  } finally {
    await session.close();
  }
}
