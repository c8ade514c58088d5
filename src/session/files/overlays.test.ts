import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { session, temporaryDirectory } from "../../../test/support/run.ts";

const sh = (cwd, script) => execFileSync("bash", ["-ec", script], { cwd, encoding: "utf8" });
const host = (root) => ({ kind: "host", root });
const open = (lower, upper = { kind: "memory" }) =>
  session({ cwd: "/p", filesystem: { mounts: [{ path: "/p", backend: { kind: "overlay", upper, lower } }] } });
const SHOW = "find . -mindepth 1 -printf '%p %y %m %l\\n' -type f -exec md5sum {} + | LC_ALL=C sort";

test("applyOverlay writes every kind of change, and the overlay then starts afresh", async () => {
  const root = temporaryDirectory({ a: "a", b: "b", "d/e/f": "f", "kind/x": "", "again/old": "", same: "" });
  const bash = await open(host(root));
  await bash.exec(`echo 1 >> a; chmod 700 a; rm b; mv d moved; rm -r kind again; echo > kind; mkdir again empty
    touch again/new same; ln -s a link`);
  const [expected, changes] = [(await bash.exec(SHOW)).stdout, await bash.overlayChanges()];
  expect(await bash.applyOverlay()).toEqual(changes);
  expect([sh(root, SHOW), await bash.overlayChanges()]).toEqual([expected, []]);
  sh(root, "echo person | tee a b");
  await bash.exec("cat a b > both; echo more >> a");
  await bash.applyOverlay();
  expect(sh(root, "cat both a")).toBe("person\nperson\nperson\nmore\n");
});

test.each([
  ["echo 1 > a", "printf b > a", "/p/a"],
  ["echo 1 >> a", "rm a", "/p/a"],
  ["rm a", "echo more >> a", "/p/a"],
  ["echo 1 > new", "echo 2 > new", "/p/new"],
  ["rm -r d", "touch d/new", "/p/d/new"],
])("after `%s` above and `%s` below, nothing is applied", async (above, below, path) => {
  const root = temporaryDirectory({ a: "a", "d/f": "" });
  const bash = await open(host(root));
  await bash.exec(`touch other; ${above}`);
  sh(root, below);
  const before = sh(root, SHOW);
  await expect(bash.applyOverlay()).rejects.toThrow(`changed in the lower layer: ${path}`);
  expect(sh(root, SHOW)).toBe(before);
});

test("an upper layer from an earlier session is applied, unless the lower has changed since", async () => {
  const [root, upper] = [temporaryDirectory({ a: "a", b: "b" }), temporaryDirectory()];
  await (await open(host(root), host(upper))).exec("echo 1 > a; rm b");
  await (await open(host(root), host(upper))).applyOverlay();
  expect([sh(root, "ls; cat a"), sh(upper, "ls -A")]).toEqual(["a\n1\n", ""]);
  await (await open(host(root), host(upper))).exec("echo 2 > a");
  sh(root, "sleep 0.02; echo person > a");
  await expect((await open(host(root), host(upper))).applyOverlay()).rejects.toThrow("/p/a");
});

test("a read-only lower layer and a running job are refused, and the changes stay", async () => {
  const bash = await open({ kind: "read_only", inner: host(temporaryDirectory()) });
  await bash.exec("touch a");
  await expect(bash.applyOverlay()).rejects.toThrow("/p/a (Read-only file system)");
  bash.start("sleep 60");
  await expect(bash.applyOverlay()).rejects.toThrow("while a call or a job is running");
  expect(await bash.overlayChanges()).toHaveLength(1);
});
