import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { printed } from "../../../test/support/host.ts";
import { session, temporaryDirectory } from "../../../test/support/run.ts";
import { SessionBash } from "../../bash.ts";
import { createBash } from "../../index.ts";
import { SANDBOX_LIMITS } from "../../kernel/limits.ts";
import { pack, unpack } from "./format/container.ts";

const out = async (bash, script) => (await bash.exec(script)).output;
const restored = async (bash, options = {}) => session({ ...options, restore: await bash.snapshot() });
const overlayOn = (root) => ({
  filesystem: {
    mounts: [{ path: "/w", backend: { kind: "overlay", upper: { kind: "memory" }, lower: { kind: "host", root } } }],
  },
});
const ON_HOST = { commands: ["cp"], isolation: "off" };

async function forked(bash) {
  const fork = await bash.fork();
  onTestFinished(() => fork.close());
  return fork;
}

/** Edits the documents of a snapshot, and mends every checksum. */
async function forged(bytes, edit) {
  const { root, objects } = await unpack(bytes, SANDBOX_LIMITS);
  const made = new Map(objects);
  const rewrite = (hash) => {
    const document = JSON.parse(edit(Buffer.from(objects.get(hash)).toString()));
    const object = Buffer.from(JSON.stringify({ ...document, documents: document.documents.map(rewrite) }));
    const next = createHash("sha256").update(object).digest("hex");
    made.set(next, object);
    return next;
  };
  return pack(rewrite(root), made);
}

test.each([
  ["memory", {}],
  ["a directory of the host", ON_HOST],
])("keeps modes, times, links and holes in %s", async (_, options) => {
  const bash = await session(options);
  await bash.exec(`mkdir -p d/e; seq 99999 > d/f; ln d/f hard; ln -s d/f soft; mkfifo pipe; truncate -s 3M hole; echo x >> hole
    touch -d 2001-02-03 d/f d/e; chmod 0 d/e; chmod 751 d/f`);
  const look = "stat -c '%N %F %a %h %Y' d d/* hard soft pipe; md5sum hole; echo >> hard; wc -l d/f";
  const copies = [await restored(bash, options), await forked(bash)];
  const expected = await out(bash, look);
  expect(expected).toContain("100000 d/f");
  for (const copy of copies) expect(await out(copy, look)).toBe(expected);
});

test("a fork and its parent go their own ways", async () => {
  const bash = await session({ shared: true, files: { f: "1\n" } });
  await bash.exec("v=(1)");
  const fork = await forked(bash);
  await bash.exec("echo 2 >> f; v+=(2)");
  await bash.close();
  expect(await out(fork, "echo 3 >> f; cat f; echo ${v[@]}")).toBe("1\n3\n1\n");
});

test("a fork never shares a mount that can be written", async () => {
  const host = { kind: "host", root: temporaryDirectory() };
  const mounting = (backend) => session({ filesystem: { mounts: [{ path: "/m", backend }] } });
  await expect((await mounting(host)).fork()).rejects.toThrow("both sessions would write to the mount at /m");
  await expect((await mounting({ kind: "overlay", upper: host, lower: { kind: "memory" } })).fork()).rejects.toThrow(
    "/m",
  );
  await forked(await mounting({ kind: "read_only", inner: host }));
});

test("keeps an overlay's upper layer, and grants no mount", async () => {
  const options = overlayOn(temporaryDirectory({ a: "host text", b: "2" }));
  const bash = await session(options);
  await bash.exec("rm /w/b; echo new > /w/c");
  expect(Buffer.from(await bash.snapshot()).includes("host text")).toBe(false);
  const copy = await restored(bash, options);
  expect(await out(copy, "ls /w")).toBe("a\nc\n");
  expect(await copy.applyOverlay()).toHaveLength(2);
  expect(await out(await restored(bash), "ls /w")).toContain("No such file");
});

