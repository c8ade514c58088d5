import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { run, session, temporaryDirectory } from "../../../test/support/run.ts";
import { filesOf, snapshot } from "../../../test/support/stores.ts";
import { HostStore } from "../../node/files/store.ts";

const MEMORY = { kind: "memory" };
const host = (root, more = {}) => ({ kind: "host", root, ...more });
const overlayOn = (lower, upper = MEMORY) => ({ kind: "overlay", upper, lower });
const mounted = (backend, more = {}) => ({ filesystem: { mounts: [{ path: "/m", backend }] }, cwd: "/m", ...more });
const contents = (directory) => snapshot(filesOf(new HostStore(directory)));

test("the longest path wins, and of two equal ones the later", async () => {
  const mounts = ["/a/b", "/a", "/a/"].map((path, index) => ({
    path,
    backend: host(temporaryDirectory({ id: `${index}`, "b/id": "under" })),
  }));
  expect((await run("cat /a/b/id /a/id", { filesystem: { mounts } })).stdout).toBe("02");
});

test("files can be made beside a mount, and mv crosses mounts with modes, times and links", async () => {
  const mounts = [{ path: "/srv/data/m", backend: MEMORY }];
  const script = `cd /srv/data; mkdir d; echo hi > d/f; chmod 751 d/f; touch -d @1000 d/f; ln -s f d/l
    mv d m; ls; stat -c '%a %Y' m/d/f; readlink m/d/l`;
  expect((await run(script, { filesystem: { mounts } })).output).toBe("m\n751 1000\nf\n");
});

test.each([
  "find d -name sub -exec rmdir {} \\; -exec ln -s ../covered {} \\; -o -print",
  "seq 100000 > d/a; grep -r . d | { read; rmdir d/sub; ln -s ../covered d/sub; grep -v d/a; }",
  "seq 100000 > d/a; : > d/key; grep -r . d | { read; mv d e; ln -s covered d; grep -v d/a; }",
])("a link that is made during a walk does not uncover what a mount hides: %s", async (script) => {
  const mounts = [
    { path: "/m", backend: host(temporaryDirectory({ "covered/key": "hush" })) },
    { path: "/m/covered", backend: MEMORY },
  ];
  const { stdout, status } = await run(`mkdir -p d/sub; ${script}; echo end`, { filesystem: { mounts }, cwd: "/m" });
  expect([status, stdout.replace(/^d\n/, "")]).toEqual(["exited", "end\n"]);
});

test("a missing root is named", async () => {
  const root = join(temporaryDirectory(), "none");
  await expect(session(mounted(overlayOn(host(root))))).rejects.toThrow(
    `"${root}" (filesystem.mounts[0].backend.lower): No such file`,
  );
});

describe.each([
  ["a host mount", (root) => host(root)],
  ["an overlay on one", (root) => overlayOn(host(root))],
  ["an overlay into one", (root) => overlayOn(MEMORY, host(root))],
])("nothing leads out of %s", (_, backendFor) => {
  test("by .., a link, a rename or an archive", async () => {
    const top = temporaryDirectory({ "outside/secret": "hush", "root/sub/file": "", "packed/planted": "x" });
    const outside = join(top, "outside");
    symlinkSync(outside, join(top, "root/absolute"));
    symlinkSync("../outside", join(top, "root/relative"));
    for (const [name, prefix] of Object.entries({ dots: "../outside/", rooted: `${outside}/`, linked: "relative/" })) {
      execFileSync("tar", ["-cPf", `../root/${name}.tar`, `--transform=s,^,${prefix},`, "planted"], {
        cwd: join(top, "packed"),
      });
    }
    const before = await contents(outside);
    const script = `ln -s ../outside made; mkdir -p a/b; ln -s ../../outside a/b/deep; mv a/b b
      for way in ../outside sub/../../outside absolute relative made b/deep "${outside}"; do
        cat $way/secret; echo x > $way/secret; echo x > $way/new; ln $way/secret hard; cat hard
        chmod 0 $way/secret; mv $way/secret stolen; cp sub/file $way/; mv sub/file $way/; rm -f $way/secret
      done
      for archive in *.tar; do tar -xf $archive; tar -xPf $archive; done; echo done`;
    const { stdout } = await run(script, mounted(backendFor(join(top, "root"))));
    expect(stdout).toBe("done\n");
    expect(await contents(outside)).toEqual(before);
    expect(readdirSync(top).sort()).toEqual(["outside", "packed", "root"]);
  });
});

