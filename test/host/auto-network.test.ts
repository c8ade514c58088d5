import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { optionsFromFlags } from "../../src/cli/session-flags.ts";
import { socketTransport } from "../../src/node/http/transport.ts";
import { auto, git, LOOPBACK, madeUpHome, SECRET, serve } from "../support/auto.ts";
import { eventually, printed, stubEnv } from "../support/host.ts";
import { lacks, session, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
const SERVER = `const server = require("http").createServer((_, response) => response.end(require("./built.js")));
server.listen(0, "localhost", () => console.log("port", server.address().port));`;

/** Serves the package `greeting` as npm's registry does. */
async function npmRegistry() {
  const manifest = { name: "greeting", version: "1.0.0" };
  const source = temporaryDirectory({
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": 'module.exports = "hello";',
  });
  const tarball = execFileSync("tar", ["-cz", "-C", source, "package"]);
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const registry = await serve(({ url }, response) => {
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${registry.url}/greeting.tgz`, integrity } } };
    const listing = JSON.stringify({ name: "greeting", "dist-tags": { latest: "1.0.0" }, versions });
    response.end(url === "/greeting.tgz" ? tarball : url === "/greeting" ? listing : "{}");
  });
  return registry;
}

describe.skipIf(lacks("bwrap"))("a day in auto mode", () => {
  test("has one question, about the registry", { timeout: 120_000 }, async () => {
    const registry = await npmRegistry();
    const home = madeUpHome({
      ".npmrc": `registry=${registry.url}/\n//127.0.0.1:${registry.port}/:_authToken=${SECRET}\n`,
    });
    const scripts = {
      build: "echo 'module.exports = require(\"greeting\")' > built.js",
      test: "node -p 'require(\"./built.js\")'",
    };
    const origin = temporaryRepository({
      "package.json": JSON.stringify({ name: "app", dependencies: { greeting: "1.0.0" }, scripts }),
      "server.js": SERVER,
      ".gitignore": "node_modules\nbuilt.js\n",
    });
    const workspace = temporaryDirectory();
    git(workspace, "clone", origin, ".");
    const { bash, questions } = await auto({ home, workspace, answer: "once" });
    const run = async (script) => {
      const { exitCode, output } = await bash.exec(script);
      expect(exitCode, output).toBe(0);
      return output;
    };
    await run("npm install");
    expect(await run("npm run -s build && npm test -s && cat ~/.npmrc")).toBe(`hello\nregistry=${registry.url}/\n`);
    const server = bash.start("node server.js");
    const port = Number(/port (\d+)/.exec(await printed(server, /port \d+\n/))[1]);
    expect(await run(`curl -sS localhost:${port}; curl -sS --noproxy '*' localhost:${port}`)).toBe("hellohello");
    const [forward, ...others] = await bash.ports();
    expect([forward.port, others]).toEqual([port, []]);
    expect(await (await fetch(`http://127.0.0.1:${forward.hostPort}`)).text()).toBe("hello");
    const listeners = readFileSync("/proc/net/tcp", "utf8").match(
      new RegExp(`\\w+(?=:0*${forward.hostPort.toString(16)} \\S+ 0A)`, "gi"),
    );
    expect(listeners).toEqual(["0100007F"]);
    await run(`set -e; base=$(git branch --show-current); git checkout -qb work; git add .; git commit -qm Lock
      git checkout -q $base; echo more >> .gitignore; git commit -qam More; git rebase -q $base work`);
    expect(git(workspace, "log", "-2", "--format=%s")).toBe("Lock\nMore");
    await server.kill();
    await eventually(async () => expect(await bash.ports()).toEqual([]));
    expect(questions).toMatchObject([
      { kind: "network", host: "127.0.0.1", port: registry.port, script: "npm install" },
    ]);
    expect([registry.requests[0].headers.authorization, existsSync(`${home}/.npm`)]).toEqual([
      `Bearer ${SECRET}`,
      false,
    ]);
  });

  test.skipIf(lacks("python3"))("pip installs into a venv from the user's mirror", { timeout: 120_000 }, async () => {
    const source = temporaryDirectory({
      "greeting.py": "print('hello')",
      "greeting-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n",
      "greeting-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "greeting-1.dist-info/RECORD": "",
    });
    execFileSync("python3", ["-m", "zipfile", "-c", "wheel", "greeting.py", "greeting-1.dist-info"], { cwd: source });
    const index = await serve(({ url }, response) => {
      if (url.endsWith(".whl")) response.end(readFileSync(`${source}/wheel`));
      else
        response
          .writeHead(200, { "content-type": "text/html" })
          .end('<a href="/greeting-1-py3-none-any.whl">greeting</a>');
    });
    const home = madeUpHome({
      ".config/pip/pip.conf": `[global]\nindex-url = http://me:${SECRET}@127.0.0.1:${index.port}/simple\n`,
    });
    const { bash, questions } = await auto({ home, answer: "once" });
    const { output } = await bash.exec(`python3 -m venv .venv && . .venv/bin/activate
      pip -q --disable-pip-version-check install greeting && python -m greeting; grep -c made-up ~/.config/pip/pip.conf`);
    expect([output, questions.length]).toEqual(["hello\n0\n", 1]);
  });

  test.skipIf(lacks("make") || lacks("cc"))("make and cc build", async () => {
    const { bash } = await auto();
    const script = `echo 'int main() { return 7; }' > a.c; make -s a && ./a; echo $?`;
    expect((await bash.exec(script)).output).toBe("7\n");
  });

  // Not a program that CI installs.
  test.skipIf(spawnSync("cargo", ["--version"]).status !== 0)("cargo builds", { timeout: 120_000 }, async () => {
    stubEnv("RUSTUP_HOME", RUSTUP_HOME);
    const { bash } = await auto();
    expect((await bash.exec("cargo new -q app && cd app && cargo run -q --offline")).output).toBe("Hello, world!\n");
  });
});