test("holds no secret, and takes them from the options again", async () => {
  const env = { secrets: { KEY: "made-up-secret" }, masked: ["hidden-value"], set: { PLAIN: "old" } };
  const bash = await session({ shared: true, env });
  await bash.exec(`copy="<$KEY>"; eval "f() { echo $KEY; }"; echo $KEY hidden-value > small
    { head -c 262140 /dev/zero; echo $KEY; } > large`);
  const bytes = Buffer.from(await bash.snapshot());
  expect(["made-up", "-up-secret", "hidden-value"].filter((text) => bytes.includes(text))).toEqual([]);
  const look = "{ echo $copy; f; cat small; tail -c 15 large; } | rev";
  expect(await out(await restored(bash, { shared: true, env }), look)).toBe(await out(bash, look));
  const other = await restored(bash, { shared: true, env: { set: { PLAIN: "new" } } });
  expect(await out(other, "echo $PLAIN [$KEY] ${#copy}; cat small")).toBe("new [] 5\n************** ************\n");
});

test("holds no secret in a name or a link's target, and every file can be reached without it", async () => {
  const env = { secrets: { KEY: "made-up-secret", TWIN: "another-secret" } };
  const bash = await session({ env, ...overlayOn(temporaryDirectory({ "made-up-secret": "" })) });
  await bash.exec(`echo >> /w/$KEY; ln -s to/$KEY link; mkdir few many; echo 1 > few/$KEY; echo 2 > few/$TWIN
    touch many/{1..200}; for i in {1..9}; do echo $i > many/$KEY$i; done`);
  const restore = await bash.snapshot();
  expect(Buffer.from(restore).includes("-secret")).toBe(false);
  const look = "{ find . -printf '%p %l\\n'; cat many/${KEY}7; } | rev";
  expect(await out(await session({ env, restore }), look)).toBe(await out(bash, look));
  for (const other of [{}, { secrets: { KEY: "made/up/secret" } }, { secrets: { KEY: "made-up-SECRET" } }]) {
    const copy = await session({ env: other, restore });
    expect(await out(copy, "cat few/* many/[!0-9]* | sort | xargs; rm many/[!0-9]*")).toBe("1 1 2 2 3 4 5 6 7 8 9\n");
    expect(await out(await restored(copy), "ls many | wc -l")).toBe("200\n");
  }
  expect(await out(await session({ restore }), "readlink link")).toBe("to/**************\n");
});

test("a small snapshot cannot fill the memory by repeating a document", async () => {
  const bash = await session();
  await bash.exec("touch name; mkdir d{1..50}; for d in d*; do ln name $d; done");
  const restore = await forged(await bash.snapshot(), (text) => text.replace('"name"', `"${"n".repeat(200_000)}"`));
  await expect(createBash({ restore, limits: { maxMemorySize: 1_000_000 } })).rejects.toThrow("maxMemorySize");
});

test("a job's id says that it was not kept, and its output and the logs can be read", async () => {
  const bash = await session();
  const { text } = await bash.tools[0].call({ command: "seq 50000" });
  const job = bash.start("echo so far; sleep 99");
  await printed(job, /so far/);
  const copy = await restored(bash);
  expect((await copy.tools[1].call({ shell_id: job.id })).text).toMatch(/not kept.*\nso far/);
  expect(await out(copy, `wc -l < ${/\/tmp\/nacre-\S+\.log/.exec(text)[0]}`)).toBe("50000\n");
  expect(Number(copy.start("true").id)).toBeGreaterThan(Number(job.id));
});

test("every cut and every altered byte is an error", async () => {
  const bash = await session({ shared: true });
  await bash.exec("seq 200 > f");
  const bytes = await bash.snapshot();
  for (let at = 0; at < bytes.length; at += at < 60 ? 1 : 23) {
    for (const restore of [bytes.slice(0, at), bytes.with(at, bytes[at] ^ 1)])
      await expect(createBash({ shared: true, restore })).rejects.toThrow(/snapshot/);
  }
  await expect(createBash({ restore: bytes.with(11, 2) })).rejects.toThrow("has format 2");
});

