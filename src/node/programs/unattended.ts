import { type Bytes, encode } from "../../base/bytes.ts";
import { Sink } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Environment } from "../../kernel/system.ts";

/**
 * An editor for git that runs the one in `key` if that was set at one of `scopes`, and otherwise does `fallback`.
 * git prefers its variables to all configuration, so without this `git -c core.editor=…` would be ignored.
 */
function gitEditor(key: string, scopes: string, fallback: string): Bytes {
  const chosen = `${scopes}) eval "\${e#*\t}" '"$@"';;`;
  return `edit() { e=$(git config --show-scope ${key}); case $e in ${chosen} *) ${fallback};; esac; }; edit`;
}

/** What keeps a program from waiting for a person. git gets its own text back, and refuses an empty message itself. */
const UNATTENDED: Environment = new Map([
  ["PAGER", "cat"],
  ["GIT_PAGER", "cat"],
  ["EDITOR", "false"],
  [
    "GIT_EDITOR",
    gitEditor(
      "core.editor",
      "command*",
      'echo "nacre: there is no terminal for an editor, so ${1##*/} is unchanged" >&2',
    ),
  ],
  ["GIT_SEQUENCE_EDITOR", gitEditor("sequence.editor", "command*|local*", `eval "$(git var GIT_EDITOR)" '"$@"'`)],
  ["GIT_TERMINAL_PROMPT", "0"],
]);

/** Whether the output may be read before the program ends: in a job, after `&`, or in a tool's call that may become one. */
function isWatched(program: Process): boolean {
  const { run, fds } = program;
  if (run.jobOutput || program.ignores("INT")) return true;
  return run.mergedOutput !== undefined && fds.find(1) instanceof Sink;
}

/** Turns off pagers, editors and git's prompt. A value that the app or the script chose stays; the user's own does not. */
export function unattended(program: Process, env: Environment): Map<Bytes, Bytes> {
  const isChosen = (name: Bytes): boolean => env.has(name) && env.get(name) !== encode(process.env[name] ?? "\0");
  const result = new Map(env);
  for (const [name, value] of UNATTENDED) if (!isChosen(name)) result.set(name, value);
  // Python would hold back a server's "Serving" until it had filled a buffer. Without one, it prints several times slower.
  if (isWatched(program) && !isChosen("PYTHONUNBUFFERED")) result.set("PYTHONUNBUFFERED", "1");
  if (!isChosen("VISUAL")) result.delete("VISUAL");
  // git prefers GIT_EDITOR, so our default would override an EDITOR or VISUAL that the script chose.
  if (!isChosen("GIT_EDITOR") && (isChosen("EDITOR") || isChosen("VISUAL"))) result.delete("GIT_EDITOR");
  return result;
}
