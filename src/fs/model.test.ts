import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { temporaryDirectory } from "../../test/support/run.ts";
import { filesOf, fullVolume, memory, meter, snapshot } from "../../test/support/stores.ts";
import { APPEND } from "../kernel/filesystem.ts";
import { HostStore } from "../node/files/store.ts";
import { OverlayStore } from "./overlay/store.ts";
import { VolumeStore } from "./volume/store.ts";

const name = fc.constantFrom("a", "b", "c");
const relative = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const path = relative.map((text) => `/${text}`);
const data = fc.constantFrom("", "x", "longer");
const step = (method, ...args) => fc.tuple(fc.constant(method), ...args);

// Link targets only lead downwards, so the real directory is never left. The owner keeps every permission, since root has them anyway.
const STEPS = [
  step("write", path, data),
  step("append", path, data),
  step("mkdir", path),
  step("mkdir", path),
  step("unlink", path),
  step("rmdir", path),
  step("rename", path, path),
  step("rename", path, path),
  step("symlink", relative, path),
  step("chmod", path, fc.constantFrom(0o700, 0o755)),
  step("read", path),
];
const steps = fc.array(fc.oneof(...STEPS), { minLength: 10, maxLength: 30 });

const throughNacre = (files) => ({
  write: (at, text) => files.writeFile(at, text),
  append: (at, text) => files.writeFile(at, text, APPEND),
  read: (at) => files.readFile(at),
  ...Object.fromEntries(
    ["mkdir", "unlink", "rmdir", "rename", "symlink", "chmod"].map((method) => [method, files[method].bind(files)]),
  ),
});

const throughNode = (root) => ({
  write: (at, text) => fs.writeFileSync(root + at, text),
  append: (at, text) => fs.appendFileSync(root + at, text),
  read: (at) => fs.readFileSync(root + at, "latin1"),
  mkdir: (at) => fs.mkdirSync(root + at),
  unlink: (at) => fs.unlinkSync(root + at),
  rmdir: (at) => fs.rmdirSync(root + at),
  rename: (from, to) => fs.renameSync(root + from, root + to),
  symlink: (target, at) => fs.symlinkSync(target, root + at),
  chmod: (at, mode) => fs.chmodSync(root + at, mode),
});

async function apply(subject, list) {
  const outcomes = [];
  for (const [method, ...args] of list) {
    const outcome = await (async () => subject[method](...args))().catch((error) => error.code ?? error);
    // Where both names of a rename are wrong, POSIX leaves open which is reported.
    const isWrongName = method === "rename" && ["ENOENT", "ENOTDIR", "ELOOP"].includes(outcome);
    outcomes.push(`${method} ${args.join(" ")}: ${isWrongName ? "wrong name" : outcome}`);
  }
  return outcomes;
}

function differences(before, after) {
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter((at) => before[at] !== after[at]);
  return paths.map((at) => `${at} ${!before[at] ? "added" : after[at] ? "modified" : "deleted"}`).sort();
}

const START = [
  ["mkdir", "/a"],
  ["mkdir", "/a/b"],
  ["write", "/a/b/c", "abc"],
  ["write", "/a/c", "ac"],
  ["mkdir", "/b"],
];

test.runIf(process.platform === "linux" && process.umask() === 0o022)(
  "memory, an overlay and a volume behave as a real directory does",
  async () => {
    const scratch = temporaryDirectory();
    const property = fc.asyncProperty(steps, steps, async (random, changes) => {
      const setUp = [...START, ...random];
      const [real, mirror] = ["real", "mirror"].map((prefix) => fs.mkdtempSync(join(scratch, prefix)));
      const [plain, upper, lower] = [memory(), memory(), memory()];
      const volume = new VolumeStore(fullVolume(mirror), meter());
      const prepared = await apply(throughNode(real), setUp);
      for (const store of [plain, lower, volume])
        expect(await apply(throughNacre(filesOf(store)), setUp)).toEqual(prepared);
      const before = await snapshot(filesOf(lower));
      const overlay = await OverlayStore.over(upper, lower);

      const outcomes = await apply(throughNode(real), changes);
      const after = await snapshot(filesOf(new HostStore(real)));
      for (const store of [plain, overlay, volume]) {
        expect(await apply(throughNacre(filesOf(store)), changes)).toEqual(outcomes);
        expect(await snapshot(filesOf(store))).toEqual(after);
      }
      expect(await snapshot(filesOf(lower))).toEqual(before);
      expect((await overlay.changes()).map(({ path, change }) => `${path} ${change}`).sort()).toEqual(
        differences(before, after),
      );
      expect(await snapshot(filesOf(await OverlayStore.over(upper, lower)))).toEqual(after);
    });
    await fc.assert(property, { seed: 5, numRuns: 80 });
  },
);
