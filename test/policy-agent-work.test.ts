import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { session, temporaryDirectory } from "./support/run.ts";

// Holds the policy to what the recorded agent commands really do to their files.

const read = (name) => readFileSync(new URL(`cases/${name}`, import.meta.url), "utf8");
const CASES = read("agent-work.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const FIXTURE = JSON.parse(read("fixture.json"));

function snapshot(directory) {
  return ["", ...readdirSync(directory, { recursive: true }).sort()].map((name) => {
    const { mode, size, ctimeNs } = lstatSync(join(directory, name), { bigint: true });
    return `${name} ${mode} ${size} ${ctimeNs}`;
  });
}

it.each(["builtin", "system"])(
  "what the %s engine runs unasked changes no file",
  { timeout: 120_000 },
  async (engine) => {
    const workspace = temporaryDirectory(FIXTURE);
    const bash = await session({ workspace, engine });
    const before = snapshot(workspace);
    const allowed = new Set();
    for (const { id, script } of CASES) {
      if ((await bash.check(script)).verdict !== "allow") continue;
      allowed.add(id);
      const { status, stderr } = await bash.exec(script);
      expect(status, `${id}: ${stderr}`).toBe("exited");
      expect(snapshot(workspace), id).toEqual(before);
    }
    const writes = /> pats|>> \.gitignore/;
    const reading = CASES.filter(({ id, script }) => /^(explore|grep|rg)-/.test(id) && !writes.test(script));
    const unasked = reading.filter(({ id }) => allowed.has(id));
    console.info(
      `${engine}: ${allowed.size} of ${CASES.length} unasked; ${unasked.length} of ${reading.length} searches`,
    );
    expect(unasked.length / reading.length).toBeGreaterThanOrEqual(0.9);
  },
);