describe.skipIf(lacks("bwrap"))("the jail's network", () => {
  test.each([
    ["once", 2],
    ["always", 1],
  ])("an answer of %s is asked for %i times in two calls", async (answer, count) => {
    const { url, port } = await serve();
    const { bash, questions } = await auto({ answer, network: LOOPBACK });
    for (const _ of [1, 2]) expect((await bash.exec(`curl -sS ${url}; curl -sSp ${url}`)).output).toBe("hellohello");
    expect(questions).toHaveLength(count);
    expect(questions[0].remembers).toContain(`127.0.0.1:${port}`);
  });

  test.each([{ answer: "deny" }, { approve: undefined }, { answer: "always", network: {} }])(
    "refuses and names the host (%j)",
    async (options) => {
      const { url, port, requests } = await serve();
      const { bash } = await auto({ network: LOOPBACK, ...options });
      for (const flags of ["-sf", "-sfp"]) {
        const { text, isError } = await bash.tools[0].call({ command: `curl ${flags} ${url}` });
        expect([isError, text]).toEqual([true, expect.stringContaining(`no connection to 127.0.0.1:${port}`)]);
      }
      expect(requests).toEqual([]);
    },
  );

  test("has no direct way to the host's loopback, even for an allowed host", async () => {
    const { url, port, requests } = await serve();
    const { bash, questions } = await auto(await optionsFromFlags({ "allow-host": [`127.0.0.1:${port}`] }));
    expect((await bash.exec(`curl -s --noproxy '*' ${url} || : <> /dev/tcp/127.0.0.1/${port}`)).exitCode).toBe(1);
    expect(requests).toEqual([]);
    expect([(await bash.exec(`curl -s -H 'Host: other.invalid' ${url}`)).stdout, questions]).toEqual(["hello", []]);
    expect(requests[0].headers.host).toBe(`127.0.0.1:${port}`);
  });

  test.each([
    [{ allow: [{ hostname: "127.0.0.1", pathname: "/open/*" }] }, "/closed"],
    [{ allow: [{ hostname: "127.0.0.1" }], methods: ["GET"] }, "/open/a -d x"],
  ])("enforces paths and methods, and opens no tunnel for them (%j)", async (policy, refused) => {
    const { url, requests } = await serve();
    const { bash, questions } = await auto({
      answer: "always",
      network: { policy: { ...LOOPBACK.policy, ...policy } },
    });
    const { stdout } = await bash.exec(`curl -sf ${url}/open/a; curl -sf ${url}${refused}; curl -sfp ${url}/open/a`);
    expect([stdout, requests.length, questions]).toEqual(["hello", 1, []]);
  });

  test("fails with no question where the agent's own server is not up yet", async () => {
    const { url, server } = await serve();
    server.close();
    const { bash, questions } = await auto({ network: LOOPBACK });
    expect([(await bash.exec(`curl -s ${url}`)).exitCode > 0, questions]).toEqual([true, []]);
  });

  test("asks the call that connects, not the newest", async () => {
    const { url } = await serve();
    const { bash, questions } = await auto({ answer: "once", network: LOOPBACK });
    const job = bash.start(`until [ -e go ]; do sleep 0.01; done; curl -s ${url}; touch gone`, {
      description: "first",
    });
    await bash.exec("touch go; until [ -e gone ]; do sleep 0.01; done");
    expect([(await job.done).stdout, questions[0].description]).toEqual(["hello", "first"]);
  });

  test("goes through the user's own proxy, whose password stays outside", async () => {
    const [home, target, upstream] = [
      madeUpHome(),
      await serve(),
      await serve((request, response) => response.end(request.url)),
    ];
    upstream.server.on("connect", (request, socket) => {
      upstream.requests.push(request);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket
        .pipe(connect(target.port, "127.0.0.1").on("error", () => {}))
        .pipe(socket)
        .on("error", () => {});
    });
    // The look-up is answered here, so that no name leaves the machine.
    vi.spyOn(socketTransport, "resolve").mockImplementation(async (name) => (name === "127.0.0.1" ? [name] : []));
    onTestFinished(() => vi.restoreAllMocks());
    for (const name of ["http_proxy", "https_proxy"]) stubEnv(name, `http://me:${SECRET}@127.0.0.1:${upstream.port}`);
    const { bash } = await auto({ home, network: { policy: { allow: [{ hostname: "packages.invalid" }] } } });
    const { output } = await bash.exec("curl -s packages.invalid/a; curl -sp packages.invalid/b; env | grep -c me:");
    expect(output).toBe("http://packages.invalid/ahello0\n");
    expect(upstream.requests.map(({ headers }) => atob(headers["proxy-authorization"].slice(6)))).toEqual([
      `me:${SECRET}`,
      `me:${SECRET}`,
    ]);
  });

  test("is a sandbox's too, where nothing is asked", async () => {
    madeUpHome();
    const [allowed, other] = [await serve(), await serve()];
    const policy = { ...LOOPBACK.policy, allow: [{ hostname: "127.0.0.1", port: allowed.port }] };
    const bash = await session({ commands: ["curl"], network: { policy }, approve: () => "once" });
    expect((await bash.exec(`curl -sf ${allowed.url} ${other.url}`)).stdout).toBe("hello");
  });
});
