import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { CLI, session, temporaryDirectory, temporaryRepository } from "../../../test/support/run.ts";
import { Archive } from "./archive.ts";
import { prune, RETENTION } from "./prune.ts";

beforeEach(() => void vi.stubEnv("XDG_STATE_HOME", temporaryDirectory()));
afterEach(() => vi.unstubAllEnvs());

const approve = () => "once";
const auto = (workspace, more = {}) => session({ workspace, policy: { mode: "auto" }, approve, ...more });
const sh = (cwd, script) => execFileSync("bash", ["-ec", script], { cwd, encoding: "latin1", stdio: "pipe" });
const cli = (cwd, ...args) => spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8" });
const read = (...path) => fs.readFileSync(join(...path), "utf8");
const listed = (root, { changes }) => changes.map(({ path, change }) => `${change} ${path.slice(root.length + 1)}`);
const SHOW = "-printf '%p %y %m %l\\n' -type f -exec md5sum {} +";
const stateOf = (root) => sh(root, `find . -name .git -type d -prune -o ${SHOW} | sort`);

test.each([
  ["a repository", () => temporaryRepository()],
  ["a directory in a repository", () => join(temporaryRepository({ "sub/file": "" }), "sub")],
  ["no repository", () => temporaryDirectory()],
])("in %s, every kind of change is undone, and redone", async (_, make) => {
  const root = make();
  sh(
    root,
    String.raw`mkdir -p empty d/e locked; echo a > d/e/f; printf 'x\r\n\0\377' > crlf; echo '* text=auto' > .gitattributes
    echo s > run; chmod 750 run; ln -s d link; ln -s nowhere broken; echo 1 > $'odd\n\377 *"'; echo k > locked/k; chmod 555 locked
    echo .env > .gitignore; echo KEY=made-up > .env; chmod 600 .env; git init -q nested; echo n > nested/n; head -c 5000000 /dev/urandom > big`,
  );
  const before = stateOf(root);
  const bash = await auto(root);
  await bash.exec(`rmdir empty; rm -r d link broken odd* .env; echo > d; mkdir link new new/deep; echo > link/f; echo >> big
    echo y > crlf; chmod 644 run; echo m >> nested/n; chmod 755 locked; echo > locked/k; touch locked/l; chmod 500 locked`);
  const after = stateOf(root);
  const rollback = await bash.rollback((await bash.checkpoints())[0].id);
  expect(stateOf(root)).toBe(before);
  expect(rollback).toMatchObject({ kept: [], conflicts: [], failures: [] });
  await bash.rollback(rollback.checkpoint.id);
  expect(stateOf(root)).toBe(after);
  sh(root, "chmod 755 locked");
});

test("a result lists its changes, and only a call that changes something leaves a checkpoint", async () => {
  const root = temporaryRepository({ a: "a", b: "b", c: "c" });
  const bash = await auto(root, { env: { secrets: { TOKEN: "made-up-secret" } } });
  expect((await bash.exec("ls; cat a")).changes).toEqual([]);
  expect((await bash.exec("touch a")).changes).toEqual([]);
  const result = await bash.exec("echo made-up-secret > a; rm b; mkdir d; touch d/e");
  expect(listed(root, result)).toEqual(["modified a", "deleted b", "added d", "added d/e"]);
  const checkpoints = await bash.checkpoints();
  expect(checkpoints).toHaveLength(1);
  expect(checkpoints[0].label).toMatch(/^echo (?!made-up-secret).* > a; rm b/);
});

test("small ignored files and all tracked ones are covered; the rest is neither listed nor removed", async () => {
  const root = temporaryRepository({ ".gitignore": "node_modules\nout\n*.bin\n.env\n" });
  sh(root, "mkdir -p node_modules/kept; echo 1 > node_modules/kept/f; git add -f node_modules/kept/f");
  const bash = await auto(root);
  const result = await bash.exec(`echo 2 | tee .env node_modules/kept/f; head -c 2000000 /dev/zero | tee a.bin > data
    mkdir -p out sub/node_modules; touch out/{1..600} sub/node_modules/x`);
  expect(listed(root, result)).toEqual(["added .env", "added data", "modified node_modules/kept/f", "added sub"]);
  await bash.rollback((await bash.checkpoints())[0].id);
  expect(sh(root, "ls . sub; cat node_modules/*/f").split(/\s+/).sort().join(" ")).toBe(
    " .: 1 a.bin node_modules node_modules out sub sub:",
  );
});

