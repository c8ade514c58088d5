import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { run, session, temporaryDirectory, temporaryRepository } from "../../../test/support/run.ts";

const LOOPBACK = { network: { policy: { allow: [{ hostname: "127.0.0.1" }], addresses: { allowLoopback: true } } } };

function real(cwd, script) {
  const env = { PATH: process.env.PATH, HOME: cwd, LC_ALL: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("bash", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" });
}

const mounted = (directory, options = {}) => ({
  cwd: "/repo",
  filesystem: { mounts: [{ path: "/repo", backend: { kind: "host", root: directory } }] },
  ...options,
});

/** A repository with deltas in a pack, packed refs, a tag and a second branch. */
function packedRepository() {
  const directory = temporaryRepository();
  real(
    directory,
    `mkdir -p a/b; for i in 1 2 3 4 5 6; do seq $i 3 3000 > a/b/n; seq $((500 + i)) > a/m; git add .; git commit -qm "step $i"; done
    git tag -am one v1 HEAD~2; git branch side HEAD~3; git gc -q`,
  );
  return directory;
}

/** Writes a loose object, however wrong. */
function plant(directory, type, data, size = data.length) {
  const bytes = Buffer.concat([Buffer.from(`${type} ${size}\0`), Buffer.from(data)]);
  const oid = createHash("sha1").update(bytes).digest("hex");
  const path = join(directory, ".git/objects", oid.slice(0, 2), oid.slice(2));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, deflateSync(bytes));
  return oid;
}

const plantTree = (directory, rows) =>
  plant(
    directory,
    "tree",
    Buffer.concat(rows.flatMap(([mode, name, oid]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, "hex")])),
  );

