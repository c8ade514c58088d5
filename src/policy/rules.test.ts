import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { useProject } from "../../test/support/policy.ts";
import { BANS } from "./rules/bans.ts";
import { STEERING_VARIABLES } from "./rules/variables.ts";

// Examples of every rule. Nothing is run: each goes through `check`.

const EXAMPLES = JSON.parse(readFileSync(new URL("../../test/cases/policy-rules.json", import.meta.url), "utf8"));
const { verdict, check } = useProject();

describe("commands", () => {
  it.each(EXAMPLES.reads)("%j only reads", async (script) => {
    expect(await check(script)).toMatchObject({ verdict: "allow" });
  });

  it.each(EXAMPLES.edits)("%j only edits", async (script) => {
    expect(await verdict(script)).toBe("ask");
    expect(await check(script, { policy: { allowEdits: true } })).toMatchObject({ verdict: "allow" });
  });

  it.each(EXAMPLES.asks)("%j does more", async (script) => {
    expect(await verdict(script, { policy: { allowEdits: true } })).toBe("ask");
  });
});

describe("bans", () => {
  it.each(BANS.flatMap((ban) => EXAMPLES.banned[ban.names[0]].map((script) => [script, ban])))(
    "%j",
    async (script, ban) => {
      const { verdict: found, reasons } = await check(script, { policy: { allow: [script], trustedDirs: ["/"] } });
      expect(found).toBe("deny");
      expect(reasons[0]).toContain(ban.instead);
      expect(await verdict(script, { policy: { unban: ban.names } })).toBe("ask");
    },
  );

  it.each(EXAMPLES.spared)("spares %j", async (script) => expect(await verdict(script)).not.toBe("deny"));
});

it.each(EXAMPLES.destructive)("%j asks, unless a rule spells it out", async (script) => {
  const [program] = script.split(" ");
  const allow = ["dd", "shred", "truncate"].includes(program) ? [] : [program];
  expect(await verdict(script, { policy: { allow, trustedDirs: ["/"] } })).toBe("ask");
  expect(await verdict(script, { policy: { allow: [script.replace("-C src ", "")] } })).toBe("allow");
});

describe("trust ends at the directory", () => {
  const trust = { policy: { trustedDirs: ["/"] } };

  it.each(EXAMPLES.beyondTrust)("%j asks", async (script) => {
    expect(await check(script, trust)).toMatchObject({
      verdict: "ask",
      reasons: [expect.not.stringContaining("anything")],
    });
  });

  it.each(EXAMPLES.withinTrust)("%j does not", async (script) => {
    expect(await check(script, trust)).toMatchObject({ verdict: "allow" });
  });
});

it.each(STEERING_VARIABLES)("asks about a variable that $reason", async ({ names, reason }) => {
  for (const name of names.split(/\s+/)) {
    expect((await check(`${name.replace("*", "X")}=x ls`)).reasons).toEqual([expect.stringContaining(reason)]);
  }
});
