import { text } from "node:stream/consumers";
import { nodeHost } from "../node/host.ts";
import { openSession } from "../session/open.ts";
import type { Check } from "../session/options/options.ts";
import { parseFlags } from "./flags.ts";
import { type HookRequest, hookFor, parsePayload } from "./hooks.ts";
import { readScript, SCRIPT_FLAGS } from "./script-flags.ts";
import { optionsFromFlags } from "./session-flags.ts";

const EXIT_CODES = { allow: 0, ask: 1, deny: 2 } as const;
const FLAGS = { ...SCRIPT_FLAGS, hook: { type: "string" } } as const;

type Flags = ReturnType<typeof parseFlags<typeof FLAGS>>["values"];

export async function checkCommand(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, FLAGS, 1);
  if (flags.hook !== undefined) {
    if (positionals.length > 0 || flags.file !== undefined) throw new Error("--hook takes its script from stdin");
    return answerHook(flags.hook, flags);
  }
  const check = await judge(await readScript(positionals[0], flags.file), flags);
  console.log(flags.json ? JSON.stringify(check) : [check.verdict, ...check.reasons].join("\n  "));
  return EXIT_CODES[check.verdict];
}

/** Whatever goes wrong here exits with 2, on which all four agents block the call. */
async function answerHook(agent: string, flags: Flags): Promise<number> {
  const hook = hookFor(agent);
  const payload = parsePayload(await text(process.stdin));
  const request = hook.read(payload);
  const check = request && (await judge(request.script, flags, request));
  const reason = `Nacre: ${check?.reasons.join("; ") || check?.verdict}`;
  console.log(JSON.stringify(check ? hook.answer(check.verdict, reason, payload) : {}));
  return 0;
}

async function judge(script: string, flags: Flags, hooked?: HookRequest): Promise<Check> {
  const options = await optionsFromFlags(flags);
  // Nothing may run here, and that includes the script that sets a worktree up.
  if (typeof options.worktree === "object") options.worktree = { ...options.worktree, setup: undefined };
  // An agent's script runs on the real files, whatever else the configuration describes.
  if (hooked) {
    Object.assign(options, { worktree: undefined, filesystem: undefined, cwd: undefined, files: undefined });
    options.policy ||= true;
  }
  // Unless a file describes a sandbox, the question is about this directory.
  const isSandbox = flags.config !== undefined && (options.filesystem ?? options.cwd ?? options.files) !== undefined;
  const session = await openSession(nodeHost, isSandbox ? options : { workspace: hooked?.root ?? ".", ...options });
  try {
    // Whoever asks will run the script in a shell of their own, unless the question is what auto mode would do.
    const isForeign = hooked !== undefined || !(flags.auto && session.parts.settings.auto);
    return await session.check(script, hooked?.cwd, isForeign);
  } finally {
    await session.close();
  }
}
