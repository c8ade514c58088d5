import { expect, test } from "vitest";
import { COMMAND_GROUPS } from "../../src/commands/registry.ts";
import { session } from "../support/run.ts";

const INTRODUCTION = `# Commands

These utilities are built in, beside [the shell's own builtins](bash.md). They follow the versions in Debian 12 (GNU's,
where there is one), and jq is the real jq 1.8. Each lists its options with \`--help\`, and an option that it lacks is an
error that names it. In a workspace, the host's program of the same name is used where there is one.

\`test\`, \`pwd\` and \`kill\` are the shell's builtins even when \`env\` or \`xargs\` runs them.

This page is made from the registry and from each utility's \`--help\`.
`;

async function differencesOf(bash, name) {
  const { stdout, exitCode } = await bash.exec(`env ${name} --help`);
  expect({ name, exitCode }).toEqual({ name, exitCode: 0 });
  const text = /^Differences:(.*)/ms.exec(stdout)?.[1] ?? "";
  return text
    .replace(/^- /gm, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\|*_<[$]/g, "\\$&");
}

test("the page of commands follows the registry", async () => {
  const bash = await session();
  const spelt = (names) => names.map((name) => `\`${name}\``).join(" ");
  const groups = Object.entries(COMMAND_GROUPS).map(([heading, group]) => [heading, Object.keys(group).sort()]);
  const namesByDifference = new Map();
  for (const name of groups.flatMap(([, names]) => names).sort()) {
    const text = await differencesOf(bash, `'${name}'`);
    if (text) namesByDifference.set(text, [...(namesByDifference.get(text) ?? []), name]);
  }
  const page = [
    INTRODUCTION,
    "| Group | Commands |\n|---|---|",
    ...groups.map(([heading, names]) => `| ${heading} | ${spelt(names)} |`),
    "\n## Known differences\n\n| Command | Difference |\n|---|---|",
    ...[...namesByDifference].map(([text, names]) => `| ${spelt(names)} | ${text} |`),
  ];
  await expect(`${page.join("\n")}\n`).toMatchFileSnapshot("../../docs/commands.md");
});
