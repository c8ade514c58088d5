import { describe, expect, it } from "vitest";
import { useProject } from "../../test/support/policy.ts";
import { BANS } from "./rules/bans.ts";
import { DESTRUCTIONS } from "./rules/destructive.ts";
import { COMMAND_RULES } from "./rules/index.ts";
import { STEERING_VARIABLES } from "./rules/variables.ts";

// Every rule carries its own examples. Nothing is run: each goes through `check`.

const { verdict, check } = useProject();
const examples = (rules, kind) => rules.flatMap((rule) => rule.examples[kind] ?? []);

describe("commands", () => {
  it.each(examples(COMMAND_RULES, "reads"))("%j only reads", async (script) => {
    expect(await check(script)).toMatchObject({ verdict: "allow" });
  });

  it.each(examples(COMMAND_RULES, "edits"))("%j only edits", async (script) => {
    expect(await verdict(script)).toBe("ask");
    expect(await check(script, { policy: { allowEdits: true } })).toMatchObject({ verdict: "allow" });
  });

  it.each(examples(COMMAND_RULES, "asks"))("%j does more", async (script) => {
    expect(await verdict(script, { policy: { allowEdits: true } })).toBe("ask");
  });
});

describe("bans", () => {
  it.each(BANS.flatMap((ban) => ban.examples.banned.map((script) => [script, ban])))("%j", async (script, ban) => {
    const { verdict: found, reasons } = await check(script, { policy: { allow: [script], trustedDirs: ["/"] } });
    expect(found).toBe("deny");
    expect(reasons[0]).toContain(ban.instead);
    expect(await verdict(script, { policy: { unban: ban.names } })).toBe("ask");
  });

  it.each(examples(BANS, "spared"))("spares %j", async (script) => expect(await verdict(script)).not.toBe("deny"));
});

it.each(DESTRUCTIONS)(
  "$example asks, unless a rule spells it out",
  async ({ example, command, flags, operand, reason }) => {
    const policy = { allow: flags || operand ? [command] : ["git"], trustedDirs: ["/"] };
    expect(await check(example, { policy })).toMatchObject({
      verdict: "ask",
      reasons: [expect.stringContaining(reason)],
    });
    expect(await verdict(example, { policy: { allow: [example.replace("-C src ", "")] } })).toBe("allow");
  },
);

it.each(STEERING_VARIABLES)("asks about a variable that $reason", async ({ names, reason }) => {
  for (const name of names.split(/\s+/)) {
    expect((await check(`${name.replace("*", "X")}=x ls`)).reasons).toEqual([expect.stringContaining(reason)]);
  }
});
