import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../../test/support/host.ts";
import { CLI, session, temporaryDirectory } from "../../../test/support/run.ts";
import { directoryStore } from "../../node/stores/directory.ts";

/** A directory store that counts what passes, and fails when told to. Each `open` stands for another process. */
function stored(options = {}) {
  const directory = temporaryDirectory();
  const inner = directoryStore(directory);
  const probe = { read: 0, written: 0, fault: undefined };
  const store = {
    has: (name) => inner.has(name),
    head: (name) => inner.head(name),
    async read(name, hash) {
      if (probe.fault === "read") throw new Error("no route");
      const object = await inner.read(name, hash);
      probe.read += object?.length ?? 0;
      return object;
    },
    async lease(name, ms) {
      const lease = await inner.lease(name, ms);
      const commit = async (head, objects) => {
        if (probe.fault === "commit") throw new Error("no route");
        for (const object of objects.values()) probe.written += object.length;
        const done = await lease.commit(head, objects);
        if (probe.fault === "answer") throw new Error("no route");
        return done;
      };
      const pass = (method) => lease[method].bind(lease);
      return (
        lease && {
          head: lease.head,
          commit,
          renew: pass("renew"),
          keepOnly: pass("keepOnly"),
          release: pass("release"),
        }
      );
    },
  };
  const files = () =>
    readdirSync(directory, { recursive: true })
      .map((name) => join(directory, name))
      .filter((path) => statSync(path).isFile());
  return { inner, probe, files, open: (more = {}) => session({ store, session: "s", ...options, ...more }) };
}

const out = async (bash, script, options) => (await bash.exec(script, options)).output;

test("any process makes the next call", async () => {
  const { open, inner } = stored({ shared: true, files: { seed: "1" } });
  expect(await inner.has("s")).toBe(false);
  const [a, b] = [await open(), await open()];
  expect(await inner.has("s")).toBe(true);
  await a.exec("rm seed; mkdir d; cd d; n=1; f() { echo $((++n)); }; echo x > x; ln x y");
  expect(await out(b, "f; echo z >> y; cat x; ls ..")).toBe("2\nx\nz\nd\n");
  await b.fs.writeFile("note", "from the app");
  expect(await a.fs.readFile("note", "utf8")).toBe("from the app");
  const { id } = await a.checkpoint("here");
  await a.exec("rm -r ~/*; n=9");
  await (await open()).rollback(id);
  expect(await out(b, "f; cat x")).toBe("3\nx\nz\n");
  await a.reset();
  expect(await out(b, "echo [$n]")).toBe("[]\n");
  await Promise.all([a, b].flatMap((bash) => Array.from({ length: 10 }, () => bash.exec("echo >> count"))));
  expect(await out(a, "wc -l < count")).toBe("20\n");
});

test("a repeated callId gives the first result and runs nothing", async () => {
  const { open } = stored();
  const [a, b] = [await open(), await open()];
  const [first, again] = await Promise.all([a, b].map((bash) => bash.exec("echo $RANDOM | tee -a f", { callId: "1" })));
  expect(again).toEqual(first);
  const call = (bash) => bash.tools[0].call({ command: "echo t >> f; wc -l < f" }, { callId: "1" });
  expect(await call(a)).toEqual(await call(b));
  expect(await out(a, "wc -l < f")).toBe("2\n");
});

test.each(["commit", "answer"])("a retry after a lost %s applies the call once", async (fault) => {
  const { open, probe } = stored();
  const bash = await open();
  probe.fault = fault;
  await expect(bash.exec("echo x >> f", { callId: "1" })).rejects.toMatchObject({ code: "ESTORE" });
  probe.fault = undefined;
  await bash.exec("echo x >> f", { callId: "1" });
  expect([await out(bash, "cat f"), await out(await open(), "cat f")]).toEqual(["x\n", "x\n"]);
});

test("a call that cannot read a file fails, and stores nothing", async () => {
  const { open, probe, files } = stored();
  await (await open()).exec("mkdir d; seq 1000 > d/f");
  const bash = await open();
  await bash.exec("ls");
  probe.fault = "read";
  await expect(bash.exec("touch made; cat d/f || touch gone")).rejects.toThrow("cannot reach its store: no route");
  probe.fault = undefined;
  expect(await out(bash, "ls")).toBe("d\n");
  writeFileSync(
    files().find((path) => readFileSync(path, "latin1").startsWith("1\n2\n")),
    "1\n",
  );
  await expect(bash.exec("cat d/f")).rejects.toThrow("does not match its checksum");
});

test("a damaged head is an error, never a new session, and can be removed", async () => {
  const { open, inner, files } = stored();
  await (await open()).exec("touch f");
  const path = files().find((path) => path.endsWith("head.json"));
  const text = readFileSync(path, "utf8");
  for (const damaged of [text.replace('"head"', '"heaD"'), text.slice(0, -9), "", "null"]) {
    writeFileSync(path, damaged);
    await expect(open()).rejects.toThrow("its head.json is cut or altered");
  }
  expect([await inner.remove("s"), await inner.list()]).toEqual([true, []]);
});

test("opening reads, and a commit writes, only what the call touches", async () => {
  const { open, probe } = stored();
  await (await open()).exec("head -c 5000000 /dev/urandom > big; for i in {1..4000}; do echo $i > f$i; done");
  Object.assign(probe, { read: 0, written: 0 });
  const bash = await open();
  expect(await out(bash, "cat f77")).toBe("77\n");
  expect(probe.written).toBe(0);
  await bash.exec("echo more >> f78");
  expect(Math.max(probe.read, probe.written)).toBeLessThan(20_000);
  expect(await out(bash, "ls | wc -l; grep -rlx more .")).toBe("4001\n./f78\n");
});

