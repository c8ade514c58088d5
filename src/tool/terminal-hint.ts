import type { Result } from "../session/options/options.ts";

const TAIL_LENGTH = 2000;

/** How programs complain that they have no terminal, or no input. */
const COMPLAINT = new RegExp(
  [
    /(?:not|isn't) (?:an? |to a |from a |on a |attached to a |running in a )?(?:interactive )?(?:terminal|tty)\b/,
    /(?:no|needs an?|requires an?|without an?) (?:controlling |interactive )?(?:terminal|tty)\b/,
    /(?:terminal|tty) is required|must be (?:a|run (?:from|in) a) (?:terminal|tty)|terminal prompts disabled/,
    /\/dev\/tty'?: |inappropriate ioctl|\bENOTTY\b|failed tty get|error opening terminal|open terminal failed/,
    /TERM environment variable not set|could not find terminal|raw ?mode is not|EOF when reading a line|\bBdbQuit\b/,
  ]
    .map((part) => part.source)
    .join("|"),
  "i",
);

/** A prompt that met the end of input, after which many programs exit with 0. */
const LAST_PROMPT = /(?:^>>> |^\((?:Pdb|gdb|lldb)\) (?:quit)?|\[y[,/]n[^\n\]]*\]\?? ?|^package name: \(.*\) )\s*$/i;

/** A line for the model, if a script without a terminal seems to have needed one. */
export function terminalHint({ output, exitCode, status }: Result, inputTool: string): string | undefined {
  const tail = output.slice(-TAIL_LENGTH);
  const lastLine = tail.slice(tail.trimEnd().lastIndexOf("\n") + 1);
  // An editor warns at its start, and then waits until the time runs out.
  const complained = exitCode !== 0 && (COMPLAINT.test(tail) || COMPLAINT.test(output.slice(0, TAIL_LENGTH)));
  if (status === "denied" || !(complained || LAST_PROMPT.test(lastLine))) return undefined;
  return `It seems to want a terminal. Run it again with tty: true, and type into it with ${inputTool}.`;
}
