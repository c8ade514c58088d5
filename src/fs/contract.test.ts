import { beforeEach, describe, expect, test } from "vitest";
import { temporaryDirectory } from "../../test/support/run.ts";
import { filesOf, fullVolume, memory, meter, snapshot, WAITER } from "../../test/support/stores.ts";
import { APPEND, CREATE_NEW, type FileSystem, READ, READ_WRITE } from "../kernel/filesystem.ts";
import { HostStore } from "../node/files/store.ts";
import { OverlayStore } from "./overlay/store.ts";
import { ReadOnlyStore } from "./read-only-store.ts";
import { VolumeStore } from "./volume/store.ts";

const ALL_BYTES = String.fromCharCode(...Array(256).keys());
const host = () => new HostStore(temporaryDirectory());
const volume = () => new VolumeStore(fullVolume(temporaryDirectory()), meter());
const overlay = OverlayStore.over;

async function seeded(store) {
  const files = filesOf(store);
  await files.mkdirAll("/dir/sub");
  await files.mkdir("/empty");
  await files.writeFile("/file", "hello");
  await files.writeFile("/dir/sub/deep", "deep");
  await files.writeFile("/caf\xc3\xa9", ALL_BYTES);
  await files.symlink("dir/sub", "/link");
  await files.setTimes("/file", 1_000_000, 2_000_000);
  return store;
}

const WRITABLE = {
  memory: () => seeded(memory()),
  host: () => seeded(host()),
  volume: () => seeded(volume()),
  "overlay, files in the upper layer": async () => seeded(await overlay(memory(), memory())),
  "overlay of memory on read-only host": async () => overlay(memory(), new ReadOnlyStore(await seeded(host()))),
  "overlay of host on volume": async () => overlay(host(), await seeded(volume())),
  "overlay on an overlay": async () => overlay(memory(), await overlay(memory(), await seeded(memory()))),
  "overlay into an overlay": async () => overlay(await overlay(memory(), memory()), await seeded(memory())),
};

const READ_ONLY = {
  "read-only memory": async () => new ReadOnlyStore(await seeded(memory())),
  "read-only host": async () => new ReadOnlyStore(await seeded(host())),
  "read-only overlay": async () => new ReadOnlyStore(await overlay(memory(), await seeded(memory()))),
  "volume that cannot write": async () => {
    const root = temporaryDirectory();
    await seeded(new HostStore(root));
    const { stat, readdir, readFile, readlink } = fullVolume(root);
    return new VolumeStore({ stat, readdir, readFile, readlink }, meter());
  },
};

const codeOf = (promise) =>
  promise.then(
    () => "no error",
    (error) => error.code,
  );