test("an ignored file that was too large to cover is not taken for a new one once it has shrunk", async () => {
  const root = temporaryRepository({ ".gitignore": "*.log\n" });
  sh(root, "head -c 2000000 /dev/zero > a.log");
  const bash = await auto(root);
  await bash.exec("echo small > a.log; touch new");
  await bash.rollback((await bash.checkpoints())[0].id);
  expect([read(root, "a.log"), fs.existsSync(join(root, "new"))]).toEqual(["small\n", false]);
});

test("the repository is not changed, none of its programs run, and the state is private", async () => {
  const root = temporaryRepository({ ".gitattributes": "* filter=trap\n", "d/a": "a" });
  const marker = join(temporaryDirectory(), "ran");
  sh(root, `for key in core.fsmonitor filter.trap.{clean,smudge}; do git config $key 'touch ${marker}; cat'; done`);
  const gitState = () => sh(root, `find .git -printf '%T@ ' ${SHOW}`);
  const before = gitState();
  const bash = await session({ workspace: root, approve });
  const { id } = await bash.checkpoint();
  await bash.exec("echo b > d/a; mkdir e");
  await bash.rollback(id);
  expect([read(root, "d/a"), gitState(), fs.existsSync(marker)]).toEqual(["a", before, false]);
  expect(sh(process.env.XDG_STATE_HOME, "find nacre -perm /077")).toBe("");
});

test("an edit that keeps the size and the mtime is seen, however soon it comes", async () => {
  const root = temporaryDirectory({ a: "0" });
  const bash = await session({ workspace: root, approve });
  const ids = [];
  for (let digit = 0; digit < 10; digit++) {
    fs.writeFileSync(join(root, "a"), String(digit));
    fs.utimesSync(join(root, "a"), 1000, 1000);
    if (digit === 5) await delay(100);
    ids.push((await bash.checkpoint()).id);
  }
  for (const [digit, id] of ids.entries()) {
    await bash.rollback(id, { all: true });
    expect(read(root, "a")).toBe(String(digit));
  }
});

test("the person's edits stay: between calls, after them, in other files and in other lines", async () => {
  const root = temporaryRepository({ "d/mine": "", shared: "1\n2\n3\n4\n5\n6\n", clash: "old\n" });
  const bash = await auto(root);
  await bash.exec("sed -i s/1/agent/ shared; echo agent > clash; mkdir made; touch made/agent");
  fs.writeFileSync(join(root, "d/mine"), "between");
  expect(listed(root, await bash.exec("touch second"))).toEqual(["added second"]);
  sh(root, "sed -i s/6/person/ shared; echo person > clash; touch made/person");
  const [{ id }] = await bash.checkpoints();
  const { kept, conflicts } = await bash.rollback(id);
  expect(sh(root, "cat d/mine shared clash; ls made")).toBe("between1\n2\n3\n4\n5\nperson\nold\nperson\n");
  expect(kept).toEqual(["d/mine", "made", "made/person", "shared"].map((name) => join(root, name)));
  expect(conflicts.map(({ path, copy }) => [path, read(copy)])).toEqual([[join(root, "clash"), "person\n"]]);
  await bash.rollback(id, { all: true });
  expect(sh(root, "git status --short")).toBe("");
});

test("edits between calls are seen in a directory that was made again, and through a hard link", async () => {
  const root = temporaryDirectory({ "d/a": "" });
  const bash = await auto(root);
  await bash.exec("touch 1");
  await bash.exec("rm -r d; mkdir d; touch d/a");
  fs.writeFileSync(join(root, "d/a"), "person");
  expect(listed(root, await bash.exec("touch 2"))).toEqual(["added 2"]);
  const outside = join(temporaryDirectory(), "a");
  fs.linkSync(join(root, "d/a"), outside);
  await bash.exec("touch 3");
  fs.writeFileSync(outside, "again");
  expect(listed(root, await bash.exec("touch 4"))).toEqual(["added 4"]);
});

