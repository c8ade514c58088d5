import { expect, test } from "vitest";
import { session } from "../../../test/support/run.ts";

test("renames, links and changes modes", async () => {
  const bash = await session({ files: { a: "text" } });
  await bash.fs.rename("a", "b");
  await bash.fs.symlink("b", "link");
  await bash.fs.chmod("link", 0o600);
  expect([(await bash.fs.lstat("link")).isSymbolicLink(), await bash.fs.readlink("link")]).toEqual([true, "b"]);
  expect((await bash.exec("stat -c '%n %a' *")).stdout).toBe("b 600\nlink 777\n");
  await expect(bash.fs.rename("a", "c")).rejects.toMatchObject({ code: "ENOENT", syscall: "rename" });
});

test("streams a file in and out", async () => {
  const { fs } = await session();
  const text = "é".repeat(100_000);
  await new Response(text).body.pipeTo(fs.createWriteStream("f"));
  await new Response("end").body.pipeTo(fs.createWriteStream("f", { flag: "a" }));
  expect(await new Response(fs.createReadStream("f")).text()).toBe(`${text}end`);
  expect(await new Response(fs.createReadStream("f", { start: 199_998, end: 200_000 })).text()).toBe("ée");
});

test("a stream's failure is Node's error", async () => {
  const { fs } = await session({ limits: { maxMemorySize: 100_000 } });
  await expect(fs.createReadStream("none").getReader().read()).rejects.toMatchObject({ code: "ENOENT" });
  const upload = (path) => new Response("x".repeat(200_000)).body.pipeTo(fs.createWriteStream(path));
  await expect(upload("no/f")).rejects.toMatchObject({ code: "ENOENT" });
  await expect(upload("f")).rejects.toMatchObject({ code: "ENOSPC" });
});