/** Serves a repository through `git http-backend`. `alter` may damage a reply. */
async function serve(directory, alter = (body) => body) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const [path, query = ""] = request.url.split("?");
    if (path.startsWith("/moved"))
      return void response.writeHead(301, { Location: request.url.replace("/moved", "/.git") }).end();
    const cgi = {
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
    };
    const child = spawn("git", ["http-backend"], {
      env: { PATH: process.env.PATH, GIT_PROJECT_ROOT: directory, GIT_HTTP_EXPORT_ALL: "1", ...cgi },
    });
    request.pipe(child.stdin.on("error", () => {}));
    child.stdout.toArray().then((chunks) => {
      const reply = Buffer.concat(chunks);
      const end = reply.indexOf("\r\n\r\n");
      const headers = Object.fromEntries(
        reply
          .toString("latin1", 0, end)
          .split("\r\n")
          .map((line) => line.split(": ")),
      );
      response
        .writeHead(Number.parseInt(headers.Status ?? "200", 10), headers)
        .end(alter(reply.subarray(end + 4), request));
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

test("with no identity, commits are the sandbox user's, and no other session sees a setting", async () => {
  await run("git config --global user.name Other");
  expect((await run("git init -q; git commit -q --allow-empty -m x; git log --format='%an <%ae>'")).stdout).toBe(
    "agent <agent@sandbox>\n",
  );
});

describe("a repository shared with real git", () => {
  test.each([2, 3, 4])("with packs and version %i of the index", async (version) => {
    const directory = packedRepository();
    real(
      directory,
      `echo x >> a/m; echo n > new; ${version > 2 ? "git add -N new;" : ""} git update-index --index-version ${version}`,
    );
    const look =
      "git status; git diff; git log --all --stat -p --decorate; git show-ref -d; git ls-files -s; git blame side -- a/m";
    expect((await run(look, mounted(directory))).stdout).toBe(real(directory, look));
    const work = `set -e; git add -A; git commit -m mine; git tag -d v1; git tag -am two v2; git checkout side; ln -s a l; git add l
      git commit -m link; git merge main; git branch -D main; echo y >> a/m; git stash; git mv a/b c`;
    expect(await run(work, mounted(directory))).toMatchObject({ exitCode: 0 });
    expect(real(directory, "git fsck --strict --no-dangling 2>&1; git tag; git status -s")).toBe(
      "v2\nR  a/b/n -> c/n\n",
    );
    expect((await run(look, mounted(directory))).stdout).toBe(real(directory, look));
  });

  test("gets the same hunks and merges for edited code", async () => {
    const source = readFileSync(import.meta.filename, "utf8")
      .split(/^/m)
      .slice(0, 120);
    let seed = 1;
    const random = (limit) => {
      seed = (seed * 48271) % 2147483647;
      return seed % limit;
    };
    const files = {};
    for (let number = 0; number < 60; number++) {
      const lines = [...source];
      for (let edits = 0; edits < 5; edits++)
        lines.splice(random(lines.length), random(6), ...source.slice(random(120)).slice(0, random(9)));
      Object.assign(files, { [`a/${number}`]: source.join(""), [`b/${number}`]: lines.join("") });
    }
    const directory = temporaryDirectory(files);
    const script = "git diff --no-index a b || true";
    expect((await run(script, mounted(directory))).stdout).toBe(real(directory, script));
  });

  test("respects its lock, and can be read on a read-only mount", async () => {
    const directory = temporaryRepository();
    real(directory, "touch .git/index.lock; echo x >> README.md");
    expect((await run("git reset --hard", mounted(directory))).stderr).toContain("index.lock': File exists");
    rmSync(join(directory, ".git/index.lock"));
    const readOnly = {
      cwd: "/repo",
      filesystem: {
        mounts: [{ path: "/repo", backend: { kind: "read_only", inner: { kind: "host", root: directory } } }],
      },
    };
    expect((await run("git status -s", readOnly)).stdout).toBe(" M README.md\n");
  });
});

describe("over HTTP", () => {
  test("clones, fetches and pulls", async () => {
    const [origin, directory] = [packedRepository(), temporaryDirectory()];
    const { url } = await serve(origin);
    const bash = await session(mounted(directory, LOOPBACK));
    expect(await bash.exec(`git clone -q ${url}/moved full && git clone -q --depth 1 ${url}/.git thin`)).toMatchObject({
      stderr: "",
      exitCode: 0,
    });
    expect(real(directory, "git -C thin fsck 2>&1; git -C thin rev-list --count HEAD")).toBe("1\n");
    real(origin, "echo more >> a/m; git commit -qam more; git tag -am two v2");
    expect(
      await bash.exec("git -C full pull -q && git -C thin fetch -q --unshallow && git -C thin pull -q"),
    ).toMatchObject({ stderr: "", exitCode: 0 });
    const look = "git fsck --strict 2>&1; git status -s; git log --format=%H; git tag";
    for (const name of ["full", "thin"]) expect(real(join(directory, name), look)).toBe(real(origin, look));
  });

  test("obeys the network policy, and shows no password", async () => {
    const { url, requests } = await serve(temporaryRepository());
    for (const options of [{}, { network: { policy: { allow: [{ hostname: "example.test" }] } } }]) {
      const { stderr, exitCode } = await run(`git clone ${url.replace("//", "//me:made-up@")}/.git copy`, options);
      expect([exitCode, stderr.includes("network.policy"), stderr.includes("made-up")]).toEqual([128, true, false]);
    }
    expect(requests).toEqual([]);
  });

  test("refuses a damaged pack, and leaves nothing", async () => {
    const { url } = await serve(packedRepository(), (body, { method }) =>
      method === "POST" ? body.fill(0, 200, 210) : body,
    );
    expect(await run(`git clone -q ${url}/.git copy; ls`, LOOPBACK)).toMatchObject({
      stdout: "",
      stderr: "fatal: the fetched pack is corrupt: its checksum is wrong\n",
    });
  });
});

describe("bad repositories", () => {
  test.each(["..", ".git", ".GIT", ".git ", "git~1", ".g\u200cit"])("a tree cannot write into %j", async (name) => {
    const directory = temporaryRepository();
    const tree = plantTree(directory, [
      [40000, name, plantTree(directory, [[100644, "planted", plant(directory, "blob", "x")]])],
    ]);
    const script = `git update-ref HEAD $(git commit-tree -m x ${tree}); git clone -q . /tmp/a/copy; find /tmp -name planted`;
    expect(await run(script, mounted(directory))).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("invalid path"),
    });
  });

  test("nothing is written through a link", async () => {
    const { stdout, stderr } =
      await run(`mkdir /tmp/out; git init -q; mkdir d; echo x > d/f; git add .; git commit -qm x; git show > /tmp/p
      rm -r d; ln -s /tmp/out d; git apply /tmp/p; git checkout -- d/f; ls /tmp/out; cat d/f`);
    expect([stdout, stderr]).toEqual(["x\n", expect.stringContaining("beyond a symbolic link")]);
  });

  test("an object that expands too far is an error", async () => {
    const directory = temporaryRepository();
    const zeros = Buffer.alloc(30e6);
    const options = mounted(directory, { limits: { maxMemorySize: 10e6 } });
    expect((await run(`git cat-file -p ${plant(directory, "blob", zeros, 5)}`, options)).stderr).toContain(
      "it is longer than it says",
    );
    expect((await run(`git cat-file -p ${plant(directory, "blob", zeros)}`, options)).exitCode).toBe(125);
  });

  test("a tree of a billion files meets the memory limit or the deadline, and changes nothing", async () => {
    const directory = temporaryRepository();
    let tree = plantTree(directory, [[100644, "f", plant(directory, "blob", "x")]]);
    for (let depth = 0; depth < 9; depth++)
      tree = plantTree(
        directory,
        [..."0123456789"].map((name) => [40000, name, tree]),
      );
    const script = `git checkout ${tree} -- .`;
    expect((await run(script, mounted(directory, { limits: { maxMemorySize: 1e6 } }))).exitCode).toBe(125);
    expect((await run(script, mounted(directory), { timeoutMs: 100 })).exitCode).toBe(124);
    expect(readdirSync(directory)).toEqual([".git", "README.md"]);
  });

  test("a damaged index is an error", async () => {
    expect((await run("git init -q; touch a; git add a; echo x >> .git/index; git status")).stderr).toBe(
      "fatal: index file corrupt\n",
    );
  });
});

