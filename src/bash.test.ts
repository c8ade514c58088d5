import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { run, session, temporaryDirectory } from "../test/support/run.ts";
import { createBash } from "./index.ts";
import { VERSION } from "./version.ts";

test("the version is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
});

describe("exec", () => {
  test("gives the whole result", async () => {
    expect(await run("wc -l < a.txt; echo oops >&2; exit 3", { files: { "/home/agent/a.txt": "hi\n" } })).toEqual({
      changes: [],
      stdout: "1\n",
      stderr: "oops\n",
      output: "1\noops\n",
      exitCode: 3,
      status: "exited",
      cwd: "/home/agent",
      durationMs: expect.any(Number),
      droppedBytes: 0,
    });
  });

  test("keeps the output at a time-out, which no trap can catch", async () => {
    // Loading the builtin must not use up the time.
    await run("trap");
    const result = await run("trap 'echo caught' EXIT TERM; echo one; sleep 30", {}, { timeoutMs: 200 });
    expect(result).toMatchObject({
      stdout: "one\n",
      stderr: "nacre: timed out after 0.2 s\n",
      exitCode: 124,
      status: "timeout",
    });
  });

  test("masks values that no variable holds", async () => {
    expect((await run("echo a hush; env | grep -c hush", { env: { masked: ["hush"] } })).stdout).toBe("a ***\n0\n");
  });

  test("advises on a missing command only where the caller reads it", async () => {
    const { stdout, stderr } = await run("perl 2>&1 | wc -l; perl");
    expect(stdout).toBe("1\n");
    expect(stderr).toContain("use sed -E");
  });

  test("streams output before the script ends, and keeps it at an abort", async () => {
    const controller = new AbortController();
    const onOutput = ({ text }) => text === "one\n" && controller.abort();
    const result = await run("echo one; sleep 30; echo two", {}, { signal: controller.signal, onOutput });
    expect(result).toMatchObject({ stdout: "one\n", exitCode: 130, status: "interrupted" });
  });

  test("runs nothing for a signal that has aborted already", async () => {
    expect(await run("echo one", {}, { signal: AbortSignal.abort() })).toMatchObject({
      stdout: "",
      status: "interrupted",
    });
  });

  test("reads a stream as stdin", async () => {
    const stdin = Readable.from(["a\nb", Buffer.from("c\n")]);
    expect((await run("read -r x; cat; echo $x", {}, { stdin })).stdout).toBe("bc\na\n");
  });

  test("an onOutput that throws interrupts the run and loses nothing", async () => {
    const onOutput = () => {
      throw new Error("no room");
    };
    const result = await run("echo one; echo two", {}, { onOutput });
    expect(result).toMatchObject({
      stdout: "one\n",
      status: "interrupted",
      stderr: expect.stringContaining("no room"),
    });
  });

  test("bad input gets a message, and the session stays usable", async () => {
    const bash = await session({ shared: true });
    expect(await bash.exec("if then")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("syntax error") });
    expect(await bash.exec("echo x", { cwd: "nowhere" })).toMatchObject({
      stdout: "",
      exitCode: 1,
      stderr: "bash: cannot use /home/agent/nowhere as the working directory: No such file or directory\n",
    });
    expect(await bash.exec("ruby x.rb")).toMatchObject({
      exitCode: 127,
      stderr: expect.stringContaining("--command ruby"),
    });
    await expect(bash.exec("true", { timeout: 1 })).rejects.toThrow(
      'unknown option "timeout"; did you mean "timeoutMs"?',
    );
    expect(await bash.exec("")).toMatchObject({ exitCode: 0, output: "" });
  });
});