test("the shell cannot change a read-only mount", async () => {
  const root = temporaryDirectory({ file: "kept\n", "dir/inner": "" });
  const before = await contents(root);
  const attempts =
    `echo x > file|echo x >> file|: <> file|touch file|truncate -s0 file|sed -i s/k/x/ file|chmod 0 file|rm file|rm -r dir
    |mv file /tmp|cp /tmp/file new|mkdir new|ln -s file new|ln file /tmp/hard|gzip file|tar -cf new dir|ln -s /m/file /tmp/l; echo x > /tmp/l
    |exec 3< file; echo x > /dev/fd/3`.split(/\s*\|/);
  const bash = await session(mounted({ kind: "read_only", inner: host(root) }));
  for (const attempt of attempts) expect((await bash.exec(attempt)).exitCode, attempt).not.toBe(0);
  expect(await contents(root)).toEqual(before);
});

describe("an overlay", () => {
  const FILES = { edited: "a\n", same: "s\n", "gone/file": "", "old/file": "o\n" };

  test("lists its changes, and leaves the lower layer alone", async () => {
    const root = temporaryDirectory(FILES);
    const before = await contents(root);
    const bash = await session(mounted(overlayOn(host(root))));
    const { output } = await bash.exec("sed -i s/a/b/ edited; touch same; rm -r gone; mv old née; ls -A");
    expect(output).toBe("edited\nnée\nsame\n");
    expect((await bash.overlayChanges()).map((change) => Object.values(change).join(" "))).toEqual([
      "/m/edited modified file",
      "/m/gone deleted directory",
      "/m/gone/file deleted file",
      "/m/née added directory",
      "/m/née/file added file",
      "/m/old deleted directory",
      "/m/old/file deleted file",
    ]);
    expect(await contents(root)).toEqual(before);
  });

  test.each(["grep -r", "rg --sort path"])(
    "shows %s the upper file, however long, and no deleted one",
    async (search) => {
      const script = `echo b > edited; rm -r gone old; mkdir old; seq 20000 > long; echo s >> long; ${search} '^[a-z]' .`;
      const { output } = await run(script, mounted(overlayOn(host(temporaryDirectory(FILES)))));
      expect(output).toBe("./edited:b\n./long:s\n./same:s\n");
    },
  );

  test("keeps deletions in a host upper layer for the next session", async () => {
    const options = mounted(overlayOn(host(temporaryDirectory(FILES)), host(temporaryDirectory())));
    await run("rm -r gone old same; mkdir old", options);
    expect((await run("find . | sort", options)).stdout).toBe(".\n./edited\n./old\n");
  });

  test("does not follow a lower link that an upper directory covers", async () => {
    const lower = temporaryDirectory();
    symlinkSync(temporaryDirectory({ secret: "hush" }), join(lower, "dir"));
    const options = mounted(overlayOn(host(lower), host(temporaryDirectory({ "dir/own": "" }))));
    expect((await run("cat dir/secret; ls dir", options)).stdout).toBe("own\n");
  });

  test("copies up through a link that its lower layer follows", async () => {
    const [lower, elsewhere] = [temporaryDirectory(), temporaryDirectory({ file: "a\n" })];
    symlinkSync(elsewhere, join(lower, "link"));
    const { output } = await run(
      "echo b >> link/file; cat link/file",
      mounted(overlayOn(host(lower, { followSymlinks: true }))),
    );
    expect([output, readFileSync(join(elsewhere, "file"), "utf8")]).toEqual(["a\nb\n", "a\n"]);
  });

  test("still shows the original after a copy that did not fit", async () => {
    const options = mounted(overlayOn(host(temporaryDirectory({ big: "x".repeat(3_000_000) }))), {
      limits: { maxMemorySize: 1_000_000 },
    });
    const bash = await session(options);
    expect((await bash.exec("echo >> big")).status).toBe("limit");
    expect((await bash.exec("wc -c < big")).stdout).toBe("3000000\n");
    expect(await bash.overlayChanges()).toEqual([]);
  });

  test("moves a directory that is too large to rename", async () => {
    const root = temporaryDirectory(
      Object.fromEntries(Array.from({ length: 2100 }, (_, index) => [`many/${index}`, ""])),
    );
    expect((await run("mv many moved; ls; ls moved | wc -l", mounted(overlayOn(host(root))))).output).toBe(
      "moved\n2100\n",
    );
  });
});

