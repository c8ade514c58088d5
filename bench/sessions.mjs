// npm run bench:sessions: snapshots, forks and stores, beside bashkit. docs/performance.md gives the method.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createBash } from "../dist/index.js";
import { directoryStore } from "../dist/store.js";
import { ENGINES, PEERS } from "./engines.mjs";

const Bashkit = existsSync(`${PEERS}/node_modules`) ? (await import(ENGINES.bashkit.entry())).Bash : undefined;
const ROUNDS = 31;
const PATIENCE_MS = 3000;
const FORKS = 200;
const LOOK = "wc -c < /work/d0/f0";
// bashkit's memory takes at most 100 MB, and 10,000 files.
const SESSIONS = [
  { name: "1 MB, 100 files", count: 100, size: 10_000 },
  { name: "5 MB, 5,000 files", count: 5000, size: 1000 },
  { name: "99 MB, 990 files", count: 990, size: 100_000 },
];

/** Lines of a log, different in every file. */
function filesOf({ count, size }) {
  const line = (seed) => `GET /items/${createHash("md5").update(seed).digest("hex")} 200 ${"ok ".repeat(17)}\n`;
  const text = (file) => Array.from({ length: size / 100 }, (_, at) => line(`${file} ${at}`)).join("");
  return Object.fromEntries(Array.from({ length: count }, (_, file) => [`/work/d${file % 10}/f${file}`, text(file)]));
}

/** The median time of `act`, which gets what `prepare` gives. */
async function median(act, prepare = () => {}, rounds = ROUNDS) {
  const times = [];
  for (
    const begun = performance.now();
    times.length < 3 || (times.length < rounds && performance.now() - begun < PATIENCE_MS);
  ) {
    const input = await prepare();
    const start = performance.now();
    await act(input);
    times.push(performance.now() - start);
  }
  return `${figure(times.sort((a, b) => a - b)[times.length >> 1])} ms`;
}

const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 3 });
const kilobytes = (bytes) => `${figure(bytes / 1000)} KB`;

function memoryInUse() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Counts the bytes that pass to and from a store. */
function counting(store, passed) {
  const read = async (name, hash) => {
    const object = await store.read(name, hash);
    passed.bytes += object.length;
    return object;
  };
  const lease = async (name, ms) => {
    const held = await store.lease(name, ms);
    const commit = held.commit.bind(held);
    held.commit = (head, objects) => {
      for (const object of objects.values()) passed.bytes += object.length;
      return commit(head, objects);
    };
    return held;
  };
  return { head: (name) => store.head(name), read, lease };
}

async function nacre(files, size) {
  const bash = await createBash({ files, shared: true });
  await bash.exec("x=1");
  const restore = await bash.snapshot();
  const row = {
    // A new session each time, since a later snapshot has the hashes of the first.
    snapshot: await median(
      (fresh) => fresh.snapshot(),
      () => createBash({ files }),
    ),
    restore: await median(() => createBash({ restore })),
    "snapshot's size": kilobytes(restore.length),
  };
  assert.equal(Number((await (await createBash({ restore })).exec(LOOK)).stdout), size);
  const forkTime = await median(() => bash.fork(), undefined, FORKS);
  const [before, forks] = [memoryInUse(), []];
  while (forks.length < FORKS) forks.push(await bash.fork());
  row.fork = `${forkTime}, ${kilobytes((memoryInUse() - before) / forks.length)}`;

  const directory = mkdtempSync(join(tmpdir(), "nacre-bench-"));
  const passed = { bytes: 0 };
  const options = { store: counting(directoryStore(directory), passed), session: "s" };
  const withBytes = async (act) => {
    const time = await median(act, () => Object.assign(passed, { bytes: 0 }));
    return `${time}, ${kilobytes(passed.bytes)}`;
  };
  try {
    const durable = await createBash({ ...options, restore });
    row["small write and commit"] = await withBytes(() => durable.exec("echo more >> /work/d0/small"));
    row["open from a store, read one file"] = await withBytes(async () => (await createBash(options)).exec(LOOK));
  } finally {
    rmSync(directory, { recursive: true });
  }
  return row;
}

async function bashkit(files, size) {
  // One that was given `files` makes snapshots that `fromSnapshot` refuses.
  const filled = () => {
    const made = new Bashkit();
    for (let directory = 0; directory < 10; directory++) made.mkdir(`/work/d${directory}`, true);
    for (const [path, text] of Object.entries(files)) made.writeFile(path, text);
    return made;
  };
  const bash = filled();
  const bytes = bash.snapshot();
  assert.equal(Number((await Bashkit.fromSnapshot(bytes).execute(LOOK)).stdout), size);
  const { id, objects } = bash.commit();
  const have = Object.keys(objects);
  let written;
  const commit = async () => {
    await bash.execute("echo more >> /work/d0/small");
    written = bash.commit({ parents: [id], have }).storedBytes;
  };
  return {
    snapshot: await median((fresh) => fresh.snapshot(), filled),
    restore: await median(() => Bashkit.fromSnapshot(bytes)),
    "snapshot's size": kilobytes(bytes.length),
    fork: await median(() => new Bashkit().checkout(id, objects)),
    "small write and commit": `${await median(commit)}, ${kilobytes(written)}`,
  };
}

console.log("| Session | Work | nacre | bashkit |\n|---|---|---:|---:|");
for (const session of SESSIONS) {
  const files = filesOf(session);
  const size = files["/work/d0/f0"].length;
  const [ours, theirs] = [await nacre(files, size), Bashkit ? await bashkit(files, size) : {}];
  for (const [work, cell] of Object.entries(ours))
    console.log(`| ${session.name} | ${work} | ${cell} | ${theirs[work] ?? ""} |`);
}