test("old contents are collected, beside a process that has not loaded its files and a checkpoint", async () => {
  const { open, files } = stored();
  const a = await open();
  await a.exec("seq 5000 > old");
  const { id } = await a.checkpoint();
  const idle = await open();
  await a.exec("rm old");
  for (let round = 0; round < 20; round++) await a.exec("head -c 500000 /dev/urandom > f");
  expect(files().reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThan(3_000_000);
  expect(await out(idle, "ls; wc -c < f")).toBe("f\n500000\n");
  await idle.rollback(id);
  expect(await out(a, "tail -1 old")).toBe("5000\n");
});

test("a job keeps an open file that has lost its name through a collection", async () => {
  const { open } = stored();
  await (await open()).exec("seq 9999 > f");
  const bash = await open();
  const job = bash.start("exec < f; mv f g; rm g; touch up; until [ -e go ]; do sleep .05; done; wc -l");
  await eventually(async () => expect(await out(bash, "ls")).toBe("up\n"));
  for (let round = 0; round < 5; round++) await bash.exec("head -c 900000 /dev/urandom > filler");
  await bash.exec("touch go");
  expect((await job.done).output).toBe("9999\n");
});

test("a job is seen and stopped from another process, and both keep their writes", async () => {
  const { open } = stored();
  const [a, b] = [await open(), await open()];
  const command =
    "exec 3> log; echo one | tee /dev/fd/3; until [ -e go ]; do sleep .05; done; echo two >&3; echo late; sleep 99";
  const { jobId } = await a.tools[0].call({ command, run_in_background: true });
  expect((await b.tools[1].call({ shell_id: jobId, wait: true })).text).toContain("in another process");
  await b.exec("touch go");
  await eventually(async () => expect(await out(b, "tail -1 log; ls")).toBe("two\ngo\nlog\n"));
  expect((await b.tools[2].call({ shell_id: jobId })).text).toContain("was killed.\nIts last output:\nlate");
  expect((await a.jobs.get(jobId).done).status).toBe("interrupted");
});

test("a started job is done once it is stored, and one whose process has gone says so", async () => {
  const { open, probe } = stored();
  const a = await open();
  await a.start("sleep .05; echo done > f").done;
  expect(await out(await open(), "cat f")).toBe("done\n");
  const { jobId } = await a.tools[0].call({ command: "echo so far; sleep 99", run_in_background: true });
  probe.fault = "commit";
  await a.close();
  probe.fault = undefined;
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 100_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  expect((await (await open()).tools[1].call({ shell_id: jobId, from_start: true })).text).toMatch(
    /not kept.*\nso far/,
  );
});

test("a call that waits for its turn can be aborted, and a removed session stays removed", async () => {
  const { open, inner } = stored();
  const bash = await open();
  const lease = await inner.lease("s", 60_000);
  expect((await bash.exec("touch f", { signal: AbortSignal.timeout(30) })).status).toBe("interrupted");
  await lease.release();
  expect(await out(bash, "ls")).toBe("");
  await inner.remove("s");
  await expect(bash.exec("ls")).rejects.toThrow("has been removed");
});

test("keeps overlays, mounts that a process lacks, and no secret", async () => {
  const lower = { kind: "host", root: temporaryDirectory({ a: "1", b: "2" }) };
  const mounts = [{ path: "/w", backend: { kind: "overlay", upper: { kind: "memory" }, lower } }];
  const { open, files } = stored({ shared: true, env: { secrets: { KEY: "made-up-secret" } }, filesystem: { mounts } });
  await (await open()).exec("rm /w/a; echo $KEY > /w/c; copy=$KEY", { callId: "1" });
  await (await open({ filesystem: {}, shared: false })).exec("touch x");
  expect(files().filter((path) => readFileSync(path).includes("made-up-secret"))).toEqual([]);
  const bash = await open();
  expect(await out(bash, "ls /w; rev /w/c; echo ${#copy}")).toBe("b\nc\nterces-pu-edam\n14\n");
  expect(await out(await (await open()).fork(), "cat /w/c")).toBe("***\n");
});

test("works when memory lies in a directory of the host", async () => {
  const { open } = stored({ commands: ["cp"], isolation: "off" });
  const [a, b] = [await open(), await open()];
  await a.exec("echo 1 > a; cp a b; mkdir d; seq 999 > d/f");
  await sleep(50);
  await a.exec("true");
  for (let round = 0; round < 4; round++) await b.exec("head -c 900000 /dev/urandom > a");
  await b.exec("cp b c; rm a");
  expect(await out(a, "ls; cat c")).toBe("b\nc\nd\n1\n");
  expect(await out(await open(), "tail -1 d/f")).toBe("999\n");
});

test("nacre run --store, and nacre sessions", () => {
  const cwd = temporaryDirectory();
  const nacre = (...args) => spawnSync(process.execPath, [CLI, ...args, "--store", "store"], { cwd, encoding: "utf8" });
  nacre("run", "seq 999 > f", "--session", "one");
  expect(nacre("sessions", "export", "one", "file").status).toBe(0);
  expect(nacre("sessions", "import", "two", "file").status).toBe(0);
  expect(nacre("sessions", "import", "two", "file").stderr).toContain("exists already");
  expect(nacre("sessions", "remove", "one").status).toBe(0);
  expect(nacre("sessions").stdout).toMatch(/^\S+Z {2}two\n$/);
  expect(nacre("run", "tail -1 f", "--session", "two").stdout).toBe("999\n");
  expect(nacre("run", "true").stderr).toContain('needs a "session"');
});
