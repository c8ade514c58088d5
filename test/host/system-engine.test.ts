import { expect, test } from "vitest";
import { createBash } from "../../src/index.ts";
import { catchWarnings, programDirectory, stubEnv, workspace } from "../support/host.ts";
import { temporaryDirectory } from "../support/run.ts";

const engine = "system";

test.each([false, true])(
  "the script runs as under bash -c, and no list of processes shows it (shared: %s)",
  async (shared) => {
    const { bash } = await workspace({ engine, shared });
    const result = await bash.exec(
      "echo $0 $# $LINENO\nno-such\ntrap 'echo trapped' ERR\nps -o args= -p $$ | grep -c 'no.such'",
    );
    expect(result).toMatchObject({ stdout: "bash 0 1\n0\ntrapped\n", exitCode: 1 });
    expect(result.stderr).toBe("bash: line 2: no-such: command not found\n");
  },
);

test("a shared shell carries variables, functions, aliases, options and the directory", async () => {
  const { bash, directory } = await workspace({ engine, shared: true, env: { set: { GONE: "x" } } }, { "d/f": "" });
  await bash.exec(`s=$'a\\n\\xff"'; export E=1; declare -A m=([k]=v); unset GONE; shopt -s extglob; set -o pipefail; umask 027
    alias hi='echo hello'; cd d; f() { echo "f $1"; }; export -f f`);
  const result = await bash.exec(`printf %q\\\\n "$s"; printenv E GONE; echo \${m[k]} @(f); hi; bash -c 'f 1'; umask
    false | true || echo failed; cd - > /dev/null; pwd; cd d`);
  expect(result).toMatchObject({ stderr: "", cwd: `${directory}/d` });
  expect(result.stdout).toBe(`$'a\\n\\377"'\n1\nv f\nhello\nf 1\n0027\nfailed\n${directory}\n`);
});

test("a shared shell carries the directory stack", async () => {
  const { bash, directory } = await workspace({ engine, shared: true }, { "a b/c/f": "" });
  await bash.exec("pushd 'a b'; pushd c");
  expect((await bash.exec("set -x; set +x")).output).toBe("+ set +x\n");
  expect((await bash.exec("popd; popd")).output).toBe(`${directory}/a b ${directory}\n${directory}\n`);
});

test("a call that is stopped leaves the state as it was", async () => {
  const { bash } = await workspace({ engine, shared: true });
  await bash.exec("x=1");
  await bash.exec("x=2; sleep 30", { timeoutMs: 300 });
  expect((await bash.exec("echo $x")).output).toBe("1\n");
});

test("a syntax error names eval, and comes after what the lines before it print", async () => {
  const { bash } = await workspace({ engine });
  expect(await bash.exec("echo a\nfi")).toMatchObject({
    stdout: "a\n",
    stderr: expect.stringContaining("eval"),
    exitCode: 2,
  });
});

test("policy sees only the script's text", async () => {
  const { bash } = await workspace({ engine, policy: { deny: ["touch"] }, approve: () => "once" });
  expect((await bash.exec("touch a")).status).toBe("denied");
  expect((await bash.exec("c=touch; $c b; ls")).stdout).toBe("b\n");
});

test("it needs a recent bash", async () => {
  const bin = programDirectory({ bash: "#!/bin/sh\necho 3.2.57" });
  stubEnv("PATH", bin);
  await expect(createBash({ engine, workspace: bin })).rejects.toThrow("the one on PATH is 3.2.57");
});

test.each(["x=1; exit 3", "x=1; set -e; false", "x=1; trap 'echo bye' EXIT", "x=1; exec > /dev/null; IFS=:; set -fu"])(
  "state outlasts %s",
  async (script) => {
    const { bash } = await workspace({ engine, shared: true });
    await bash.exec(script);
    expect(await bash.exec("echo $x")).toMatchObject({ output: "1\n", exitCode: 0 });
  },
);

test("tracing shows the script alone", async () => {
  const { bash } = await workspace({ engine, shared: true });
  expect((await bash.exec("set -x")).stderr).toBe("");
  expect((await bash.exec("echo a; exit 2")).stderr).toBe("+ echo a\n+ exit 2\n");
  expect((await bash.exec("x=1; set +x")).stderr).toBe("+ x=1\n+ set +x\n");
  expect((await bash.exec("echo $x $0 $BASH_ENV")).output).toBe("1 bash\n");
});

test("a fresh shell carries nothing", async () => {
  const { bash, directory } = await workspace({ engine });
  await bash.exec("x=1; cd /");
  expect((await bash.exec('echo "$x$PWD"')).stdout).toBe(`${directory}\n`);
});

test("what it cannot honour is an error", async () => {
  const options = { engine, workspace: temporaryDirectory() };
  for (const limit of ["maxCommandCount", "maxLoopIterations", "maxMemorySize", "maxDepth", "maxProcesses"])
    await expect(createBash({ ...options, limits: { [limit]: 5_000_000 } })).rejects.toThrow(limit);
  await expect(createBash({ ...options, customCommands: { mine: () => 0 } })).rejects.toThrow("customCommands");
  const filesystem = { mounts: [{ path: "/m", backend: { kind: "memory" } }] };
  catchWarnings();
  await expect(createBash({ ...options, filesystem })).rejects.toThrow("needs isolation");
  await expect(createBash({ engine, isolation: "off" })).rejects.toThrow(/workspace or isolation/);
});

test.each([
  ["exec true", 0],
  ["trap : EXIT; exit 3", 3],
  ["trap : EXIT; set -e; false", 1],
  ["x=1; exec 3>/dev/null; x=2; (x=3; exit)", 0],
  ["set -v", 0],
])("a shared shell keeps its state, in silence, past `%s`", async (ending, exitCode) => {
  const { bash, directory } = await workspace({ engine, shared: true }, { "d/f": "" });
  expect(await bash.exec(`x=2; cd d; ${ending}`)).toMatchObject({ output: "", exitCode, cwd: `${directory}/d` });
  expect((await bash.exec("echo $x")).stdout).toBe("2\n");
});

test("saving early leaves $_, $? and PIPESTATUS alone", async () => {
  const { bash } = await workspace({ engine, shared: true });
  const script = "trap : EXIT; true last; echo $_; false | true; echo ${PIPESTATUS[@]}; (exit 5); exit";
  expect(await bash.exec(script)).toMatchObject({ output: "last\n1 0\n", exitCode: 5 });
});
