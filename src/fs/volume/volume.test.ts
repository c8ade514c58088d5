import { expect, test } from "vitest";
import { session } from "../../../test/support/run.ts";

/** A flat volume that answers a moment later, and lists the calls that it gets. */
async function mountCounted(contents = {}, more = {}, options = {}) {
  const files = new Map(Object.entries(contents).map(([name, text]) => [`/${name}`, Buffer.from(text)]));
  const calls = [];
  const methods = {
    stat: (path) => files.get(path) && { kind: "file", size: files.get(path).length },
    readdir: () => [...files.keys()].map((path) => path.slice(1)),
    readFile: (path) => files.get(path),
    writeFile: (path, data) => files.set(path, Buffer.from(data)),
    remove: (path) => files.delete(path),
    ...(typeof more === "function" ? more(files) : more),
  };
  const counted = ([name, method]) => [
    name,
    async (...args) => {
      calls.push(name);
      await new Promise(setImmediate);
      return method(...args);
    },
  ];
  const backend = Object.fromEntries(Object.entries(methods).map(counted));
  const bash = await session({ cwd: "/v", filesystem: { mounts: [{ path: "/v", backend }] }, ...options });
  calls.length = 0;
  return { bash, files, calls, count: (name) => calls.filter((call) => call === name).length };
}

const FIFTY = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`f${n}`, "x"]));

test("a listing asks once about each file, or not at all if it is told", async () => {
  const plain = await mountCounted(FIFTY);
  expect((await plain.bash.exec("ls -l | wc -l")).stdout).toBe("51\n");
  expect(plain.calls.length).toBeLessThan(55);
  const told = await mountCounted(FIFTY, {
    readdir: () => Object.keys(FIFTY).map((name) => ({ name, kind: "file", size: 1 })),
  });
  expect((await told.bash.exec("ls -l | grep -c ' 1 .* f'")).stdout).toBe("50\n");
  expect(told.calls.length).toBeLessThan(5);
});

test("appends reuse the contents, and one open file is written back at its close", async () => {
  const { bash, files, calls, count } = await mountCounted({ log: "" });
  await bash.exec("for i in {1..100}; do echo $i >> log; done");
  expect([count("writeFile"), calls.length < 120]).toEqual([100, true]);
  calls.length = 0;
  const { stdout } = await bash.exec("for i in {101..200}; do echo $i; done >> log; wc -l < log; stat -c %s log");
  expect([stdout, files.get("/log").length, count("writeFile") < 5]).toEqual(["200\n692\n", 692, true]);
});

test("a write-back that fails is reported", async () => {
  const writeFile = (_, data) =>
    data.length > 2 ? Promise.reject(Object.assign(new Error(), { code: "ENOSPC" })) : undefined;
  const { bash } = await mountCounted({ log: "" }, { writeFile });
  expect((await bash.exec("echo long >> log || echo refused")).stdout).toBe("refused\n");
  expect(await bash.exec("{ echo a; echo b; } >> log")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No space"),
  });
});

test("scripts and the app see each other's changes", async () => {
  const customCommands = { shout: () => void files.set("/a", Buffer.from(files.get("/a").toString().toUpperCase())) };
  const { bash, files } = await mountCounted({ a: "one\n" }, {}, { customCommands });
  await bash.exec("cat a; test -e b");
  files.set("/a", Buffer.from("two\n")).set("/b", Buffer.from("new\n"));
  expect((await bash.exec("cat a b; { echo x; echo y; } >> a; shout; cat a")).output).toBe("two\nnew\nTWO\nX\nY\n");
  files.set("/a", Buffer.from("three"));
  expect(await bash.fs.readFile("a", "utf8")).toBe("three");

  const job = bash.start("exec > log; echo 1; echo 2; until test -e go; do sleep .05; done");
  await expect.poll(() => files.get("/log")?.toString(), { timeout: 10_000 }).toBe("1\n2\n");
  files.set("/go", Buffer.from(""));
  expect((await job.done).status).toBe("exited");
});

test("a large file is read by ranges, as far as it is needed", async () => {
  let read = 0;
  const more = (files) => ({
    readRange(path, offset, length) {
      read += length;
      return files.get(path).subarray(offset, offset + length);
    },
  });
  const big = `first\n${"filler\n".repeat(1_000_000)}last\n`;
  const { bash, count } = await mountCounted({ big }, more, { limits: { maxMemorySize: 4 * 2 ** 20 } });
  expect((await bash.exec("head -1 big; tail -1 big")).output).toBe("first\nlast\n");
  expect(read).toBeLessThan(300_000);
  expect((await bash.exec("grep -c filler big")).output).toBe("1000000\n");
  expect([count("readFile"), count("readRange") < 30]).toEqual([0, true]);
});

test("a file that is read by ranges outlasts its name, and shows what is written to it", async () => {
  const more = (files) => ({ readRange: (path, offset, length) => files.get(path).subarray(offset, offset + length) });
  const big = "line\n".repeat(50_000);
  const { bash } = await mountCounted({ a: big, b: big, c: big, d: big }, more);
  const { output } = await bash.exec(`{ rm a; sed s/line/new/ > a; } < a; grep -c new a
    { mv b moved; wc -l; } < b; echo x > x; { mv x c; wc -l; } < c; { echo last >> d; tail -1; } < d`);
  expect(output).toBe("50000\n50000\n50000\nlast\n");
});

test("the app's change is seen and kept while a job has the file open", async () => {
  const { bash, files } = await mountCounted({ log: "one\n" });
  bash.start("exec 3< log; touch up; sleep 99");
  await expect.poll(() => files.has("/up"), { timeout: 10_000 }).toBe(true);
  files.set("/log", Buffer.from("two\n"));
  expect((await bash.exec("cat log; echo more >> log")).output).toBe("two\n");
  expect(files.get("/log").toString()).toBe("two\nmore\n");
});