describe("options", () => {
  test.each([
    [{ share: true }, 'unknown option "share"; did you mean "shared"?'],
    [{ limits: { maxDepht: 1 } }, 'did you mean "maxDepth"?'],
    [{ limits: { maxDepth: -1 } }, 'option "limits.maxDepth" must be a number, 0 or more, not -1'],
    [{ engine: "sytem" }, 'did you mean "system"?'],
    [{ worktree: true }, 'needs a "workspace"'],
    [{ workspace: "/no/such/directory" }, 'cannot use "/no/such/directory" as the workspace'],
    [{ files: { "/dev/null/x": "" } }, 'cannot write "/dev/null/x"'],
  ])("%j is rejected at once", async (options, message) => {
    await expect(createBash(options)).rejects.toThrow(message);
  });

  test("without the bash capability there are no tools, and calls are refused", async () => {
    const bash = await session({ capabilities: ["search"] });
    expect(bash.tools).toEqual([]);
    expect(await bash.exec("echo hi")).toMatchObject({ stdout: "", status: "denied", exitCode: 126 });
  });
});

describe("the environment", () => {
  const variables = { NACRE_A: "a", GITHUB_TOKEN: "t", MISE_GITHUB_TOKEN: "t", NVM_DIR: "/nvm" };
  const script = `echo "${Object.keys(variables)
    .map((name) => `\${${name}:--}`)
    .join(" ")}"`;

  function stubEnvironment(values) {
    for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
  }

  test.each([
    [undefined, "- - - -"],
    [{ kind: "inherit" }, "a t t /nvm"],
    [{ kind: "allow", vars: ["NACRE_A"] }, "a - - -"],
    [{ kind: "deny", vars: ["GITHUB_TOKEN"] }, "a - t /nvm"],
    [{ kind: "safe" }, "- - - /nvm"],
    [{ kind: "safe", vars: ["NACRE_A"], set: { NVM_DIR: "mine" } }, "a - - mine"],
  ])("%j lets in %s", async (env, expected) => {
    stubEnvironment(variables);
    expect((await run(script, { env })).stdout).toBe(`${expected}\n`);
  });

  test("a workspace is safe by default, and a proxy's password is masked", async () => {
    stubEnvironment({ ...variables, https_proxy: "http://ana:hunter2@proxy.example:3128" });
    const { stdout } = await run(`${script} $https_proxy`, { workspace: temporaryDirectory() });
    expect(stdout).toBe("- - - /nvm http://ana:***@proxy.example:3128\n");
  });

  test("commands are found whatever PATH came in, and HOME is made", async () => {
    const env = { set: { PATH: "/opt/none", HOME: "/Users/ana" } };
    expect((await run("cd; ls -A; pwd; echo $PATH | cat", { env })).stdout).toBe("/Users/ana\n/opt/none\n");
  });
});

describe("limits", () => {
  test.each([
    ["maxCommandCount", 50, "bash -c 'for i in {1..60}; do true; done'"],
    ["maxLoopIterations", 50, "while :; do :; done & wait"],
    ["maxDepth", 20, "f() { f; }; f"],
    ["maxProcesses", 10, "for i in {1..20}; do sleep 5 & done; wait"],
    ["maxScriptSize", 30, "echo a script that is longer than that"],
    ["maxMemorySize", 1_000_000, "x=x; while :; do x=$x$x; done"],
    ["maxMemorySize", 1_000_000, "exec 3> big; rm big; yes >&3"],
  ])("%s of %d stops `%s`, loudly, and for that call only", async (name, value, script) => {
    const bash = await session({ shared: true, limits: { [name]: value } });
    const result = await bash.exec(script);
    expect(result).toMatchObject({ status: "limit", exitCode: 125 });
    expect(result.stderr).toContain(`${value} exceeded (raise it with limits.${name})`);
    expect(await bash.exec("echo ok | cat")).toMatchObject({ stdout: "ok\n", exitCode: 0 });
  });

  test("a call cannot ask for more time than the session gives, and nor can a job", async () => {
    const bash = await session({ limits: { maxExecutionTimeSecs: 0.1 } });
    expect((await bash.exec("sleep 30", { timeoutMs: 60_000 })).stderr).toContain("limits.maxExecutionTimeSecs");
    expect(await bash.start("sleep 30").done).toMatchObject({
      exitCode: 124,
      stderr: expect.stringContaining("maxJobTimeSecs"),
    });
  });

  test("past maxOutputSize the middle goes, and the run goes on", async () => {
    const result = await run("seq 10000; exit 3", { limits: { maxOutputSize: 100 } });
    expect(result).toMatchObject({ status: "exited", exitCode: 3, droppedBytes: 48_894 - 100 });
    expect(result.stdout).toMatch(/^1\n2\n.*9999\n10000\n$/s);
    expect(result.stderr).toContain("limits.maxOutputSize");
  });

  test("only running jobs count against maxJobs", async () => {
    const bash = await session({ limits: { maxJobs: 1 } });
    const first = bash.start("sleep 30");
    expect((await bash.start("echo no").done).stderr).toContain("limits.maxJobs");
    await first.kill();
    expect((await bash.start("echo yes").done).stdout).toBe("yes\n");
  });
});

