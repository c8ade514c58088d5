import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { createBash } from "../../src/index.ts";

const FILES = ["project/README.md", "project/src/a.ts", "project/src/lib/b.ts", "project/.git/config", "other/key"];

/**
 * A workspace for `check`, shared by the tests of one file, beside a directory `other` that is outside it.
 * `links` maps names in the workspace to their targets.
 */
export function useProject({ files = [], links = {} } = {}) {
  const parent = realpathSync(mkdtempSync(join(tmpdir(), "nacre-test-")));
  const workspace = join(parent, "project");
  const prepare = (path) => {
    mkdirSync(dirname(path), { recursive: true });
    return path;
  };
  for (const name of [...FILES, ...files.map((file) => `project/${file}`)])
    writeFileSync(prepare(join(parent, name)), "");
  for (const [name, target] of Object.entries(links)) symlinkSync(target, prepare(join(workspace, name)));

  const sessions = new Map();
  afterAll(async () => {
    for (const bash of sessions.values()) await bash.close();
    rmSync(parent, { recursive: true, force: true });
  });
  const check = async (script, options = {}) => {
    const key = JSON.stringify(options);
    if (!sessions.has(key)) sessions.set(key, await createBash({ workspace, ...options }));
    return sessions.get(key).check(script);
  };
  return { workspace, check, verdict: async (script, options) => (await check(script, options)).verdict };
}
