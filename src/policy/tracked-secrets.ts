import type { Bytes } from "../base/bytes.ts";
import { isWithin, joinPath, resolvePath } from "../base/path.ts";
import { compileGlob, hasGlob } from "../pattern/glob.ts";
import type { TrackedContents } from "./effects.ts";
import type { WorkingTree } from "./git-config.ts";
import type { IndexEntry } from "./git-index.ts";
import type { Places } from "./places.ts";
import { isSecretName } from "./rules/secrets.ts";
import { isSecretFile } from "./secret-files.ts";

const EXCLUSION = /^:(?:[!^]|\(exclude\))/;

/** A tracked file that may hold secrets, and whose contents a git command that runs in `cwd` may print. */
export async function trackedSecret(
  places: Places,
  tree: WorkingTree,
  cwd: Bytes,
  { operands, unstaged, patterns, staysInCwd }: TrackedContents,
): Promise<Bytes | undefined> {
  const included: Bytes[] = [];
  const excluded: Bytes[] = [];
  const revisions: Bytes[] = [];
  for (const { text } of operands) {
    if (EXCLUSION.test(text)) excluded.push(resolvePath(cwd, text.replace(EXCLUSION, "")));
    else if (/[:@~^]/.test(text)) revisions.push(text);
    else if (hasGlob(text, false) || (await places.exists(resolvePath(cwd, text))))
      included.push(resolvePath(cwd, text));
    else revisions.push(text);
  }
  if (included.length === 0 || revisions.some((text) => text.startsWith(":")))
    included.push(staysInCwd ? cwd : tree.top);
  for (const entry of tree.entries()) {
    const path = joinPath(tree.top, entry.path);
    if (!isSecretName(path) || !matchesAny(included, path) || matchesAny(excluded, path)) continue;
    if (unstaged && revisions.length === 0 && (await isUnchanged(places, path, entry))) continue;
    if (await isSecretFile(places, path, patterns)) return entry.path;
  }
  return undefined;
}

/** In a pathspec, `*` matches slashes too. */
function matchesAny(pathspecs: readonly Bytes[], path: Bytes): boolean {
  return pathspecs.some((pathspec) => isWithin(pathspec, path) || compileGlob(pathspec, {}).matches(path));
}

async function isUnchanged(places: Places, path: Bytes, { size, mtimeMs }: IndexEntry): Promise<boolean> {
  const stat = await places.stat(path);
  return stat?.size === size && Math.abs(stat.mtimeMs - mtimeMs) < 1;
}