describe("a shared shell", () => {
  test("carries its state over, where a fresh one does not", async () => {
    const setUp = "x=1; f() { echo f; }; alias a='echo a'; set -o pipefail; cd /tmp";
    const look = "echo $x; f; a; false | true; echo $? $PWD";
    const [shared, fresh] = [await session({ shared: true }), await session()];
    for (const bash of [shared, fresh]) await bash.exec(setUp);
    expect((await shared.exec(look)).stdout).toBe("1\nf\na\n1 /tmp\n");
    expect((await fresh.exec(look)).stdout).toBe("\n0 /home/agent\n");
    await shared.reset();
    expect((await shared.exec(look)).stdout).toBe("\n0 /home/agent\n");
  });

  test("runs calls in order, also when one gives up in the queue", async () => {
    const bash = await session({ shared: true });
    const calls = [
      bash.exec("sleep 0.1; x=1"),
      bash.exec("x=2", { signal: AbortSignal.timeout(1) }),
      bash.exec("echo $x"),
    ];
    expect((await Promise.all(calls)).map(({ status, stdout }) => stdout || status)).toEqual([
      "exited",
      "interrupted",
      "1\n",
    ]);
  });

  test("a call's own directory lasts for that call, unless the script moves on", async () => {
    const bash = await session({ shared: true, files: { "a/b/c": "" } });
    expect((await bash.exec("pwd", { cwd: "a" })).stdout).toBe("/home/agent/a\n");
    expect((await bash.exec("cd b", { cwd: "a" })).cwd).toBe("/home/agent/a/b");
    expect((await bash.exec("ls")).stdout).toBe("c\n");
  });

  test("a job works on a copy, and holds no lock", async () => {
    const bash = await session({ shared: true });
    await bash.exec("x=1");
    const job = bash.start("echo $x; x=2; sleep 30");
    for await (const _ of job) break;
    expect((await bash.exec("echo $x")).stdout).toBe("1\n");
    expect((await job.kill()).stdout).toBe("1\n");
  });
});

describe("jobs", () => {
  test("are read by cursor and by iteration", async () => {
    const bash = await session();
    const job = bash.start("echo a; sleep 0.05; echo b >&2");
    const chunks = [];
    let first;
    for await (const chunk of job) {
      chunks.push(chunk);
      first ??= job.read();
    }
    expect(chunks).toEqual([
      { stream: "stdout", text: "a\n" },
      { stream: "stderr", text: "b\n" },
    ]);
    expect(job.read(first.cursor)).toEqual({ stdout: "", stderr: "b\n", output: "b\n", cursor: 4 });
    expect(bash.jobs.get(job.id).status).toBe("exited");
  });

  test("get TERM first, and can clear up", async () => {
    const job = (await session()).start("trap 'echo bye; exit' TERM; echo up; sleep 30 & wait");
    for await (const _ of job) break;
    expect(await job.kill()).toMatchObject({ stdout: "up\nbye\n", status: "interrupted", exitCode: 130 });
  });

  test("take over what a call leaves running", async () => {
    const bash = await session();
    expect((await bash.exec("mkfifo go; { read -r < go; echo later; } & echo now")).stdout).toBe("now\n");
    const [job] = bash.jobs.list();
    await bash.exec("echo > go");
    expect((await job.done).stdout).toBe("later\n");
  });

  test("end at close, after which the shell refuses calls", async () => {
    const bash = await createBash();
    const job = bash.start("sleep 30");
    await bash[Symbol.asyncDispose]();
    expect(job.status).toBe("interrupted");
    await expect(bash.exec("true")).rejects.toThrow("closed");
  });
});