test("a rollback writes through no link", async () => {
  const root = temporaryDirectory({ "d/f": "d", "e/f": "e", g: "g", h: "h" });
  const outside = temporaryDirectory({ f: "outside" });
  const bash = await session({ workspace: root, policy: false });
  const { id } = await bash.checkpoint();
  await bash.exec(`rm -r d g h; ln -s ${outside} d; ln -s ${outside}/f g; ln ${outside}/f h; echo > e/f`);
  sh(root, `rm -r e; ln -s ${outside} e`);
  const { failures } = await bash.rollback(id);
  expect([sh(root, "cat d/f g h"), sh(outside, "ls; cat f")]).toEqual(["dgh", "f\noutside"]);
  expect(failures).toEqual([{ path: join(root, "e/f"), reason: "Not a directory" }]);
});

test("without auto mode, calls and bash.fs are undone, and only what was asked for is listed", async () => {
  const root = temporaryDirectory({ a: "a" });
  const bash = await session({ workspace: root, approve });
  const checkpoint = await bash.checkpoint("start");
  expect(await bash.exec("rm a")).not.toHaveProperty("changes");
  await bash.fs.writeFile("b", "b");
  expect(await bash.checkpoints()).toEqual([checkpoint]);
  await bash.rollback(checkpoint.id);
  expect(fs.readdirSync(root)).toEqual(["a"]);
  await expect(bash.rollback("../nonsense")).rejects.toThrow('there is no checkpoint "../nonsense"');
});

test("what a call leaves running has changes of its own, and is undone with it", async () => {
  const root = temporaryDirectory();
  const bash = await auto(root);
  const result = await bash.exec("touch now; (until [ -e go ]; do sleep 0.02; done; touch later) &");
  expect(listed(root, result)).toEqual(["added now"]);
  await bash.exec("touch go");
  expect(listed(root, await bash.jobs.list()[0].done)).toEqual(["added go", "added later"]);
  await bash.rollback((await bash.checkpoints())[0].id);
  expect(fs.readdirSync(root)).toEqual([]);
});

test("nacre undo goes back one call at a time after the session has ended, and can be taken back", async () => {
  const root = temporaryRepository({ "sub/a": "0\n" });
  const bash = await auto(root);
  for (const step of [1, 2]) await bash.exec(`echo ${step} > sub/a`);
  await bash.close();
  expect(cli(root, "checkpoints").stdout).toMatch(/^\w+ {2}\S+ {2}echo 1 > sub\/a\n.*echo 2 > sub\/a\n$/);
  const undo = (...args) => [cli(join(root, "sub"), "undo", ...args), read(root, "sub/a")];
  expect(undo()[1]).toBe("1\n");
  const [{ stdout }, text] = undo();
  expect(text).toBe("0\n");
  expect(undo()[0]).toMatchObject({ status: 1, stderr: "nacre undo: no call is left to undo\n" });
  expect(undo(/nacre undo (\w+)\n$/.exec(stdout)[1])[1]).toBe("1\n");
});

test("a call whose process was killed can be undone, and its lock is no obstacle", async () => {
  const root = temporaryDirectory({ a: "a" });
  const child = spawn(process.execPath, [CLI, "run", "--auto", "--workspace", root, "rm a; echo gone; sleep 5"]);
  await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "exit");
  const lock = join(Archive.of(root).directory, "lock");
  fs.writeFileSync(join(lock, `${child.pid}@${encodeURIComponent(sh(root, "uname -n").trim())}@left`), "");
  expect([cli(root, "undo").status, read(root, "a")]).toEqual([0, "a"]);
});

test("several sessions share one history", async () => {
  const root = temporaryDirectory();
  const sessions = await Promise.all([1, 2, 3].map(() => auto(root)));
  const { id } = await sessions[0].checkpoint();
  await Promise.all(
    sessions.map(async (bash, who) => {
      for (let step = 0; step < 5; step++) await bash.exec(`echo ${step} >> file${who}`);
    }),
  );
  expect(await sessions[1].checkpoints()).toHaveLength(16);
  await sessions[2].rollback(id);
  expect(fs.readdirSync(root)).toEqual([]);
});

