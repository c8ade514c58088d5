// A session behaves alike on the app's thread and on a worker. A worker runs the built package.
import { AsyncLocalStorage } from "node:async_hooks";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { runInNewContext } from "node:vm";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { aiTools } from "../../dist/ai.js";
import { createBash } from "../../dist/index.js";
import { directoryStore } from "../../dist/store.js";
import { failedCases } from "../runtimes/checks.mjs";
import { temporaryDirectory, temporaryRepository } from "../support/run.ts";

const read = (name) => readFileSync(new URL(`../cases/${name}`, import.meta.url), "utf8");
const never = () => new Promise(() => {});
const refuse = () => {
  throw new RangeError("no more");
};

describe.each(["main", "worker"])("on the %s thread", (thread) => {
  async function session(options = {}) {
    const bash = await createBash({ thread, ...options });
    onTestFinished(() => bash.close());
    return bash;
  }

  test("exec takes stdin, env and cwd, and streams its output", async () => {
    const bash = await session({ env: { secrets: { KEY: "made-up-secret" } } });
    const chunks = [];
    const stdin = Readable.from(["a", Buffer.from("é\n")]);
    const options = { stdin, env: { X: "1" }, cwd: "/tmp", onOutput: (chunk) => chunks.push(chunk) };
    const result = await bash.exec("cat; echo $X $KEY $PWD >&2; exit 3", options);
    expect(result).toMatchObject({ stdout: "aé\n", stderr: "1 *** /tmp\n", exitCode: 3, status: "exited" });
    expect(chunks.map(({ text }) => text).join("")).toBe(result.output);
    expect(chunks.at(-1).stream).toBe("stderr");
  });

  test("a stream is read only as far as the script reads, and its failure is the script's", async () => {
    const bash = await session();
    let count = 0;
    const lines = (async function* () {
      while (count < 3) yield `${++count}\n`;
      refuse();
    })();
    expect((await bash.exec("read x; echo $x", { stdin: lines })).stdout).toBe("1\n");
    expect(count).toBe(1);
    expect(await bash.exec("cat", { stdin: lines })).toMatchObject({
      stdout: "2\n3\n",
      stderr: expect.stringMatching(/no more/),
    });
  });

  test("a signal interrupts, before or during the call, and keeps no listener", async () => {
    const bash = await session();
    const stop = new AbortController();
    const { signal } = stop;
    await bash.exec("echo", { signal });
    expect(getEventListeners(signal, "abort")).toEqual([]);
    const result = await bash.exec("echo a; sleep 20", { signal, onOutput: () => stop.abort() });
    expect(result).toMatchObject({ stdout: "a\n", status: "interrupted" });
    expect(await bash.exec("echo b", { signal })).toMatchObject({ stdout: "", status: "interrupted" });
    expect((await bash.exec("while :; do :; done", { timeoutMs: 20 })).status).toBe("timeout");
  });

  test("large results, files and lists arrive whole", async () => {
    const bash = await session();
    const text = "é😀x".repeat(100_000);
    await bash.fs.writeFile("big", text);
    const { stdout, output, changes } = await bash.exec("cat big; mkdir d; touch d/{1..2000}");
    expect(stdout === text && output === text).toBe(true);
    expect(changes.length).toBeGreaterThanOrEqual(2000);
    expect((await bash.fs.readFile("big")).equals(Buffer.from(text))).toBe(true);
    const entries = await bash.fs.readdir("d", { withFileTypes: true });
    expect(new Set(entries.filter((entry) => entry.isFile()).map(({ name }) => name)).size).toBe(2000);
  });

  test("fs has stats, streams and Node's errors", async () => {
    const { fs } = await session({ files: JSON.parse('{"__proto__": "p"}') });
    expect(await fs.readFile("__proto__", "utf8")).toBe("p");
    await new Blob(["abc", "def"]).stream().pipeTo(fs.createWriteStream("f"));
    expect(await new Response(fs.createReadStream("f", { start: 1, end: 4 })).text()).toBe("bcde");
    const stat = await fs.stat("f");
    expect([stat.size, stat.isFile(), stat.isDirectory(), stat.mtime.getTime()]).toEqual([
      6,
      true,
      false,
      Math.trunc(stat.mtimeMs),
    ]);
    await expect(fs.readFile("none")).rejects.toMatchObject({
      code: "ENOENT",
      path: "none",
      message: expect.stringMatching(/none/),
    });
    await expect(fs.createReadStream("none").getReader().read()).rejects.toMatchObject({ code: "ENOENT" });
    await expect(fs.createWriteStream("f", { flag: "wx" }).close()).rejects.toMatchObject({ code: "EEXIST" });
    await expect(fs.stat(1)).rejects.toThrow(TypeError);
  });

  test("wrong options are refused in the same words", async () => {
    const mounts = [{ path: "/m", backend: { kind: "host", root: join(temporaryDirectory(), "none") } }];
    const error = await session({ filesystem: { mounts } }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(TypeError);
    expect([error.constructor.name, error.path]).toEqual(["OptionError", ["filesystem", "mounts", 0, "backend"]]);
    await expect(session({ shard: true })).rejects.toThrow('did you mean "shared"');
    const bash = await session();
    await expect(bash.exec("", { timeout: 1 })).rejects.toThrow('did you mean "timeoutMs"');
    expect(() => bash.start(1)).toThrow("must be a string");
    expect(() => bash.start(":").write("x")).toThrow("takes no input");
  });

  test("a job can be read at once, typed into, iterated and killed", async () => {
    const bash = await session();
    const job = bash.start("while read x; do echo got $x; done", { stdin: "open", description: "echo" });
    expect(job).toMatchObject({ id: "1", status: "running", description: "echo" });
    expect(bash.jobs.list()).toEqual([job]);
    await job.write("a\n");
    for await (const chunk of job) if (chunk.text === "got a\n") break;
    const { cursor } = job.read();
    await job.write("b\n");
    await job.endInput();
    expect((await job.done).stdout).toBe("got a\ngot b\n");
    expect([job.status, job.read(cursor).stdout]).toEqual(["exited", "got b\n"]);
    expect((await bash.start("sleep 20").kill()).status).toBe("interrupted");
    await bash.exec("sleep 20 &");
    expect(bash.jobs.list().map(({ id, status }) => `${id} ${status}`)).toEqual([
      "1 exited",
      "2 interrupted",
      "4 running",
    ]);
    await bash.reset();
    expect(bash.jobs.get("4").status).toBe("interrupted");
  });

  test("a job's log drops the middle of a flood, and a job past the limit is not listed", async () => {
    const bash = await session({ limits: { maxOutputSize: 1001, maxJobs: 1 } });
    const job = bash.start("yes é | head -n 5000; sleep 0.02; seq 9000; echo end >&2");
    const extra = bash.start(":");
    const [{ stdout, stderr, output }, refused] = await Promise.all([job.done, extra.done]);
    expect(job.read()).toEqual({ stdout, stderr, output, cursor: 15_000 + 43_893 + 4 });
    expect([refused.status, extra.read().stderr]).toEqual(["limit", refused.stderr]);
    expect(bash.jobs.list()).toEqual([job]);
  });

  test("a flooding job's result is that of the same script under exec", async () => {
    const bash = await session({ limits: { maxOutputSize: 300_001 } });
    const script = "for i in {1..40}; do yes é€$i | head -9999; echo $i >&2; done";
    const [{ stdout, stderr, output, droppedBytes }, job] = [await bash.exec(script), await bash.start(script).done];
    expect(job).toMatchObject({ stdout, stderr, output, droppedBytes });
  });

  test("the tools share their jobs with the app", async () => {
    const bash = await session();
    const [shell, output, kill] = bash.tools;
    const { jobId } = await shell.call({ command: "echo up; sleep 20" }, { answerWithinMs: 200 });
    expect((await output.call({ shell_id: jobId, wait_for: "up" })).isError).toBe(false);
    expect(bash.jobs.get(jobId).read().stdout).toBe("up\n");
    await kill.call({ shell_id: jobId });
    expect(bash.jobs.get(jobId).status).toBe("interrupted");
    expect((await shell.call({})).text).toMatch(/^Invalid input/);
  });

  test("custom commands get their whole context", async () => {
    class Greeter {
      description = "Greets";
      #word = "hello";
      async run({ args, env, stdin, stdout, stderr, fs, exec }) {
        await fs.writeFile("note", await stdin.text());
        const { stdout: said } = await exec("cat note; echo $A", { env: { A: env.B } });
        void stdout.write(`${this.#word} ${args} ${said}`);
        await stderr.write(String((await fs.stat("note")).isFile()));
        return 4;
      }
    }
    const stopped = [];
    const customCommands = {
      greet: new Greeter(),
      fail: refuse,
      async flood({ stdout }) {
        for (;;) await stdout.write("y\n".repeat(1000));
      },
      hang: ({ signal }) => new Promise((resolve) => signal.addEventListener("abort", () => resolve(stopped.push(1)))),
    };
    const bash = await session({ customCommands });
    expect(bash.tools[0].description).toContain("Greets");
    expect(await bash.exec("echo in | B=b greet you")).toMatchObject({
      stdout: "hello you in\nb\n",
      stderr: "true",
      exitCode: 4,
    });
    expect(await bash.exec("fail")).toMatchObject({ stderr: "fail: no more\n", exitCode: 1 });
    expect((await bash.exec("flood | head -1; echo ${PIPESTATUS[0]}")).output).toBe("y\n141\n");
    expect((await bash.exec("hang", { timeoutMs: 50 })).status).toBe("timeout");
    expect(stopped).toEqual([1]);
  });

  test("a volume may be any object, whatever else it holds", async () => {
    class Notes {
      files = new Map([["/a", "first\n"]]);
      self = this;
      stat(path) {
        if (path === "/") return { kind: "directory", owner: this };
        return this.files.has(path) ? { kind: "file", size: this.files.get(path).length } : undefined;
      }
      readdir = async () => [...this.files.keys()].map((path) => path.slice(1));
      readFile(path) {
        return this.files.get(path);
      }
      writeFile(path, data) {
        if (path === "/locked") throw Object.assign(new Error("locked"), { code: "EACCES", self: this });
        return this.files.set(path, Buffer.from(data).toString());
      }
    }
    const notes = new Notes();
    const bash = await session({ filesystem: { mounts: [{ path: "/notes", backend: notes }] } });
    const { stdout, stderr } = await bash.exec("cd /notes; tr a-z A-Z < a > b; ls; echo > locked");
    expect([stdout, notes.files.get("/b")]).toEqual(["a\nb\n", "FIRST\n"]);
    expect(stderr).toContain("Permission denied");
  });

  test("listeners that throw interrupt the call, and nothing runs unrecorded", async () => {
    const events = [];
    const onEvent = (event) => (event.argv?.includes("stop") ? refuse() : events.push(event.type) && events);
    const bash = await session({ onEvent });
    await bash.exec("echo > f");
    expect(events).toEqual(["call.start", "command", "changes", "call.end"]);
    for (const script of ["rm f stop", "echo stop > g", "echo stop; rm f", ": stop"].flatMap((end) => [
      end,
      `for i in {1..50}; do :; done; ${end}`,
    ]))
      expect(await bash.exec(script)).toMatchObject({
        status: "interrupted",
        stderr: expect.stringMatching(/onEvent threw: RangeError/),
      });
    expect(await bash.fs.readdir(".")).toEqual(["f"]);
    const { status, stderr } = await bash.exec("echo a", { onOutput: refuse });
    expect(`${status} ${stderr}`).toMatch(/^interrupted .*onOutput threw: RangeError: no more/s);
  });

  test("callbacks see the caller's AsyncLocalStorage", async () => {
    const storage = new AsyncLocalStorage();
    const seen = [];
    const onEvent = ({ type }) => type === "call.start" && seen.push(storage.getStore());
    const bash = await storage.run("opener", () => session({ onEvent }));
    await storage.run("caller", () => bash.exec("echo", { onOutput: () => seen.push(storage.getStore()) }));
    storage.disable();
    expect(seen).toEqual(["caller", "caller"]);
  });

  test("a workspace asks the session's approver or the call's", async () => {
    const asked = [];
    const bash = await session({
      workspace: temporaryDirectory(),
      approve: async ({ script }) => asked.push(script) && "once",
    });
    expect([bash.confined, await bash.ports(), (await bash.check("touch a")).verdict]).toEqual([false, [], "ask"]);
    expect((await bash.exec("touch a; ls")).stdout).toBe("a\n");
    expect(await bash.exec("rm a", { approve: refuse })).toMatchObject({ status: "denied" });
    const stop = new AbortController();
    let question;
    const approve = (_, { signal }) => {
      question = signal;
      stop.abort();
      return never();
    };
    expect((await bash.exec("rm a", { approve, signal: stop.signal })).status).toBe("interrupted");
    expect([asked, question.aborted]).toEqual([["touch a; ls"], true]);
    const { needsApproval } = aiTools(bash).bash;
    expect([await needsApproval({ command: "rm a" }), await needsApproval({ command: "ls" })]).toEqual([true, false]);
  });

  test("a worktree can be applied after the session has been closed", async () => {
    const workspace = temporaryRepository();
    vi.stubEnv("XDG_STATE_HOME", temporaryDirectory());
    onTestFinished(() => vi.unstubAllEnvs());
    const bash = await session({ workspace, worktree: true, policy: false });
    await bash.exec("echo new > file");
    await bash.close();
    expect(await bash.worktree.diff()).toContain("+new");
    await bash.worktree.apply();
    expect(readFileSync(join(workspace, "file"), "utf8")).toBe("new\n");
  });

  test("checkpoints, overlays, snapshots and forks", async () => {
    const root = temporaryDirectory({ a: "lower\n" });
    const backend = { kind: "overlay", upper: { kind: "memory" }, lower: { kind: "host", root } };
    const customCommands = { ping: ({ stdout }) => stdout.write("pong\n") };
    const options = { shared: true, customCommands, filesystem: { mounts: [{ path: "/o", backend }] } };
    const bash = await session(options);
    await bash.exec("x=1; echo upper > /o/a");
    const checkpoint = await bash.checkpoint("one");
    await bash.exec("x=2");
    await bash.rollback(checkpoint.id);
    expect((await bash.checkpoints())[0]).toEqual(checkpoint);
    const restored = await session({ ...options, restore: await bash.snapshot() });
    const fork = await bash.fork();
    onTestFinished(() => fork.close());
    expect(await bash.overlayChanges()).toMatchObject([{ path: "/o/a", change: "modified" }]);
    await bash.applyOverlay();
    expect(readFileSync(join(root, "a"), "utf8")).toBe("upper\n");
    await bash.close();
    for (const copy of [restored, fork])
      expect((await copy.exec("echo $x; cat /o/a; ping")).output).toBe("1\nupper\npong\n");
  });

  test("a durable session is carried on by another", async () => {
    const options = { store: directoryStore(temporaryDirectory()), session: "s" };
    const first = await session(options);
    const result = await first.exec("echo a >> f", { callId: "c" });
    const job = first.start("echo b >> f; echo done");
    await job.done;
    const second = await session(options);
    expect(await second.exec("echo a >> f", { callId: "c" })).toEqual(result);
    expect(await second.fs.readFile("f", "utf8")).toBe("a\nb\n");
    expect(second.jobs.get(job.id).read().stdout).toBe("done\n");
    await expect(session({ ...options, store: { lease: refuse, head: async () => refuse() } })).rejects.toMatchObject({
      code: "ESTORE",
      cause: new RangeError("no more"),
    });
  });

  test("a volume or a command may have any name for a method", async () => {
    const stat = (path) => ({ kind: path === "/" ? "directory" : "file", mtimeMs: new Date(1e12) });
    const backend = { stat, readdir: () => ["a"], readFile: () => "", isFile: refuse, createReadStream: refuse };
    const filesystem = { mounts: [{ path: "/v", backend }] };
    const bash = await session({ filesystem, customCommands: { isFile: () => 3, createReadStream: () => 4 } });
    expect((await bash.exec("stat -c %Y /v/a; isFile; echo $?; createReadStream; echo $?")).output).toBe(
      "1000000000\n3\n4\n",
    );
  });

  test("a callback may throw anything", async () => {
    const loop = new Error("its own cause");
    loop.cause = loop;
    const odd = { listeners: new Set([never]), toString: () => "odd" };
    Object.assign(odd, { odd });
    const denied = new (class extends Error {
      get code() {
        return "EACCES";
      }
    })();
    const thrown = { loop, odd, denied, foreign: runInNewContext("new Error('foreign')") };
    const fail = (name) => Promise.reject(thrown[name]);
    const stat = (path) => ({ kind: path === "/" ? "directory" : "file" });
    const backend = { stat, readdir: () => [], readFile: (path) => fail(path.slice(1)) };
    const customCommands = { fail: ({ args }) => fail(args[0]) };
    const bash = await session({ filesystem: { mounts: [{ path: "/v", backend }] }, customCommands });
    expect((await bash.exec("fail loop; fail odd; cat /v/denied /v/foreign")).stderr.split("\n")).toEqual([
      "fail: its own cause",
      "fail: odd",
      "cat: /v/denied: Permission denied",
      expect.stringContaining("failed: foreign"),
      "",
    ]);
    await expect(bash.checkpoint(odd.listeners)).rejects.toThrow("must be a string");
  });

  test("inherited options count", async () => {
    class Policy {
      get deny() {
        return ["ls"];
      }
    }
    const bash = await session({ policy: new Policy() });
    expect((await bash.exec("ls")).status).toBe("denied");
    expect((await bash.exec("pwd", Object.create({ cwd: "/tmp" }))).stdout).toBe("/tmp\n");
  });

  test("a job has ended once reset or close has", async () => {
    for (const durable of [{}, { store: directoryStore(temporaryDirectory()), session: "a" }]) {
      const bash = await session(durable);
      for (const [method, why] of Object.entries({ reset: "reset", close: "closed" })) {
        const job = bash.start("sleep 60");
        await bash[method]();
        expect(job.status).toBe("interrupted");
        expect((await job.done).stderr).toBe(`nacre: interrupted, because the shell was ${why}\n`);
      }
    }
  });

  test("a fork keeps its callbacks if its parent is closed while it opens", async () => {
    const bash = await session({ customCommands: { seven: () => 7 } });
    const [fork] = await Promise.all([bash.fork(), bash.close()]);
    onTestFinished(() => fork.close());
    expect((await fork.exec("seven")).exitCode).toBe(7);
  });

  test("close interrupts calls and jobs, and later ones are refused", async () => {
    const bash = await session();
    const [call, job] = [bash.exec("sleep 20"), bash.start("sleep 20")];
    await bash[Symbol.asyncDispose]();
    expect([(await call).status, job.status]).toEqual(["interrupted", "interrupted"]);
    await expect(bash.exec(":")).rejects.toThrow("has been closed");
    await expect(bash.fork()).rejects.toThrow("has been closed");
    expect(() => bash.start(":")).toThrow("has been closed");
    expect((await bash.tools[0].call({ command: ":" })).text).toMatch(/^This shell has been closed/);
  });
});

test("the recorded agent work gives bash's answers on a worker", async () => {
  const cases = read("agent-work.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const fixture = JSON.parse(read("fixture.json"));
  expect(await failedCases(createBash, { cases, fixture, options: { thread: "worker" } })).toEqual([]);
});
