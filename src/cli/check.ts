import { createBash } from "../bash.ts";
import { parseFlags } from "./flags.ts";
import { readScript, SCRIPT_FLAGS } from "./script-flags.ts";
import { optionsFromFlags } from "./session-flags.ts";

const EXIT_CODES = { allow: 0, ask: 1, deny: 2 } as const;

export async function checkCommand(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, SCRIPT_FLAGS, 1);
  const script = await readScript(positionals[0], flags.file);
  // A plain sandbox has no policy to ask, so the question is about this directory.
  const workspace = flags.workspace ?? (flags.config === undefined ? "." : undefined);
  const bash = await createBash(await optionsFromFlags({ ...flags, workspace }));
  try {
    const check = await bash.check(script);
    console.log(flags.json ? JSON.stringify(check) : [check.verdict, ...check.reasons].join("\n  "));
    return EXIT_CODES[check.verdict];
  } finally {
    await bash.close();
  }
}
