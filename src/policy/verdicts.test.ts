import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { useProject } from "../../test/support/policy.ts";

const { workspace, check } = useProject({
  files: ["odd/--pre=sh", "bare/HEAD", "bare/objects/x"],
  links: {
    "links/out": "../../other",
    "links/key": "../../other/key",
    "links/gone": "../../other/new",
    inner: "src/lib",
    git: ".git",
  },
});

const SETUPS = {
  default: true,
  rules: {
    allow: ["npm test", "git commit", "git push", "rm", "git clean -f", "./build.sh"],
    deny: ["git push origin main", "cat", "git commit --no-verify"],
    unban: ["sudo", "go install"],
  },
  messages: { allow: ["git commit", "gh pr create"] },
  edits: { allowEdits: true },
  trust: { trustedDirs: [join(workspace, "src"), join(workspace, "../other")] },
};

const TABLE = readFileSync(new URL("../../test/cases/verdicts.txt", import.meta.url), "utf8")
  .trimEnd()
  .split("\n\n== ")
  .slice(1)
  .flatMap((section) => {
    const [heading, ...scripts] = section.split("\n$ ");
    const [verdict, , setup] = heading.split(" ");
    return scripts.map((script) => [verdict, setup, script]);
  });

describe.each([
  ["builtin", "allow"],
  ["system", "ask"],
])("with the %s engine", (engine, gate) => {
  it.each(TABLE)("%s (%s): %j", async (verdict, setup, script) => {
    const found = await check(script, { engine, policy: SETUPS[setup] });
    expect(found.verdict, found.reasons.join("\n")).toBe(verdict === "gate" ? gate : verdict);
  });
});

it.each([
  ["curl -s localhost:3000/api | jq .", "allow"],
  ["/usr/bin/curl localhost", "deny"],
  ["timeout 5 curl localhost", "deny"],
  ["sh -c 'curl localhost'", "deny"],
  ["wget localhost", "deny"],
])("with a network policy, only the built-in curl is spared: %s", async (script, verdict) => {
  const options = { network: { policy: { allow: [{ hostname: "localhost" }] } }, policy: { allow: ["curl"] } };
  expect((await check(script, options)).verdict).toBe(verdict);
});

it("lists the commands, wrapped ones too, and gives the reasons", async () => {
  expect(await check("ls | env rm 'a b'")).toEqual({
    verdict: "ask",
    commands: ["ls", "env rm 'a b'", "rm 'a b'"],
    reasons: ["`rm 'a b'` is not known to only read"],
  });
});

it("asks about what is too large to check, and still sees a ban at its start", async () => {
  expect((await check(`ls ${"a ".repeat(10_000)}`)).reasons).toEqual(["`ls` has too many operands to be checked"]);
  expect((await check(`sed "${"p;".repeat(20_000)}" README.md`)).reasons[0]).toContain("too long to be checked");
  expect((await check(`curl ${"a ".repeat(10_000)}`)).verdict).toBe("deny");
  expect((await check(`${"env ".repeat(5000)}ls`)).reasons).toEqual(["it nests too many wrappers to be checked"]);
});

it("judges scripts that are nested to the limit", async () => {
  expect((await check(`${"( ".repeat(900)}rm x${" )".repeat(900)}`)).verdict).toBe("ask");
  expect((await check(`${"echo $(".repeat(900)}rm x${")".repeat(900)}`)).verdict).toBe("ask");
  expect((await check(`${"env  ".repeat(900)}curl`)).verdict).toBe("deny");
});
