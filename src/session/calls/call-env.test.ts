import { expect, test } from "vitest";
import { session, temporaryDirectory } from "../../../test/support/run.ts";

const SHOW = 'echo "${A-unset}|${B-unset}|${C-unset}"';

test.each([
  ["builtin", false],
  ["builtin", true],
  ["system", false],
  ["system", true],
])("env holds for one call (engine %s, shared %s)", async (engine, shared) => {
  const bash = await session({
    workspace: temporaryDirectory(),
    policy: false,
    engine,
    shared,
    env: { set: { A: "own" } },
  });
  const env = { A: "it's $(x)\né", B: "new" };
  for (const _ of ["first call", "later call"]) {
    const { output } = await bash.exec(`declare -x C=kept; sh -c '${SHOW}'; B=changed`, { env });
    expect(output).toBe(`${env.A}|new|kept\n`);
    expect((await bash.exec(`sh -c '${SHOW}'`)).output).toBe(`own|unset|${shared ? "kept" : "unset"}\n`);
  }
});

test.each(["builtin", "system"])("env ends with its call even if it is made read-only (engine %s)", async (engine) => {
  const bash = await session({ workspace: temporaryDirectory(), policy: false, engine, shared: true });
  await bash.exec("A=own; set -eu");
  await bash.exec("readonly A B", { env: { A: "a", B: "b" } });
  expect((await bash.exec(`${SHOW}; printenv A || A=free`)).output).toBe("own|unset|unset\n");
});

test("a name that no shell variable can have is refused", async () => {
  await expect((await session()).exec("true", { env: { "A;B": "" } })).rejects.toThrow("variable's name");
});

test("a custom command runs scripts of its own, under the call's bans and limits", async () => {
  const run = async ({ args, exec, stdout }) => {
    await stdout.write(JSON.stringify(await exec(args[0], { stdin: "in", env: { B: "b" }, cwd: "/tmp" })));
  };
  const customCommands = { inner: { description: "Runs a script", run } };
  const bash = await session({ customCommands, policy: true, approve: () => "once" });
  const { stdout } = await bash.exec(`A=a inner 'cat; echo $A$B $PWD >&2; exit 4'`);
  expect(JSON.parse(stdout)).toEqual({ stdout: "in", stderr: "ab /tmp\n", exitCode: 4 });
  expect((await bash.exec("inner 'sudo true'")).status).toBe("denied");
  expect((await bash.exec("inner 'sleep 9'", { timeoutMs: 50 })).status).toBe("timeout");
});

test("in a workspace too, a custom command's script has the app's commands", async () => {
  const customCommands = { inner: () => 7, outer: async ({ exec }) => (await exec("inner")).exitCode };
  const bash = await session({ workspace: temporaryDirectory(), customCommands, approve: () => "once" });
  expect((await bash.exec("outer")).exitCode).toBe(7);
});