describe.each(Object.entries({ ...WRITABLE, ...READ_ONLY }))("%s", (name, make) => {
  let files: FileSystem;
  beforeEach(async () => {
    files = filesOf(await make());
  });

  test("lists, describes and reads", async () => {
    expect(await snapshot(files)).toEqual({
      "/caf\xc3\xa9": `file 644 ${ALL_BYTES}`,
      "/dir": "directory 755",
      "/dir/sub": "directory 755",
      "/dir/sub/deep": "file 644 deep",
      "/empty": "directory 755",
      "/file": "file 644 hello",
      "/link": "link dir/sub",
    });
    expect(await files.stat("/file")).toMatchObject({ kind: "file", size: 5, mtimeMs: 2_000_000 });
    expect(await files.readFile("/link/../sub/deep")).toBe("deep");
  });

  test("a peek gives what the long way does, or nothing", async () => {
    const entries = await files.list("/dir");
    expect(files.peekDirectory("/dir") ?? entries).toEqual(entries);
    expect(files.peekFile("/caf\xc3\xa9") ?? ALL_BYTES).toBe(ALL_BYTES);
    for (const path of ["/dir", "/link", "/missing"]) expect(files.peekFile(path)).toBeUndefined();
    expect(files.peekDirectory("/file")).toBeUndefined();
  });

  test("fails to read as Linux does", async () => {
    const attempts = [
      files.readFile("/no"),
      files.readFile("/dir"),
      files.stat("/file/x"),
      files.list("/file"),
      files.readlink("/file"),
    ];
    expect(await Promise.all(attempts.map(codeOf))).toEqual(["ENOENT", "EISDIR", "ENOTDIR", "ENOTDIR", "EINVAL"]);
  });

  if (name in READ_ONLY) {
    test("refuses every change", async () => {
      const before = await snapshot(files);
      const attempts = [
        files.writeFile("/file", "x"),
        files.writeFile("/file", "x", APPEND),
        files.writeFile("/new", "x"),
        files.mkdir("/new"),
        files.mkfifo("/new"),
        files.symlink("file", "/new"),
        files.link("/file", "/new"),
        files.rename("/file", "/new"),
        files.unlink("/file"),
        files.rmdir("/empty"),
        files.chmod("/file", 0o600),
        files.setTimes("/file", 0, 0),
      ];
      expect(new Set(await Promise.all(attempts.map(codeOf)))).toEqual(new Set(["EROFS"]));
      expect(await files.allows("/file", "write")).toBe(false);
      expect(await snapshot(files)).toEqual(before);
    });
    return;
  }

  test("overwrites, appends, seeks and truncates", async () => {
    await files.writeFile("/file", "!", APPEND);
    await files.writeFile("/link/deep", "x");
    const file = await files.open("/file", READ_WRITE);
    file.seek(8);
    await file.write("end", WAITER);
    expect(await files.readFile("/file")).toBe("hello!\0\0end");
    await file.truncate(2);
    await file.truncate(3);
    file.release();
    expect([await files.readFile("/file"), await files.readFile("/dir/sub/deep")]).toEqual(["he\0", "x"]);
  });

  test("keeps a large file whole", async () => {
    const data = ALL_BYTES.repeat(3000);
    await files.writeFile("/dir/large", data);
    expect((await files.readFile("/dir/large")) === data).toBe(true);
  });

  test("an open file outlives its name, and follows a rename", async () => {
    const reader = await files.open("/file", READ);
    const writer = await files.open("/dir/sub/deep", APPEND);
    await files.unlink("/file");
    await files.rename("/dir", "/moved");
    await writer.write("er", WAITER);
    expect([await reader.read(100, WAITER), await files.readFile("/moved/sub/deep")]).toEqual(["hello", "deeper"]);
    for (const file of [reader, writer]) file.release();
  });

  test("a directory made in place of a removed one is empty", async () => {
    await files.unlink("/dir/sub/deep");
    await files.rmdir("/dir/sub");
    await files.mkdir("/dir/sub");
    expect(await files.list("/dir/sub")).toEqual([]);
  });

  test("a mode, a rename and a neighbour's change leave times alone", async () => {
    await files.setTimes("/dir/sub", 5000, 5000);
    await files.chmod("/file", 0o751);
    await files.rename("/file", "/empty/file");
    await files.writeFile("/dir/sub/deep", "!", APPEND);
    expect(await files.stat("/empty/file")).toMatchObject({ mode: 0o751, mtimeMs: 2_000_000 });
    expect((await files.stat("/dir/sub")).mtimeMs).toBe(5000);
  });

  test.skipIf(name === "volume")("hard links share their contents, and a FIFO can be made", async () => {
    await files.link("/file", "/dir/twin");
    await files.writeFile("/dir/twin", "both");
    await files.mkfifo("/dir/pipe");
    expect([await files.readFile("/file"), (await files.stat("/file")).nlink]).toEqual(["both", 2]);
    expect((await files.stat("/dir/pipe")).kind).toBe("fifo");
  });

  test("writers that append at once lose nothing", async () => {
    await Promise.all([..."abcd"].map((letter) => files.writeFile("/dir/sub/deep", letter, APPEND)));
    expect([...(await files.readFile("/dir/sub/deep"))].sort().join("")).toBe("abcddeep");
  });

  test("fails to change as Linux does", async () => {
    const expectations = [
      [files.open("/file", CREATE_NEW), "EEXIST"],
      [files.writeFile("/no/file", ""), "ENOENT"],
      [files.writeFile("/dir", ""), "EISDIR"],
      [files.mkdir("/dir"), "EEXIST"],
      [files.rmdir("/dir"), "ENOTEMPTY"],
      [files.rmdir("/file"), "ENOTDIR"],
      [files.unlink("/dir"), "EISDIR"],
      [files.rename("/dir", "/dir/sub/in"), "EINVAL"],
      [files.rename("/empty", "/dir"), "ENOTEMPTY"],
      [files.rename("/file", "/empty"), "EISDIR"],
      [files.rename("/empty", "/file"), "ENOTDIR"],
      [files.link("/dir", "/new"), "EPERM"],
    ];
    expect(await Promise.all(expectations.map(([attempt]) => codeOf(attempt)))).toEqual(
      expectations.map(([, code]) => code),
    );
  });
});