test("pruning goes by size and by age, and a live session stores again what it took", async () => {
  const root = temporaryDirectory({ same: "same" });
  const bash = await session({ workspace: root, approve });
  for (const letter of "abcd") {
    fs.writeFileSync(join(root, "big"), letter.repeat(10_000));
    await delay(60);
    await bash.checkpoint(letter);
  }
  const archive = Archive.of(root);
  await prune(archive, { ...RETENTION, maxBytes: 15_000 });
  expect((await bash.checkpoints()).map(({ label }) => label)).toEqual(["c", "d"]);
  expect(sh(archive.directory, "find objects -type f -size +9 | wc -l").trim()).toBe("2");
  await prune(archive, { ...RETENTION, maxAgeMs: -1 });
  expect([await bash.checkpoints(), sh(archive.directory, "find objects -type f")]).toEqual([[], ""]);
  const { id } = await bash.checkpoint();
  await bash.exec("rm *");
  await bash.rollback(id);
  expect(read(root, "same")).toBe("same");
});

test("a damaged copy is not restored, and a later release's archive stops a call that writes", async () => {
  const root = temporaryDirectory({ a: "original" });
  const bash = await auto(root);
  await bash.exec("echo new > a");
  const { directory } = Archive.of(root);
  sh(directory, "sed -i s/original/0riginal/ $(grep -rl original objects)");
  const { failures } = await bash.rollback((await bash.checkpoints())[0].id);
  expect([failures[0].reason, fs.readdirSync(root), read(root, "a")]).toEqual([
    "Its stored copy is damaged",
    ["a"],
    "new\n",
  ]);
  fs.writeFileSync(join(directory, "archive.json"), '{"version":2}');
  expect(await bash.exec("rm a")).toMatchObject({ status: "denied", stderr: expect.stringContaining("later release") });
  expect((await bash.exec("cat a")).stdout).toBe("new\n");
});

const PATHS = fc.constantFrom("a", "b", "a/a", "a/b", "b/a", "a/a/a");
const EDIT = fc
  .tuple(
    fc.constantFrom("mkdir -p 1", "echo 2 > 1", "rm -rf 1", "mv 1 2", "cp -a 1 2", "ln -s nowhere 1", "chmod 700 1"),
    PATHS,
    PATHS,
  )
  .map(([edit, ...paths]) => edit.replace(/\b[12]\b/g, (digit) => paths[digit - 1]));

test("after any edits by calls and by the person, each checkpoint holds the files as they were", async () => {
  const steps = fc.array(fc.tuple(fc.boolean(), EDIT), { minLength: 16, maxLength: 16 });
  const property = fc.asyncProperty(steps, async (edits) => {
    const root = temporaryDirectory({ "a/a/a": "", "b/a": "" });
    const bash = await auto(root);
    const states = [];
    for (const [byPerson, edit] of edits) {
      if (byPerson) sh(root, `${edit} || true`);
      else {
        const before = stateOf(root);
        await bash.exec(edit);
        if (stateOf(root) !== before) states.push(before);
      }
      await delay(edit.startsWith("mkdir") ? 60 : 0);
    }
    const restored = [];
    for (const { id } of await bash.checkpoints()) {
      await bash.rollback(id, { all: true });
      restored.push(stateOf(root));
    }
    expect(restored).toEqual(states);
  });
  await fc.assert(property, { seed: 1, numRuns: 6 });
}, 30_000);

test("what a call moves out of an uncovered place is not deleted by undo, and is covered from then on", async () => {
  const root = temporaryRepository({ ".gitignore": "data\n*.db\n", a: "a", b: "b" });
  sh(root, "mkdir data; touch data/{1..600}; head -c 2000000 /dev/zero | tee 1.db > 2.db");
  await delay(80);
  const bash = await auto(root);
  await bash.exec("mv data/1 one; mkdir d; mv data d/moved; mv 1.db big; mv 2.db a; mv b c");
  const { conflicts } = await bash.rollback((await bash.checkpoints())[0].id);
  expect(sh(root, "ls; ls d/moved | wc -l; cat a b")).toMatch(/a\nb\nbig\nd\none\n599\nab$/);
  expect(conflicts.map(({ copy }) => fs.statSync(copy).size)).toEqual([2000000]);
  expect(listed(root, await bash.exec("rm big"))).toEqual(["deleted big"]);
});
