import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI, lacks, run, temporaryDirectory } from "../../test/support/run.ts";
import { startServer, type TestServer } from "../../test/support/servers.ts";
import { socketTransport } from "../node/http/transport.ts";
import { createNetwork } from "./network.ts";

const LOOPBACK = { allow: [{ hostname: "127.0.0.1" }], addresses: { allowLoopback: true } };

let server: TestServer;
let other: TestServer;
beforeEach(async () => {
  [server, other] = [await startServer(), await startServer()];
});
afterEach(() => {
  server.close();
  other.close();
});

const curl = (script, network = {}, limits = {}) =>
  run(script, {
    env: { set: { U: server.url, V: other.url, PORT: String(server.port) } },
    network: { policy: LOOPBACK, ...network },
    limits,
  });

describe("a refusal comes before any connection, and is said even under -s", () => {
  test.each([
    ["curl -s $U", {}, "network.policy.allow"],
    ["curl -s $U/private", { ...LOOPBACK, allow: [{ pathname: "/public/*" }] }, "network.policy.allow"],
    ["curl -s $U/public/../private", { ...LOOPBACK, allow: [{ pathname: "/public/*" }] }, "network.policy.allow"],
    ["curl -s -d x $U", { ...LOOPBACK, methods: ["GET"] }, "network.policy.methods"],
    ["curl -s --retry 5 --retry-all-errors $U", { allow: [{}] }, "allowLoopback"],
    ["curl -s localhost:$PORT", { allow: [{}] }, "allowLoopback"],
    ["curl -s --proxy $U $V", LOOPBACK, "--proxy"],
    ["curl -sx $U $V", LOOPBACK, "--proxy"],
    ["curl -s --resolve a.test:$PORT:127.0.0.1 $U", LOOPBACK, "--resolve"],
    ["curl -s --connect-to ::127.0.0.1:$PORT $V", LOOPBACK, "--connect-to"],
    ["curl -s --unix-socket none $U", LOOPBACK, "--unix-socket"],
    ["curl -s --cacert none $U", LOOPBACK, "NODE_EXTRA_CA_CERTS"],
    ["curl -s ftp://127.0.0.1:$PORT/", LOOPBACK, '"ftp"'],
    ["curl -s file:///home/agent/none", LOOPBACK, '"file"'],
  ])("%s", async (script, policy, rule) => {
    const result = await curl(script, { policy });
    expect(result).toMatchObject({ exitCode: 7, status: "exited", stdout: "" });
    expect(result.stderr).toContain(rule);
    expect(server.connections + other.connections).toBe(0);
  });

  test("on a redirect too", async () => {
    const policy = { ...LOOPBACK, allow: [{ port: String(server.port) }] };
    expect(await curl('curl -sL "$U/redirect?to=$V/"', { policy })).toMatchObject({ exitCode: 7 });
    expect(await curl("curl -sL -d x $U/redirect", { policy: { ...LOOPBACK, methods: ["POST"] } })).toMatchObject({
      exitCode: 7,
    });
    expect(other.connections).toBe(0);
    expect(server.seen).not.toContain("/echo");
  });
});

test("a rule that is no pattern is rejected at the start", async () => {
  await expect(curl("true", { policy: { allow: [{ pathname: "/(" }] } })).rejects.toThrow("network.policy.allow[0]");
});

const withDns = (resolve) => async () => ({ ...socketTransport, resolve });

test("the connection goes to the address that was checked", async () => {
  let lookups = 0;
  const network = createNetwork(
    { policy: { ...LOOPBACK, allow: [{}] } },
    withDns(async () => (lookups++ === 0 ? ["127.0.0.1"] : [])),
  );
  const transfer = await network.begin({});
  onTestFinished(() => transfer.close());
  const url = new URL(`http://name.invalid:${server.port}/hello.txt`);
  const response = await transfer.send({ url, query: "", method: "GET", headers: [], onProgress: () => {} });
  expect([await response.read(), lookups]).toEqual(["hello\n", 1]);
});

test("a look-up that never answers times out", async () => {
  const network = createNetwork(
    { policy: { allow: [{}] }, limits: { connectTimeoutMs: 20 } },
    withDns(() => new Promise(() => {})),
  );
  const request = { url: new URL("http://name.invalid"), query: "", method: "GET", headers: [] };
  await expect((await network.begin({})).send(request)).rejects.toThrow("connectTimeoutMs");
});

test("a false length or a line break cannot make a second request", async () => {
  const { stdout } = await curl(String.raw`
    curl -s -H 'Content-Length: 0' --data-binary $'GET /second HTTP/1.1\r\nHost: a\r\n\r\n' $U/hello.txt
    curl -s -H $'A: b\r\n\r\nGET /second HTTP/1.1' $U; echo $?`);
  expect([stdout, server.seen]).toEqual(["hello\n43\n", ["/hello.txt"]]);
});