test("a snapshot obeys the limits, and cannot lie about sizes or leave its directory", async () => {
  const bash = await session();
  await bash.exec("head -c 200000 /dev/zero > name");
  const restore = await bash.snapshot();
  await expect(createBash({ restore, limits: { maxMemorySize: 100_000 } })).rejects.toThrow("maxMemorySize");
  for (const edit of [
    (text) => text.replace(/,20\d{4}\]/g, ",9]"),
    (text) => text.replace('"name"', '"../name"'),
    (text) => text.replace('"jobs"', '"logs":{"directory":"/etc","count":0,"entries":[]},"jobs"'),
  ])
    await expect(createBash({ restore: await forged(restore, edit) })).rejects.toThrow("the snapshot is damaged");
});

test("directories may be deeper than the stack", async () => {
  const bash = await session();
  await bash.exec("mkdir a; for i in {1..6000}; do mkdir b; mv a b; mv b a; done");
  expect(await out(await restored(bash), "ls a")).toBe("a\n");
});

test.each([
  ["memory", {}],
  ["a directory of the host", ON_HOST],
])("a rollback in %s puts back the files and the shell, and can be undone", async (_, options) => {
  const bash = await session({ ...options, shared: true, files: { a: "1", same: "s", "d/x": "" } });
  await bash.exec("v=1; ln a link");
  const { id } = await bash.checkpoint("first");
  const { changes } = await bash.exec("v=2; echo 2 > a; mv d e; printf s > same; touch tmp; rm tmp");
  expect(changes.map(({ path, change }) => `${change} ${path.slice("/home/agent/".length)}`)).toEqual([
    "modified a",
    "deleted d",
    "deleted d/x",
    "added e",
    "added e/x",
    "modified link",
  ]);
  const { checkpoint } = await bash.rollback(id);
  expect(await out(bash, "echo $v *; printf + >> a; cat link")).toBe("1 a d link same\n1+");
  await bash.rollback(checkpoint.id);
  expect(await out(bash, "echo $v *")).toBe("2 a e link same\n");
  expect((await bash.checkpoints())[0]).toMatchObject({ id, label: "first" });
  await expect(bash.rollback("none")).rejects.toThrow('there is no checkpoint "none"');
});

test("thousands of changes come in the order of their paths, with secrets masked", async () => {
  const bash = await session({ env: { secrets: { TOKEN: "made-up-secret" } } });
  const { changes } = await bash.exec('seq 6000 | xargs touch; touch "z$TOKEN"');
  const numbered = Array.from({ length: 6000 }, (_, index) => `/home/agent/${index + 1}`).sort();
  expect(changes.slice(0, -1).map(({ path }) => path)).toEqual(numbered);
  expect(changes.at(-1).path).toMatch(/^\/home\/agent\/z(?!made-up)/);
});

test("changes and rollbacks in an overlay are those that scripts see", async () => {
  const bash = await session(overlayOn(temporaryDirectory({ "d/a": "1", "e/b": "2" })));
  const { id } = await bash.checkpoint();
  expect((await bash.exec("echo >> /w/d/a; rm -r /w/e")).changes).toEqual([
    { path: "/w/d/a", change: "modified" },
    { path: "/w/e", change: "deleted" },
    { path: "/w/e/b", change: "deleted" },
  ]);
  await bash.rollback(id);
  expect(await out(bash, "cat /w/*/*")).toBe("12");
});

test("auto mode takes a checkpoint before each call that writes, within the memory limit", async () => {
  const bash = await session({ policy: { mode: "auto", allowEdits: true }, limits: { maxMemorySize: 1_000_000 } });
  await bash.exec("touch f");
  await bash.exec("ls");
  expect((await bash.checkpoints()).map(({ label }) => label)).toEqual(["touch f"]);
  for (let round = 0; round < 9; round++) await bash.exec(`printf %400000s ${round} > f`);
  expect(await bash.checkpoints()).toHaveLength(3);
});

test("memory is counted the same after a rollback", async () => {
  const bash = await session();
  const { memory } = SessionBash.sessionOf(bash).parts.system;
  const before = [memory.used, memory.offHeap];
  const { id } = await bash.checkpoint();
  await bash.exec("seq 99999 > a; ln a b; ln b c; mkfifo p; ln p q; ln -s a s; mv s t; rm a q");
  await bash.rollback((await bash.rollback(id)).checkpoint.id);
  await bash.exec("rm *");
  expect([memory.used, memory.offHeap]).toEqual(before);
});
