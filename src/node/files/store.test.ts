import { existsSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { temporaryDirectory } from "../../../test/support/run.ts";
import { OVERWRITE, READ } from "../../kernel/filesystem.ts";
import { hostPlatform } from "../os/platform.ts";
import { HostStore } from "./store.ts";
import { TemporaryDirectory } from "./temporary.ts";

const waiter = { wait: (promise) => promise };

describe.each([...new Set([process.platform, "darwin"])])("as on %s", (os) => {
  const platform = hostPlatform(os);

  test("a directory that has become a link since the walk leads nowhere", () => {
    const [root, outside] = [temporaryDirectory({ f: "" }), temporaryDirectory({ key: "secret" })];
    const store = new HostStore(root, { platform });
    symlinkSync(outside, join(root, "d"));
    symlinkSync(join(outside, "key"), join(root, "l"));
    const attempts = [
      () => store.open("/d/key", READ, waiter),
      () => store.open("/d/new", OVERWRITE, waiter),
      () => store.open("/l", OVERWRITE, waiter),
      () => store.list("/d"),
      () => store.chmod("/l", 0),
      () => store.mkdir("/d/new", 0o755),
      () => store.unlink("/d/key"),
      () => store.rename("/f", "/d/f"),
      () => store.link("/d/key", "/g"),
    ];
    for (const attempt of attempts) expect(attempt).toThrow(/Permission denied|symbolic links/);
    for (const path of ["/d/key", "/l"]) expect(store.peekFile(path)).toBeUndefined();
    expect(store.peekDirectory("/d")).toBeUndefined();
    expect(readdirSync(outside)).toEqual(["key"]);
  });

  test("a directory that is replaced between two reads gives its new file, and a link in its place nothing", () => {
    const [root, outside] = [temporaryDirectory({ "d/f": "old", "e/f": "new" }), temporaryDirectory({ f: "secret" })];
    const store = new HostStore(root);
    const read = () => {
      store.stat("/d/f");
      const file = store.open("/d/f", READ);
      onTestFinished(() => file.release());
      return file.read(10);
    };
    const replace = (make) => {
      renameSync(join(root, "d"), join(root, crypto.randomUUID()));
      make(join(root, "d"));
    };
    expect(read()).toBe("old");
    replace((path) => renameSync(join(root, "e"), path));
    expect(read()).toBe("new");
    replace((path) => symlinkSync(outside, path));
    expect(read).toThrow("Permission denied");
  });

  test("modes are exact, whatever Node's umask", () => {
    const store = new HostStore(temporaryDirectory(), { platform });
    store.open("/f", { ...OVERWRITE, mode: 0o666 }, waiter).release();
    store.mkdir("/d", 0o777);
    store.mkfifo("/p", 0o662);
    expect(["/f", "/d", "/p"].map((path) => store.stat(path).mode)).toEqual([0o666, 0o777, 0o662]);
  });

  test("a root that has vanished gives an errno, and no path of the host", () => {
    const root = temporaryDirectory();
    const store = new HostStore(root, { platform });
    rmSync(root, { recursive: true });
    expect(store.stat("/")).toBeUndefined();
    expect(() => store.open("/f", OVERWRITE, waiter)).toThrow(/^No such file or directory$/);
  });

  test("nothing can be made in the place of a root that has vanished", () => {
    const root = temporaryDirectory();
    const store = new HostStore(root, { platform });
    rmSync(root, { recursive: true });
    const attempts = [
      () => store.mkdir("/", 0o755),
      () => store.symlink(".", "/"),
      () => store.open("/", OVERWRITE, waiter),
    ];
    for (const attempt of attempts) expect(attempt).toThrow("No such file or directory");
    expect(existsSync(root)).toBe(false);
  });
});

test("the temporary directory is private, and goes at close even if it was locked", async () => {
  const temporary = new TemporaryDirectory();
  const store = new HostStore(temporary.path);
  expect(store.stat("/").mode).toBe(0o700);
  temporary.subdirectory("a/b");
  store.chmod("/a", 0);
  await temporary.close();
  expect(existsSync(store.onHost.root)).toBe(false);
});

test.runIf(process.platform === "linux")(
  "a pinned directory that has left the root is not changed or described",
  () => {
    const deep = "/d".repeat(100);
    const [root, outside] = [temporaryDirectory({ [`${deep.slice(1)}/key`]: "" }), temporaryDirectory()];
    const store = new HostStore(root);
    store.mkdir(`${deep}/a`, 0o755);
    expect(store.peekStat(`${deep}/key`).kind).toBe("file");
    renameSync(join(root, "d"), join(outside, "d"));
    symlinkSync(join(outside, "d"), join(root, "d"));
    // A child and the parent of a pinned directory are reached through its pin.
    for (const directory of [`${deep}/a`, deep.slice(0, -2), deep, "/d"]) {
      expect(() => store.mkdir(`${directory}/new`, 0o755)).toThrow("Permission denied");
      expect(store.isPlainDirectory(directory)).toBe(false);
      expect(store.peekDirectory(directory)).toBeUndefined();
    }
    expect(store.peekStat(`${deep}/key`)).toBeUndefined();
    expect(readdirSync(join(outside, deep))).toEqual(["a", "key"]);
  },
);
