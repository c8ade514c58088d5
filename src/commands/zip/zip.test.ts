import { crc32, deflateRawSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { run, session } from "../../../test/support/run.ts";
import { UTC } from "../../format/zone.ts";
import { DEFLATED, encodeEnd, encodeHeaders, FILE_TYPES } from "./format.ts";

/** An archive of `[kind, name, data or link, overrides]` entries, whatever their names. */
function archiveOf(entries) {
  let [body, directory] = ["", ""];
  for (const [kind, name, data = "", overrides] of entries) {
    const packed = deflateRawSync(data).toString("latin1");
    const sizes = { plain: data.length, packed: packed.length, crc: crc32(data), offset: body.length };
    const entry = {
      name,
      method: DEFLATED,
      flags: 0,
      mtime: 0,
      mode: FILE_TYPES[kind] | 0o777,
      ...sizes,
      ...overrides,
    };
    const { local, central } = encodeHeaders(entry, UTC);
    body += local + packed;
    directory += central;
  }
  return Buffer.from(
    body + directory + encodeEnd(entries.length, body.length, body.length + directory.length),
    "latin1",
  );
}

describe("unzip changes nothing outside its target", () => {
  // biome-ignore format: a table
  const CASES = {
    "a name with ..": [[["file", "../out/secret", "x"]], 1],
    ".. that a control character hides": [[["file", ".\x01./out/secret", "x"]], 1],
    "an absolute name": [[["file", "/tmp/out/secret", "x"]], 1],
    "a file below a link": [[["symlink", "l", "../out"], ["file", "l/secret", "x"]], 50],
    "a link below a link": [[["symlink", "l", "../out"], ["symlink", "l/new", "x"]], 50],
    "a file below a link that was there before": [[["file", "old/secret", "x"]], 50],
    "a directory over that link": [[["directory", "old/"]], 0],
    "a file over that link": [[["file", "old", "x"]], 0],
  };
  const snapshot = "cd /tmp; stat -c '%n %a %Y' . out out/*; cat out/secret";

  test.each(Object.entries(CASES))("%s", async (_, [entries, exitCode]) => {
    const bash = await session({ files: { "/tmp/a.zip": archiveOf(entries), "/tmp/out/secret": "kept\n" } });
    const before = await bash.exec(`mkdir /tmp/in; ln -s ../out /tmp/in/old; ${snapshot}`);
    expect(before.stdout).toContain("out/secret 644");
    expect((await bash.exec("unzip -o /tmp/a.zip -d /tmp/in")).exitCode).toBe(exitCode);
    expect((await bash.exec(snapshot)).stdout).toBe(before.stdout);
  });
});

test.each([
  ["more data than its size", { plain: 10 }, 2],
  ["a header is not where it should be", { offset: 5000 }, 2],
  ["unsupported encryption", { flags: 1 }, 81],
  ["unsupported compression method 12", { method: 12 }, 81],
])("unzip reports %s", async (message, overrides, status) => {
  const files = { "/tmp/a.zip": archiveOf([["file", "f", "x".repeat(100_000), overrides]]) };
  const { stdout, stderr, exitCode } = await run("unzip -p /tmp/a.zip", { files });
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: status });
  expect(stderr).toContain(message);
});

test("zip leaves the archive as it was when it meets the memory limit", async () => {
  const bash = await session({ limits: { maxMemorySize: 1 << 22 } });
  await bash.exec("cd /tmp; echo a > a; zip -q z a; head -c 3M /dev/urandom > b");
  expect((await bash.exec("cd /tmp; zip -q z b")).status).toBe("limit");
  expect((await bash.exec("cd /tmp; ls -A; unzip -Z1 z")).output).toBe("a\nb\nz.zip\na\n");
});
