import { type Bytes, encode } from "../../base/bytes.ts";
import type { Environment } from "../../kernel/system.ts";

/** What keeps a program from waiting for a person. */
const UNATTENDED: Environment = new Map([
  ["PAGER", "cat"],
  ["GIT_PAGER", "cat"],
  ["EDITOR", "false"],
  ["GIT_EDITOR", "echo 'there is no terminal for an editor' >&2; false"],
  ["GIT_TERMINAL_PROMPT", "0"],
]);

/** Turns off pagers, editors and git's prompt. A value that the app or the script chose stays; the user's own does not. */
export function unattended(env: Environment): Map<Bytes, Bytes> {
  const isChosen = (name: Bytes): boolean => env.has(name) && env.get(name) !== encode(process.env[name] ?? "\0");
  const result = new Map(env);
  for (const [name, value] of UNATTENDED) if (!isChosen(name)) result.set(name, value);
  if (!isChosen("VISUAL")) result.delete("VISUAL");
  // git would prefer ours to them.
  if (!isChosen("GIT_EDITOR") && (isChosen("EDITOR") || isChosen("VISUAL"))) result.delete("GIT_EDITOR");
  return result;
}
