import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { ENGINES, eventually, isRunning, pidsIn, printed, workspace } from "../support/host.ts";
import { temporaryDirectory, temporaryRepository } from "../support/run.ts";

const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;
/** Prints the pids of descendants that are as hard to end as can be, then "ready". */
const STUBBORN = `sh -c '
  trap "" TERM; echo $$
  sleep 60 & echo $!
  timeout 60 sleep 60 & echo $!
  (setsid sh -c "echo \\$\\$ > pid; exec sleep 60" </dev/null >/dev/null 2>&1 &)
  until [ -s pid ]; do sleep 0.01; done; cat pid; echo ready; wait'`;

describe.each(ENGINES)("the %s engine", (engine) => {
  test.each(["git log -p", "cat"])("%s does not wait for a person", async (script) => {
    const { bash } = await workspace({ engine, workspace: temporaryRepository() });
    expect(await bash.exec(script)).toMatchObject({ exitCode: 0, stderr: "" });
  });

  test("what needs a terminal fails, and says so", async () => {
    const { bash } = await workspace({ engine, workspace: temporaryRepository() });
    expect(await bash.exec("git commit --allow-empty")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("no terminal"),
    });
    expect(await bash.exec("read -r w </dev/tty")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("no terminal"),
    });
    expect((await bash.exec("sh -c 'read -r w </dev/tty'")).stderr).toMatch(/\/dev\/tty.*No such device/);
  });

  test.each(["sleep 60 & echo $!", "sh -c 'sleep 60 & echo $!'", "sh -c 'sleep 60 >/dev/null 2>&1 & echo $!'"])(
    "%s returns, and leaves a listed job",
    async (script) => {
      const { bash } = await workspace({ engine });
      const [pid] = pidsIn((await bash.exec(script)).stdout);
      const jobs = bash.jobs.list();
      expect(jobs.map((job) => job.status)).toEqual(["running"]);
      expect(isRunning(pid)).toBe(true);
      await jobs[0].kill();
      expect(isRunning(pid)).toBe(false);
    },
  );

  test("no output is lost at exit", async () => {
    const { bash } = await workspace({ engine });
    for (let round = 0; round < 20; round++) {
      const results = await Promise.all(Array.from({ length: 10 }, () => bash.exec("seq 3000")));
      for (const { stdout } of results) expect(stdout.slice(-10)).toBe("2999\n3000\n");
    }
    expect(bash.jobs.list()).toEqual([]);
  });

  test("output is kept at a time-out and at an abort", async () => {
    const { bash } = await workspace({ engine });
    const late = await bash.exec("/bin/echo one; sleep 30", { timeoutMs: 1000 });
    expect(late).toMatchObject({ stdout: "one\n", status: "timeout", exitCode: 124 });
    const abort = new AbortController();
    const aborted = await bash.exec("sh -c 'echo one; sleep 30'", {
      signal: abort.signal,
      onOutput: () => abort.abort(),
    });
    expect(aborted).toMatchObject({ stdout: "one\n", status: "interrupted", exitCode: 130 });
  });

  test("an abort ends descendants that ignore TERM, or have left the group and the session", async () => {
    const { bash } = await workspace({ engine });
    const abort = new AbortController();
    const onOutput = ({ text }) => text.includes("ready") && abort.abort();
    const { stdout } = await bash.exec(`${STUBBORN} | cat`, { signal: abort.signal, onOutput });
    expect(pidsIn(stdout).map(isRunning)).toEqual([false, false, false, false]);
  });

  test("a time-out ends a pipeline that ignores TERM", async () => {
    const { bash } = await workspace({ engine });
    const result = await bash.exec(`sh -c 'trap "" TERM; echo $$; sleep 30 & echo $!; wait' | cat`, {
      timeoutMs: 1000,
    });
    expect([result.status, pidsIn(result.stdout).filter(isRunning)]).toEqual(["timeout", []]);
  });

  test("a job that is killed gets TERM first, and KILL if it stays", async () => {
    const { bash } = await workspace({ engine });
    const job = bash.start(`sh -c 'trap "echo asked" TERM; echo $$; while :; do sleep 0.01; done' 2>/dev/null`);
    const pids = pidsIn(await printed(job, /\d\n/));
    expect((await job.kill()).stdout).toContain("asked");
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("a server's port is free when the kill answers", async () => {
    const files = {
      "package.json": '{"scripts":{"start":"node server.js"}}',
      "server.js":
        "require('net').createServer().listen(0, '127.0.0.1', function () { console.log('port', this.address().port) })",
    };
    const { bash } = await workspace({ engine, env: { set: { npm_config_update_notifier: "false" } } }, files);
    const job = bash.start("npm start");
    const port = Number(/port (\d+)/.exec(await printed(job, /port \d+\n/))[1]);
    await job.kill();
    const server = createServer().listen(port, "127.0.0.1");
    await expect(once(server, "listening")).resolves.toEqual([]);
    server.close();
  });

  test("close leaves no process", async () => {
    const { bash } = await workspace({ engine });
    const pids = pidsIn(await printed(bash.start(STUBBORN), /ready/));
    await bash.close();
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("nothing is left when the embedding process is killed", async () => {
    const [directory, temporary] = [temporaryDirectory(), temporaryDirectory()];
    const app = `const { createBash } = await import(${JSON.stringify(LIBRARY)});
      const bash = await createBash(${JSON.stringify({ workspace: directory, policy: false, engine })});
      await bash.tools[0].call({ command: "seq 100000" });
      await bash.exec(${JSON.stringify(STUBBORN)}, { onOutput: ({ text }) => process.stdout.write(text) });`;
    const env = { ...process.env, TMPDIR: temporary };
    const embedder = spawn(process.execPath, ["--input-type=module", "-e", app], { env });
    onTestFinished(() => embedder.kill("SIGKILL"));
    let output = "";
    embedder.stdout.on("data", (data) => (output += data));
    await eventually(() => expect(output).toContain("ready"));
    expect(readdirSync(temporary)).toHaveLength(1);
    embedder.kill("SIGKILL");
    await eventually(() => expect([...pidsIn(output).filter(isRunning), ...readdirSync(temporary)]).toEqual([]));
  });

  test("what a call leaves running lives on", async () => {
    const { bash } = await workspace({ engine });
    await bash.exec("(until [ -e go ]; do sleep 0.02; done; echo up > f; echo done) &");
    const [job] = bash.jobs.list();
    await bash.exec("touch go");
    expect(await job.done).toMatchObject({ stdout: "done\n", status: "exited" });
    expect((await bash.exec("cat f")).stdout).toBe("up\n");
  });

  test("a flood of output leaves memory flat, and a bounded log", () => {
    const app = `const { createBash } = await import(${JSON.stringify(LIBRARY)});
      const bash = await createBash(${JSON.stringify({ workspace: temporaryDirectory(), policy: false, engine })});
      const { text, result } = await bash.tools[0].call({ command: "yes filler | head -c 700000000" });
      const log = await bash.fs.stat(/: (\\S+\\.log)/.exec(text)[1]);
      await bash.close();
      console.log(JSON.stringify([result.droppedBytes, log.size, process.resourceUsage().maxRSS * 1024]));`;
    const [dropped, logSize, peak] = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", app]));
    expect(dropped).toBe(700_000_000 - 10_485_760);
    expect(logSize).toBeLessThan(11_000_000);
    expect(peak).toBeLessThan(400_000_000);
  });

  test("a character that is split over two writes arrives whole", async () => {
    const { bash } = await workspace({ engine });
    const chunks = [];
    await bash.exec("env printf '\\303'; sleep 0.05; env printf '\\251\\n'", {
      onOutput: ({ text }) => chunks.push(text),
    });
    expect(chunks).toEqual(["é\n"]);
  });

  test("a shared shell recovers from losing its directory", async () => {
    const { bash, directory } = await workspace({ engine, shared: true });
    await bash.exec("mkdir d; cd d; rmdir ../d");
    expect(await bash.exec("touch x")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("nothing was run"),
    });
    expect((await bash.exec("pwd; ls")).stdout).toBe(`${directory}\n`);
  });

  test("a run that moves to the background leaves a shared shell free", async () => {
    const { bash } = await workspace({ engine, shared: true });
    await bash.exec("x=1");
    const { text } = await bash.tools[0].call({ command: "x=2; sleep 60", auto_background_after: 0.1 });
    expect(text).toContain("Background shell ID");
    expect((await bash.exec("echo $x")).stdout).toBe("1\n");
  });

  test("strict mode does not wedge a shared shell", async () => {
    const { bash } = await workspace({ engine, shared: true });
    expect((await bash.exec("set -eu; false")).exitCode).toBe(1);
    expect(await bash.exec("echo here")).toMatchObject({ stdout: "here\n", exitCode: 0 });
  });

  const large = "$x `y` \\ é\n".repeat(20_000);
  test.each([
    ["echo 'n != 4'", "n != 4\n"],
    ["cat <<E\nlast\nE", "last\n"],
    ["echo a # comment", "a\n"],
    ["echo a\\", "a\\\n"],
    [`cat <<'E'\n${large}E\n`, large],
    ["set -e; ls nothing; echo reached", ""],
    ["echo y | cat /dev/stdin", "y\n"],
    ["sh -c 'echo x > /dev/stderr' 2>&1", "x\n"],
    ["yes 2>&1 | head -1; echo ${PIPESTATUS[0]}", "y\n141\n"],
    ["echo new > n; diff <(git ls-files) <(ls)", "1a2\n> n\n"],
    ["seq 3 > list; while read -r f; do git --version; done < list | wc -l", "3\n"],
  ])("script %#", async (script, expected) => {
    for (const shared of [false, true]) {
      const { bash } = await workspace({ engine, shared, workspace: temporaryRepository({ a: "" }) });
      expect((await bash.exec(script)).stdout).toBe(expected);
    }
  });

  test("standard error opens by name, and a closed pipe is silent", async () => {
    const { bash } = await workspace({ engine });
    const result = await bash.exec("yes | head -1; sh -c 'echo x > /dev/stderr; echo z > /dev/stderr'");
    expect(result).toMatchObject({ stdout: "y\n", stderr: "x\nz\n" });
  });
});
