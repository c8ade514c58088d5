import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { run, session } from "../../../test/support/run.ts";
import { encodeHeader, padding, TYPES } from "../tar/header.ts";

/** An archive of `[type, name, data or link]` entries, whatever their names. */
function archiveOf(entries, format = "gnu") {
  const blocks = entries.map(([kind, name, text = ""]) => {
    const data = kind === "file" ? text : "";
    const member = { name, type: TYPES[kind], size: data.length, link: kind === "file" ? "" : text };
    const rest = { mode: 0o777, uid: 0, gid: 0, mtime: 0, user: "", group: "" };
    return encodeHeader({ ...member, ...rest }, format) + data + padding(data.length);
  });
  return Buffer.from(blocks.join("") + "\0".repeat(1024), "latin1");
}

describe("extraction changes nothing outside its target", () => {
  const long = "d/".repeat(60);
  // biome-ignore format: a table
  const CASES = {
    "a name with ..": [[["file", "../out/secret", "x"]], "", 2],
    ".. within a name": [[["file", "a/../../out/new", "x"]], "", 2],
    ".. beyond the first 100 bytes": [[["file", `${long}${"../".repeat(61)}out/new`, "x"]], "", 2],
    "an absolute name": [[["file", "/tmp/out/secret", "x"]], "", 0],
    "an absolute name with -P": [[["file", "/tmp/out/secret", "x"]], "-P", 2],
    ".. with -P": [[["file", "../out/secret", "x"], ["directory", ".."]], "-P", 2],
    "a file below a link": [[["symlink", "l", "../out"], ["file", "l/secret", "x"]], "", 2],
    "a directory below a dangling link": [[["symlink", "l", "/tmp/out/new"], ["directory", "l/d"]], "", 2],
    "a chain of links": [[["symlink", "a", "."], ["symlink", "b", "a/.."], ["file", "b/out/new", "x"]], "", 2],
    "a file over a link": [[["symlink", "l", "../out/secret"], ["file", "l", "x"]], "--overwrite", 0],
    "a directory over a link": [[["symlink", "l", "../out"], ["directory", "l/"]], "-p", 0],
    "a link over a directory whose mode is due": [[["directory", "d"], ["symlink", "d", "../out"]], "-p", 0],
    "a link that was there before": [[["file", "old/secret", "x"]], "", 2],
    "a hard link by ..": [[["hardLink", "h", "../out/secret"]], "", 2],
    "a hard link with -P": [[["hardLink", "h", "/tmp/out/secret"]], "-P", 2],
    "a hard link through a link": [[["symlink", "l", "../out"], ["hardLink", "h", "l/secret"]], "", 2],
    "a hard link to a link": [[["symlink", "l", "../out/secret"], ["hardLink", "h", "l"], ["file", "h", "x"]], "", 0],
    "a link over the target itself": [[["symlink", ".", "../out"], ["file", "secret", "x"]], "", 2],
    "a name that --transform leads out": [[["file", "secret", "x"]], "-P --transform s,^,../out/,", 2],
  };
  const snapshot = "cd /tmp; stat -c '%n %a %h %Y' . out out/*; cat out/secret";

  for (const format of ["gnu", "pax"]) {
    test.each(Object.entries(CASES))(`${format}: %s`, async (_, [entries, options, exitCode]) => {
      const bash = await session({ files: { "/tmp/a.tar": archiveOf(entries, format), "/tmp/out/secret": "kept\n" } });
      const before = await bash.exec(`mkdir /tmp/in; ln -s ../out /tmp/in/old; ${snapshot}`);
      expect(before.stdout).toContain("out/secret 644 1");
      expect((await bash.exec(`tar xf /tmp/a.tar -C /tmp/in ${options}`)).exitCode).toBe(exitCode);
      expect((await bash.exec(snapshot)).stdout).toBe(before.stdout);
    });
  }

  test("a link that stays inside is followed", async () => {
    const files = {
      "/tmp/a.tar": archiveOf([
        ["directory", "d"],
        ["symlink", "l", "d"],
        ["file", "l/f", "x"],
      ]),
    };
    expect((await run("tar xf /tmp/a.tar && cat d/f", { files })).output).toBe("x");
  });
});

describe("gzip", () => {
  const bomb = Buffer.concat(Array(64).fill(gzipSync(Buffer.alloc(1 << 24))));
  const options = { files: { "/tmp/bomb.gz": bomb }, limits: { maxMemorySize: 1 << 23 } };

  test("writes what zlib reads", async () => {
    const { stdout } = await run("seq 50000 | gzip | base64");
    expect(gunzipSync(Buffer.from(stdout, "base64")).toString()).toMatch(/^1\n2\n.*\n50000\n$/s);
  });

  test("streams more than the memory limit, and stops when its reader does", async () => {
    const { output } = await run("zcat /tmp/bomb.gz | head -c 40000000 | wc -c", options);
    expect(output).toBe("40000000\n");
  });

  test("stops at a deadline", async () => {
    const { status } = await run("zcat /tmp/bomb.gz{,,,,,,,,,} > /dev/null", options, { timeoutMs: 50 });
    expect(status).toBe("timeout");
  });

  test("a file that does not fit leaves only the original", async () => {
    const bash = await session(options);
    expect((await bash.exec("gunzip /tmp/bomb.gz")).status).toBe("limit");
    expect((await bash.exec("ls -A /tmp")).output).toBe("bomb.gz\n");
  });

  test("reports damaged data", async () => {
    const damaged = gzipSync("hello");
    damaged[damaged.length - 8] ^= 1;
    const { stderr, exitCode } = await run("gzip -t /tmp/a.gz", { files: { "/tmp/a.gz": damaged } });
    expect({ stderr, exitCode }).toEqual({
      stderr: "\ngzip: /tmp/a.gz: invalid compressed data--crc error\n",
      exitCode: 1,
    });
  });
});
