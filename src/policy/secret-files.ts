import type { Bytes } from "../base/bytes.ts";
import { basename, joinPath } from "../base/path.ts";
import { compileGlob } from "../pattern/glob.ts";
import type { Search } from "./effects.ts";
import { DEPENDENCIES, type Places } from "./places.ts";
import { holdsNoSecret, isSecretName } from "./rules/secrets.ts";

/** A search for secret files looks at this many names, those nearest the top first. */
const MOST_ENTRIES = 100_000;

/** Whether reading the file, or searching it for `patterns`, may show a secret. */
export async function isSecretFile(places: Places, path: Bytes, patterns?: readonly Bytes[]): Promise<boolean> {
  const real = await places.real(path);
  if (!(isSecretName(path) || isSecretName(real)) || (await places.isDirectory(real))) return false;
  const text = await places.text(real);
  if (text === undefined) return true;
  return !holdsNoSecret(real, text) && (patterns?.some((pattern) => mayMatch(pattern, text)) ?? true);
}

/** A file below `root` from which a command that reads the whole tree would show a secret. */
export async function secretBelow(
  places: Places,
  root: Bytes,
  search: Search,
  isTracked: (path: Bytes) => Promise<boolean>,
): Promise<Bytes | undefined> {
  const [only, except] = [search.only, search.except].map((globs) => globs?.map((glob) => compileGlob(glob, {})));
  const pending = [root];
  let seen = 0;
  for (const directory of pending) {
    const entries = await places.list(directory);
    seen += entries.length;
    if (directory !== root && entries.some(({ name }) => name === "CACHEDIR.TAG")) continue;
    for (const { name, kind } of entries) {
      if ((search.skipsHidden && name.startsWith(".")) || except?.some((glob) => glob.matches(name))) continue;
      // Of git's own files, only the configuration can hold a token.
      const path = joinPath(directory, name === ".git" && kind === "directory" ? ".git/config" : name);
      if (kind === "directory" && name !== ".git") {
        if (!DEPENDENCIES.has(name) && !search.shallow) pending.push(path);
      } else if (
        (kind === "symlink" || isSecretName(path)) &&
        (only?.some((glob) => glob.matches(basename(path))) ?? true)
      ) {
        if ((await isSecretFile(places, path, search.patterns)) && (!search.tracked || (await isTracked(path))))
          return path;
      }
    }
    if (seen > MOST_ENTRIES) break;
  }
  return undefined;
}

/** It is sure of a miss only if each branch of the pattern needs a word that the text lacks, in any dialect. */
function mayMatch(pattern: Bytes, text: Bytes): boolean {
  const hasGroup = pattern.includes("(") && pattern.includes(")");
  if (hasGroup && /\)\\?[?*{]|\(\?/.test(pattern)) return true;
  if (/\\[xupPQc0]|\[[^\]]*[|\\]|\[\^?\]/.test(pattern)) return true;
  const haystack = text.toLowerCase();
  return pattern.split(/\\?\||\n/).some((branch) => {
    const needed = branch.replace(/\[.*\]|\\?\w\\?[?*]|\\?\w?\\?\{[^}]*\}|\\./g, " ").match(/\w+/g) ?? [];
    return needed.every((word) => haystack.includes(word.toLowerCase()));
  });
}
