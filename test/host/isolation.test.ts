import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createBash } from "../../src/index.ts";
import { catchWarnings, eventually, printed, programDirectory, stubEnv, workspace } from "../support/host.ts";
import { CLI, lacks, run, session, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const host = (root) => ({ kind: "host", root });
const readOnly = (root) => ({ kind: "read_only", inner: host(root) });
const overlay = (root) => ({ kind: "overlay", upper: { kind: "memory" }, lower: host(root) });
const mounting = (backends) => ({ mounts: Object.entries(backends).map(([path, backend]) => ({ path, backend })) });

/** A script that prints "hello" if it can reach a server of this test's: on loopback, or else on the socket `path`. */
async function callingAServer(path) {
  const server = createServer((socket) => socket.end("hello")).listen(path ? { path } : { port: 0, host: "127.0.0.1" });
  onTestFinished(() => server.close());
  await once(server, "listening");
  const address = path ? { path } : { port: server.address().port, host: "127.0.0.1" };
  return `node -e 'net.connect(${JSON.stringify(address)}).pipe(process.stdout)'`;
}

test("a missing program is named", async () => {
  await expect(createBash({ commands: ["no-such-program"] })).rejects.toThrow(/no-such-program/);
});

test("isolation that is required, and cannot be had, fails at the start", async () => {
  stubEnv("PATH", temporaryDirectory());
  await expect(createBash({ commands: [process.execPath], isolation: "required" })).rejects.toThrow(/bubblewrap|none/);
});

test.each([
  ["is missing", {}],
  ["cannot start", { bwrap: "#!/bin/sh\nexit 1" }],
])("where bubblewrap %s, a sandbox with host programs refuses to open", async (_, programs) => {
  stubEnv("PATH", programDirectory(programs));
  await expect(createBash({ commands: ["/usr/bin/uname"] })).rejects.toThrow('isolation: "off"');
  catchWarnings();
  expect((await run("uname", { commands: ["/usr/bin/uname"], isolation: "off" })).stdout).toMatch(/^\w+\n$/);
});

describe.each(["required", "off"])("a sandbox's programs with isolation %s", (isolation) => {
  const it = test.skipIf(isolation === "required" && lacks("bwrap"));
  const open = (options) => {
    catchWarnings();
    return session({ isolation, ...options });
  };

  it("share the shell's files", async () => {
    const bash = await open({ commands: ["node"] });
    const script = `echo 'fs.writeFileSync("out", fs.readFileSync(0) + process.argv.length)' > /tmp/a.js
      sed -i '1i const fs = require("fs");' /tmp/a.js; echo -n in | node /tmp/a.js '/^a/'; cat ~/out`;
    expect(await bash.exec(script)).toMatchObject({ stdout: "in3", stderr: "" });
  });

  it("are found at the start, win over a built-in utility, and are the only ones", async () => {
    stubEnv("PATH", `${programDirectory({ rev: "#!/bin/sh\necho the host" })}:${process.env.PATH}`);
    const bash = await open({ commands: ["rev"] });
    stubEnv("PATH", "");
    expect(await bash.exec("rev; /usr/bin/rev; make")).toMatchObject({ stdout: "the host\nthe host\n", exitCode: 127 });
  });

  it("get the exported variables alone, and can follow one that is a path", async () => {
    stubEnv("OF_THE_HOST", "secret");
    const bash = await open({ commands: ["sh"], files: { "/data/f": "found\n" } });
    const { stdout } = await bash.exec(`own=1; FILE=/data/f sh -c 'cat "$FILE"; echo "[$own$OF_THE_HOST$CI]"'`);
    expect(stdout).toBe("found\n[]\n");
  });

  it("keep no variable from an earlier program", async () => {
    const bash = await open({ commands: ["sh"] });
    const show = `sh -c 'echo "$A,$B,$TMOUT"'`;
    expect((await bash.exec(`A=1 B=é TMOUT=1 ${show}; A=2 ${show}; ${show}`)).stdout).toBe("1,é,1\n2,,\n,,\n");
  });

  it("have memory in a temporary directory, until the session closes", async () => {
    const temporary = temporaryDirectory();
    stubEnv("TMPDIR", temporary);
    const bash = await open({ commands: ["sh"], files: { "/tmp/mine": "" } });
    expect(readdirSync(temporary, { recursive: true }).join()).toContain("tmp/mine");
    await bash.close();
    expect(readdirSync(temporary)).toEqual([]);
  });

  it("answer to the limits on time and output, and to no other", async () => {
    const bash = await open({ commands: ["sh"], limits: { maxOutputSize: 100, maxLoopIterations: 5 } });
    const counted = await bash.exec("sh -c 'for n in $(seq 1000); do echo $n; done'");
    expect(counted).toMatchObject({ status: "exited", droppedBytes: 3793 });
    const hasty = await open({ commands: ["sh"], limits: { maxExecutionTimeSecs: 0.2 } });
    expect((await hasty.exec("sh -c 'while :; do :; done'")).status).toBe("timeout");
  });

  it("are refused in a volume of the app's", async () => {
    const volume = { stat() {}, readdir: () => [], readFile() {} };
    const bash = await open({ commands: ["touch"], filesystem: mounting({ "/v": volume }) });
    expect(await bash.exec("touch /v/x")).toMatchObject({ exitCode: 126, stderr: expect.stringContaining("mount /v") });
  });

  it("commit as the host's user, unless the repository says otherwise", async () => {
    const home = temporaryDirectory({
      ".gitconfig": '[user]\nname = "A \\"B\\" C"\nemail = a@example.com\n[alias]\nmine = log\n',
    });
    for (const name of ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_CONFIG_GLOBAL"]) stubEnv(name, undefined);
    stubEnv("HOME", home);
    const bash = await open({ commands: ["git"] });
    const { stdout } = await bash.exec(`git init -q repo && cd repo || exit; git commit -q --allow-empty -m 1
      git config user.name Other; git commit -q --allow-empty -m 2; git log --format='%an %ae'; git config alias.mine`);
    expect(stdout).toBe('Other a@example.com\nA "B" C a@example.com\n');
  });

  it("are refused in an overlay", async () => {
    const bash = await open({ commands: ["touch"], filesystem: mounting({ "/o": overlay(temporaryDirectory()) }) });
    for (const script of ["cd /o; touch x", "touch /o/x", "touch ../../o/x", "touch --reference=/o x"]) {
      expect(await bash.exec(script)).toMatchObject({ exitCode: 126, stderr: expect.stringContaining("mount /o") });
    }
  });

  it("do not change a read-only mount", async () => {
    const root = temporaryDirectory({ f: "kept" });
    const bash = await open({ commands: ["rm"], filesystem: mounting({ "/ro": readOnly(root) }) });
    for (const script of ["rm /ro/f", "cd /ro; rm f", "ln -s /ro l; rm l/f"]) {
      expect((await bash.exec(script)).stderr).toMatch(/read-only/i);
    }
    expect(readdirSync(root)).toEqual(["f"]);
  });
});

test("without isolation, paths are translated and patterns are not", async () => {
  catchWarnings();
  const root = temporaryDirectory();
  const options = { commands: ["echo"], isolation: "off", filesystem: mounting({ "/m": host(root) }) };
  const { stdout } = await run("env echo /m/a --out=/m/b ../../m/c /^a/d a /new", options);
  expect(stdout).toContain(`${root}/a --out=${root}/b ${root}/c /^a/d a /`);
  expect(stdout).toMatch(/nacre-.*\/new\n$/);
});

test("without isolation, one warning says so", async () => {
  const warnings = catchWarnings();
  await run("uname; uname", { commands: ["uname"], isolation: "off" });
  expect(warnings.mock.calls).toEqual([[expect.stringContaining("not confined"), "NacreWarning"]]);
});

describe.skipIf(lacks("bwrap"))("an isolated sandbox", () => {
  test("shows mounts at their virtual paths, and nothing else of the host", async () => {
    const [repository, other] = [temporaryRepository(), temporaryDirectory({ key: "secret" })];
    const options = {
      commands: ["git", "sh"],
      cwd: "/workspace",
      filesystem: mounting({ "/workspace": host(repository) }),
    };
    const script = `git rev-parse --show-toplevel; ln -s ${other} out
      sh -c 'cat ${other}/key out/key; ls ${repository} /etc/shadow; touch /usr/x || echo refused; kill -0 ${process.pid} || echo alone'`;
    expect((await run(script, options)).stdout).toBe("/workspace\nrefused\nalone\n");
  });

  test("leaves a program no capability, and shows an overlay as empty", async () => {
    const filesystem = mounting({ "/o": overlay(temporaryDirectory({ f: "" })) });
    const script = "sh -c 'grep CapEff /proc/self/status; ls /o; touch /o/x || echo refused'";
    expect((await run(script, { commands: ["sh"], filesystem })).stdout).toMatch(/^CapEff:\s0+\nrefused\n$/);
  });

  test("says so when the directory has been removed", async () => {
    const result = await run("mkdir d; cd d; rmdir ../d; sh -c :", { commands: ["sh"] });
    expect(result).toMatchObject({ exitCode: 126, stderr: expect.stringContaining("has been removed") });
  });

  test("shows only the file of a program in ~/.local/bin", async () => {
    const home = programDirectory({
      ".local/bin/tool": '#!/bin/sh\ncd "${0%/*}/.."; find . -type f',
      ".local/key": "",
    });
    stubEnv("HOME", home);
    expect((await run("tool", { commands: [`${home}/.local/bin/tool`] })).stdout).toBe("./bin/tool\n");
  });

  test("gives all its programs one loopback", async () => {
    const bash = await session({ commands: ["node"] });
    const server = bash.start(
      `node -e 'net.createServer((s) => s.end("hi")).listen(8000, "127.0.0.1", () => console.log("up"))'`,
    );
    await printed(server, /up/);
    expect((await bash.exec(`node -e 'net.connect(8000, "127.0.0.1").pipe(process.stdout)'`)).stdout).toBe("hi");
  });

  test("ends a daemon that has shed every mark", async () => {
    const root = temporaryDirectory({ lock: "" });
    const isFree = () => spawnSync("flock", ["-n", join(root, "lock"), "true"]).status === 0;
    const bash = await session({ commands: ["sh"], filesystem: mounting({ "/m": host(root) }) });
    await bash.exec("sh -c 'exec 3< /m/lock; flock 3; env -i setsid sleep 60 >/dev/null 2>&1 &'");
    expect(isFree()).toBe(false);
    await bash.close();
    expect(isFree()).toBe(true);
  });

  test("keeps a read-only mount so, also through a redirect", async () => {
    const root = temporaryDirectory({ f: "kept" });
    const script = "sh -c 'cat /ro/f; echo x > /ro/f; chmod 0 /ro/f; touch /ro/g'; sh -c 'echo x > /dev/stdin' < /ro/f";
    const { stdout } = await run(script, { commands: ["sh"], filesystem: mounting({ "/ro": readOnly(root) }) });
    expect([stdout, readdirSync(root), readFileSync(join(root, "f"), "utf8")]).toEqual(["kept", ["f"], "kept"]);
  });

  test("withholds a descriptor that the app was started with", () => {
    const key = join(temporaryDirectory({ key: "secret" }), "key");
    const app = [
      "-c",
      `exec 40< ${key}; exec "$@"`,
      "-",
      process.execPath,
      CLI,
      "run",
      "--command",
      "cat",
      "cat /dev/fd/40; echo end",
    ];
    expect(execFileSync("bash", app, { encoding: "utf8" })).toBe("end\n");
  });

  test("leaves nothing in a host directory that is the root", async () => {
    const root = temporaryDirectory({ "work/f": "a" });
    const { stdout } = await run("sh -c 'cat f; touch g'", {
      commands: ["sh"],
      cwd: "/work",
      filesystem: mounting({ "/": host(root) }),
    });
    expect([stdout, readdirSync(root, { recursive: true }).sort()]).toEqual(["a", ["work", "work/f", "work/g"]]);
  });

  test("shows a program its install root, read-only", async () => {
    const prefix = programDirectory({
      "tool/bin/tool": '#!/bin/sh\ncd "${0%/*}/.."; cat data ../key; touch x',
      "tool/data": "d",
      key: "k",
    });
    stubEnv("PATH", `${prefix}/tool/bin:${process.env.PATH}`);
    expect(await run("tool", { commands: ["tool"] })).toMatchObject({
      stdout: "d",
      stderr: expect.stringContaining("Read-only"),
    });
  });

  test("refuses to run once a mounted directory has become a link", async () => {
    const [root, other] = [temporaryDirectory({ "inner/f": "" }), temporaryDirectory({ key: "secret" })];
    const filesystem = mounting({ "/a": host(root), "/b": host(join(root, "inner")) });
    const result = await run(`rm -r /a/inner; ln -s ${other} /a/inner; sh -c 'cat /b/key'`, {
      commands: ["sh"],
      filesystem,
    });
    expect(result).toMatchObject({ stdout: "", exitCode: 126 });
  });

  test.each([false, true])("has the network only with hostPrograms (%s)", async (hostPrograms) => {
    const script = await callingAServer();
    expect((await run(script, { commands: ["node"], network: { hostPrograms } })).stdout).toBe(
      hostPrograms ? "hello" : "",
    );
  });

  test("passes on signals, the umask and input, and adopts what is left running", async () => {
    const bash = await session({ commands: ["sh"] });
    const job = bash.start(`sh -c 'trap "echo bye; exit" TERM; echo up; while :; do sleep 0.01; done'`);
    await printed(job, /up/);
    expect((await job.kill()).stdout).toBe("up\nbye\n");
    const { stdout } = await bash.exec(`umask 077; seq 2 | while read -r n; do sh -c "umask; echo $n"; done
      sh -c '(while :; do echo >> /tmp/beats; sleep 0.01; done) >/dev/null 2>&1 &'`);
    expect(stdout).toBe("0077\n1\n0077\n2\n");
    const size = async () => (await bash.fs.stat("/tmp/beats")).size;
    const before = await eventually(size);
    await eventually(async () => expect(await size()).toBeGreaterThan(before));
    await bash.jobs.list().at(-1).kill();
    const after = await size();
    await bash.exec("sleep 0.1");
    expect(await size()).toBe(after);
  });

  test("runs the system engine", async () => {
    const bash = await session({ engine: "system", shared: true, files: { "/data/a": "hi\n" } });
    await bash.exec("cd /data; x=1");
    expect(await bash.exec("echo $x; pwd; cat a")).toMatchObject({ stdout: "1\n/data\nhi\n", stderr: "" });
  });
});

describe.skipIf(lacks("bwrap")).each(["builtin", "system"])("an isolated workspace on the %s engine", (engine) => {
  const attempts = (scripts) =>
    scripts.map((script) => `(${script}) 2>/dev/null && echo "allowed: ${script}"`).join("\n");

  test("can change only itself and its temporary directory", async () => {
    const outside = temporaryDirectory({ f: "kept" });
    const { bash } = await workspace({ engine, isolation: "required" });
    const refused = [`echo x > ${outside}/f`, `touch ${outside}/g`, `ln -s ${outside} l; : > l/g`, `ln ${outside}/f h`];
    const { stdout } = await bash.exec(`${attempts(refused)}
      echo a > a; cp a b; t=$(mktemp); cat b > "$t"; cat "$t" ${outside}/f`);
    expect([stdout, readdirSync(outside)]).toEqual(["a\nkept", ["f"]]);
  });

  test.each([false, true])("has the network only with hostPrograms (%s)", async (hostPrograms) => {
    const { bash } = await workspace({ engine, isolation: "required", network: { hostPrograms } });
    expect((await bash.exec(await callingAServer())).stdout).toBe(hostPrograms ? "hello" : "");
    expect(bash.tools[0].description.includes("no network")).toBe(!hostPrograms);
  });

  test("reaches no socket that lies in the filesystem", async () => {
    const { bash } = await workspace({ engine, isolation: "required" });
    expect((await bash.exec(await callingAServer(join(temporaryDirectory(), "socket")))).stderr).toMatch(
      /EPERM|EACCES/,
    );
  });

  test("cannot change a submodule's hooks", async () => {
    const repository = temporaryRepository();
    const add = ["-c", "protocol.file.allow=always", "submodule", "--quiet", "add", temporaryRepository(), "sub"];
    execFileSync("git", add, { cwd: repository });
    const { bash } = await workspace({ engine, isolation: "required", workspace: repository });
    const refused = attempts(["touch .git/modules/sub/hooks/x"]);
    expect((await bash.exec(`${refused}\ngit -C sub tag t; git -C sub tag`)).stdout).toBe("t\n");
  });

  test("commits in a worktree of Nacre's, and cannot change the checkout", async () => {
    stubEnv("XDG_STATE_HOME", temporaryDirectory());
    const repository = temporaryRepository();
    const { bash } = await workspace({ engine, isolation: "required", workspace: repository, worktree: true });
    const refused = attempts([`: > ${repository}/README.md`, `touch ${repository}/.git/hooks/x`]);
    const result = await bash.exec(`${refused}\necho a > a; git add a && git commit -qm Add`);
    expect(result).toMatchObject({ output: "", exitCode: 0 });
    expect(await bash.worktree.diff()).toContain("+a");
  });

  test.each([false, true])("commits, but cannot change what git runs (linked worktree: %s)", async (linked) => {
    const repository = temporaryRepository();
    const directory = linked ? join(temporaryDirectory(), "linked") : repository;
    if (linked) execFileSync("git", ["-C", repository, "worktree", "add", "--quiet", directory]);
    const { bash } = await workspace({ engine, isolation: "required", workspace: directory });
    const git = `${repository}/.git`;
    const refused = [`: > ${git}/hooks/pre-commit`, `touch ${git}/hooks/x`, "mv .git g"];
    if (linked) refused.push(": >> .git", `touch ${repository}/x`);
    const result = await bash.exec(
      `${attempts(refused)}\necho a > a; git add a && git commit -qm Add && git log -1 --format=%s`,
    );
    expect(result).toMatchObject({ stdout: "Add\n", stderr: "" });
  });
});
