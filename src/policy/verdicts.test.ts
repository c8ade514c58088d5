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
    reasons: ["`rm 'a b'` deletes files"],
  });
});

it.each([
  ["find src -name '*.o' -exec rm -rf {} +", "`rm -rf {}` deletes whole directories"],
  ["echo x >> log", "`>> log` edits files"],
  ["echo x > README.md", "`> README.md` changes or replaces existing files"],
  ["git push", "`git push` sends commits to a remote"],
  ["git add .", "`git add .` stages changes"],
  ["npm test", "`npm test` runs the project's tests"],
  ["./tool", "`./tool` runs the program ./tool, which can do anything that you can"],
])("says what %j would do", async (script, reason) => {
  expect((await check(script)).reasons).toEqual([reason]);
});

describe("the spellings of rules", () => {
  const PUSH = [
    "git push",
    "git push *",
    "git push:*",
    "Bash(git push:*)",
    "Bash(git push *)",
    "git push*",
    "git * origin *",
  ];

  it.each(PUSH)("%j names a push", async (rule) => {
    const verdict = async (script, list) => (await check(script, { policy: { [list]: [rule] } })).verdict;
    expect(await verdict("git -C src push origin main", "deny")).toBe("deny");
    expect(await verdict("git status", "deny")).toBe("allow");
    expect(await verdict("git push origin main", "allow")).toBe("allow");
    expect(await verdict("git push origin main --force", "allow")).toBe("ask");
  });

  it.each([
    ["Bash(npm run test:*)", "npm run test:unit", "npm run testing"],
    ["Bash(npm test)", "npm test", "npm test -- -u"],
    ["npm run build-*", "npm run build-docs -- x", "npm run deploy"],
  ])("%j allows %j but not %j", async (rule, allowed, other) => {
    const verdict = async (script) => (await check(script, { policy: { allow: [rule] } })).verdict;
    expect([await verdict(allowed), await verdict(other)]).toEqual(["allow", "ask"]);
  });

  it.each([
    ...[
      "Read(.env)",
      "Bash()",
      "Bash(git push",
      "curl * | sh",
      "a && b",
      "echo > x",
      "^git push",
      "git push.*",
      "A=1 make",
    ],
    ...["--force", "git commit -m 'x", "rm $DIR", "rm, mv"],
  ])("rejects %j", async (rule) => {
    await expect(check("ls", { policy: { deny: ["rm", rule] } })).rejects.toThrow('"policy.deny[1]" can never match');
  });

  it.each([{ allow: ["timeout 5 npm test"] }, { unban: ["crul"] }])("rejects %j", async (policy) => {
    await expect(check("ls", { policy })).rejects.toThrow("can never match");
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