describe("fs", () => {
  test("works like node:fs/promises, on the shell's files", async () => {
    const bash = await session();
    await bash.fs.mkdir("/data/ü", { recursive: true });
    await bash.fs.writeFile("/data/ü/a.txt", "grüße");
    await bash.exec("echo ! >> /data/ü/a.txt");
    expect(await bash.fs.readFile("/data/ü/a.txt", "utf8")).toBe("grüße!\n");
    expect(await bash.fs.stat("/data/ü/a.txt")).toMatchObject({ size: 9, mode: 0o100644 });
    expect(await bash.fs.readdir("/data", { recursive: true })).toEqual(["ü", "ü/a.txt"]);
    await expect(bash.fs.rm("/data")).rejects.toMatchObject({ code: "EISDIR" });
    await bash.fs.rm("/data", { recursive: true });
    await expect(bash.fs.stat("/data")).rejects.toMatchObject({ code: "ENOENT", path: "/data" });
  });
});

describe("custom commands", () => {
  test("take part in pipes, and are listed in /bin", async () => {
    const shout = async ({ args, stdin, stdout, env, fs }) => {
      await stdout.write(`${(await stdin.text()).toUpperCase()}${args} ${env.WHO} ${await fs.readFile("f", "utf8")}`);
      return 4;
    };
    const script =
      "echo ü | WHO=me xargs -I{} sh -c 'echo {} | shout é' | cat; shout < /dev/null > /dev/null; echo $? /bin/sho*";
    expect((await run(script, { customCommands: { shout }, files: { f: "file\n" } })).stdout).toBe(
      "Ü\né me file\n4 /bin/shout\n",
    );
  });

  test("one that throws fails with its message, and loses nothing written", async () => {
    const broken = ({ stdout }) => {
      stdout.write("so far\n");
      throw new Error("no database");
    };
    const result = await run("broken; echo $?", { customCommands: { broken } });
    expect(result).toMatchObject({ stdout: "so far\n1\n", stderr: "broken: no database\n" });
  });

  test("one that hangs is told to stop, and cannot hold the call", async () => {
    let signal;
    const hang = (context) => {
      signal = context.signal;
      return new Promise(() => {});
    };
    expect((await run("hang", { customCommands: { hang } }, { timeoutMs: 100 })).status).toBe("timeout");
    expect(signal.aborted).toBe(true);
  });
});

test("a stage of a pipeline and a program in the background are one process each", async () => {
  const bash = await session({ limits: { maxProcesses: 5 } });
  expect((await bash.exec("sleep 0.05 & sleep 0.05 & sleep 0.05 | cat; wait")).status).toBe("exited");
  expect((await bash.exec("sleep 5 & sleep 5 & sleep 5 & sleep 5 | cat")).status).toBe("limit");
});

test("the EXIT trap of a call that was stopped does not fire in the next", async () => {
  const bash = await session({ shared: true });
  const controller = new AbortController();
  await bash.exec("trap 'echo trapped' EXIT; echo up; sleep 30", {
    signal: controller.signal,
    onOutput: () => controller.abort(),
  });
  expect((await bash.exec("echo next")).output).toBe("next\n");
});

test("a TMPDIR that a sandbox is given exists", async () => {
  const { output } = await run("dirname $(mktemp)", { env: { set: { TMPDIR: "/var/folders/xy/T/" } } });
  expect(output).toBe("/var/folders/xy/T\n");
});

test("a secret is masked in a result's directory too", async () => {
  const { cwd } = await run("mkdir /$KEY; cd /$KEY", { shared: true, env: { secrets: { KEY: "k-123456" } } });
  expect(cwd).toBe("/***");
});