test("configured headers and credentials stay with their origin", async () => {
  const network = { userAgent: "probe/1", headers: { "X-Key": "hush" } };
  const home = await curl("curl -svL -H 'x-key: mine' $U/redirect", network);
  expect(home.stdout).toContain("User-Agent: probe/1\nX-Key: hush\n\n");
  expect(home.stderr).not.toContain("hush");
  const away = await curl('curl -sL -b a=hush --oauth2-bearer hush "$U/redirect?to=$V/echo"', network);
  expect(away.stdout).toContain("GET /echo");
  expect(away.stdout).not.toContain("hush");
});

describe("limits", () => {
  test.each([
    ["curl -sL --max-redirs 99 $U/loop", { maxRedirects: 2 }, 47],
    ["curl -s -m 99 $U/stall", { requestTimeoutMs: 100 }, 28],
    ["curl -s $U/stall", { readTimeoutMs: 100 }, 28],
    ["curl -s $U/silent", { readTimeoutMs: 100 }, 28],
    ["curl -s --max-filesize 1G $U/endless", { maxResponseBytes: 100_000 }, 63],
    ["curl -s --compressed $U/packed?as=gzip\\&size=5000000", { maxResponseBytes: 100_000 }, 63],
  ])("%s stops at %j, and the script goes on", async (script, limits, code) => {
    const { stdout, stderr } = await curl(`${script} > /dev/null; echo $?`, { limits });
    expect(stdout).toBe(`${code}\n`);
    expect(stderr).toContain(`network.limits.${Object.keys(limits)[0]}`);
  });

  test("a body of over 1 GiB is refused by default", async () => {
    const huge = createServer((_, response) =>
      response.writeHead(200, { "content-length": 2 ** 30 + 1 }).flushHeaders(),
    );
    await once(huge.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void huge.close().closeAllConnections());
    const { exitCode, stderr } = await curl(`curl -s -o f http://127.0.0.1:${huge.address().port}`);
    expect([exitCode, stderr]).toEqual([63, expect.stringContaining(`maxResponseBytes is ${2 ** 30}`)]);
  });

  test("a minute of silence ends a request by default", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const result = curl("curl -s $U/silent", {}, { maxExecutionTimeSecs: Infinity });
    while (server.seen.length === 0) await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(60_000);
    vi.useRealTimers();
    expect(await result).toMatchObject({ exitCode: 28, stderr: expect.stringContaining("readTimeoutMs is 60000") });
  });

  test("five redirects are followed by default", async () => {
    await curl("curl -sL $U/loop");
    expect(server.seen).toHaveLength(6);
  });

  test("a request waits for a slot, which a killed curl gives back", async () => {
    const script =
      "curl -s $U/stall > out & until [ -s out ]; do sleep 0.01; done; curl -s -m 0.1 $V; echo $?; kill $!; curl -s $U/hello.txt";
    expect((await curl(script, { limits: { concurrencyLimit: 1 } })).stdout).toBe("28\nhello\n");
    expect(other.connections).toBe(0);
  });

  test("a run that times out keeps what had arrived", async () => {
    expect(await curl("curl -s $U/stall", {}, { maxExecutionTimeSecs: 1 })).toMatchObject({
      status: "timeout",
      stdout: "first\n",
    });
  });
});

test.skipIf(lacks("openssl") || lacks("curl"))(
  "certificates are verified as by the real curl, whatever -k says",
  async () => {
    const cwd = temporaryDirectory();
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", request.split(" "), { cwd, stdio: "ignore" });
    const secure = await startServer({ key: readFileSync(join(cwd, "key")), cert: readFileSync(join(cwd, "cert")) });
    onTestFinished(secure.close);

    const untrusted = await curl(`curl -sSk ${secure.url}`);
    expect(untrusted).toMatchObject({
      exitCode: 60,
      stderr: "curl: (60) SSL certificate problem: self-signed certificate\n",
    });
    expect(secure.seen).toEqual([]);

    const script = `curl -sL -d a=1 '${server.url}/redirect?code=307&to=${secure.url}/echo'; curl -s https://localhost:${secure.port}; echo $?`;
    const env = { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: "cert", CURL_CA_BUNDLE: "cert" };
    const real = await promisify(execFile)("bash", ["-c", script], { cwd, env });
    const ours = await promisify(execFile)(process.execPath, [CLI, "run", "--allow-localhost", script], { cwd, env });
    expect(ours.stdout).toMatch(/^POST \/echo.*a=1\n60\n$/s);
    expect(ours.stdout).toBe(real.stdout);
  },
);