describe("a volume", () => {
  function flatVolume(files = new Map()) {
    return {
      stat: (path) => files.get(path) && { kind: "file", size: files.get(path).length },
      readdir: () => [...files.keys()].map((path) => path.slice(1)),
      readFile: (path) => files.get(path),
      writeFile: (path, data) => files.set(path, data),
      remove: (path) => files.delete(path),
    };
  }

  test("needs few methods for everyday work, and sees ordinary strings", async () => {
    const files = new Map();
    const { output } = await run(
      "seq 2 > a; echo 3 >> a; sed -i 1d a; touch a; mv a é; ls; mkdir d",
      mounted(flatVolume(files)),
    );
    expect(output).toBe("é\nmkdir: cannot create directory ‘d’: Operation not permitted\n");
    expect([...files]).toEqual([["/é", new TextEncoder().encode("2\n3\n")]]);
  });

  test.each([
    [() => Promise.reject(Object.assign(new Error(), { code: "EACCES" })), "Permission denied"],
    [() => JSON.parse("").never, "Input/output error (the volume's readFile failed: Unexpected end of JSON input)"],
    [() => 42, "Input/output error (the volume's readFile gave neither a Uint8Array nor a string)"],
    [() => new Promise(() => {}), "Input/output error (the volume's readFile gave no answer in 50 ms)"],
  ])("that fails gives an error (%#)", async (readFile, message) => {
    const volume = { ...flatVolume(new Map([["/a", "x"]])), readFile, timeoutMs: 50 };
    expect((await run("cat a; echo on", mounted(volume))).output).toBe(`cat: a: ${message}\non\n`);
  });

  test.each([
    ["stat", "cat a"],
    ["readdir", "ls"],
    ["readFile", "cat a"],
    ["appendFile", "echo x >> a"],
    ["appendFile", "sed -i s/x/y/ a"],
    ["remove", "sed -i s/x/y/ a"],
  ])("whose %s hangs does not wedge a time-out in %s", async (method, script) => {
    const volume = { ...flatVolume(new Map([["/a", "x"]])), timeoutMs: Infinity };
    const bash = await session(mounted(volume, { cwd: "/tmp" }));
    volume[method] = () => new Promise(() => {});
    expect((await bash.exec(`cd /m; ${script}`, { timeoutMs: 200 })).status).toBe("timeout");
    expect((await bash.exec("echo well")).stdout).toBe("well\n");
  });

  test("without appendFile is handed a large file only a few times over", async () => {
    const files = new Map();
    const volume = flatVolume(files);
    const writeFile = vi.spyOn(volume, "writeFile");
    const script = "seq 500000 > a; cp a b; sed -i 1d b; cat b >> a; wc -l < a";
    expect((await run(script, mounted(volume))).output).toBe("999999\n");
    const handedOver = writeFile.mock.calls.reduce((sum, [, data]) => sum + data.length, 0);
    expect(files.get("/a").length).toBe(3388895 + files.get("/b").length);
    expect(handedOver).toBeLessThan(16 * 3388895);
  });

  test("that refuses the last of a large file fails the command that wrote it", async () => {
    const volume = flatVolume(new Map());
    const { writeFile } = volume;
    volume.writeFile = (path, data) =>
      data.length === 588895 ? Promise.reject(Object.assign(new Error(), { code: "ENOSPC" })) : writeFile(path, data);
    const script = "seq 100000 | cat > a; echo $?; seq 100000 > /tmp/b; mv /tmp/b b; echo $?; ls /tmp";
    const { stdout, stderr } = await run(script, mounted(volume));
    expect(stdout).toBe("1\n1\nb\n");
    expect(stderr).toMatch(/^cat: .*No space left.*\nmv: .*No space left/);
  });

  test("under an overlay is not copied up for a chmod that was stopped", async () => {
    const lower = { ...flatVolume(new Map([["/a", "x"]])), timeoutMs: Infinity };
    const controller = new AbortController();
    lower.readFile = () => {
      setImmediate(() => controller.abort());
      return new Uint8Array(100_000_000);
    };
    const bash = await session(mounted({ kind: "overlay", upper: MEMORY, lower }));
    const stopped = await bash.exec("chmod 600 a", { signal: controller.signal });
    expect(stopped.status).toBe("interrupted");
    expect(await bash.overlayChanges()).toEqual([]);
  });

  test("that lacks a required method is rejected", async () => {
    await expect(session(mounted({ ...flatVolume(), readdir: undefined }))).rejects.toThrow(
      'backend.readdir" must be a function',
    );
  });
});

test("memory that host programs share is still held to the limit", async () => {
  const bash = await session(mounted(MEMORY, { commands: ["unlink"], limits: { maxMemorySize: 3_000_000 } }));
  expect((await bash.exec("for i in 1 2 3 4; do head -c 1500000 /dev/zero > f; unlink f; done; ls")).output).toBe("");
  expect((await bash.exec("exec 3> f; rm f; yes >&3")).status).toBe("limit");
  expect((await bash.exec("yes > /tmp/f")).stderr).toContain("maxMemorySize");
  expect((await bash.exec("rm /tmp/f; echo well > f; cat f")).stdout).toBe("well\n");
});

test.each(["/", "/home"])(
  "a host directory at %s, which hides the home directory, is where calls start",
  async (path) => {
    const root = temporaryDirectory({ a: "text\n" });
    expect((await run("pwd; cat a", { filesystem: { mounts: [{ path, backend: host(root) }] } })).output).toBe(
      `${path}\ntext\n`,
    );
    expect(readdirSync(root)).toEqual(["a"]);
  },
);