test("a stash that is stopped loses no work", async () => {
  const bash = await session();
  await bash.exec("git init -q; for i in {1..150}; do echo old > f$i; done; git add .; git commit -qm x");
  for (const timeoutMs of [5, 15, 30, 60]) {
    await bash.exec(`git stash clear; for f in f*; do echo "new ${timeoutMs} $f" > $f; done`);
    await bash.exec("git stash -q", { timeoutMs });
    const { stdout } = await bash.exec(
      `git fsck && { cat f*; git stash show -p | cut -c2-; } | grep '^new ${timeoutMs} ' | sort -u | wc -l`,
    );
    expect(stdout).toBe("150\n");
  }
});

test("a clone that is stopped while it fetches leaves no directory", async () => {
  const source = temporaryRepository();
  const refs = execFileSync("git", ["upload-pack", "--stateless-rpc", "--advertise-refs", source]);
  const server = createServer((request, response) => {
    if (request.method !== "GET") return;
    response.setHeader("content-type", "application/x-git-upload-pack-advertisement");
    response.end(`001e# service=git-upload-pack\n0000${refs}`);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const bash = await session(LOOPBACK);
  const start = `git clone -q http://127.0.0.1:${server.address().port}/r.git & until [ -e r/.git/HEAD ]; do sleep 0.01; done`;
  expect((await bash.exec(`${start}; kill $!; wait; ls -A`)).stdout).toBe("");
  expect(await bash.exec(`${start}; ls; wait`, { timeoutMs: 1000 })).toMatchObject({ stdout: "r\n", exitCode: 124 });
  expect((await bash.exec("ls -A")).stdout).toBe("");
});

test("the host's git wins over the built-in one once it is in `commands`", async () => {
  const directory = temporaryDirectory({});
  const { stdout } = await run("git --version", mounted(directory, { commands: ["git"] }));
  expect(stdout).toBe(real(directory, "git --version"));
});
