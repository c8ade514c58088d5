import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { run, session, temporaryDirectory } from "../../../test/support/run.ts";

const python = (code) => `python3 - <<'EOF'\n${code}\nEOF`;

test("Python sees every kind of mount live", async () => {
  const root = temporaryDirectory({ a: "host" });
  const host = { kind: "host", root };
  const mounts = [
    { path: "/rw", backend: host },
    { path: "/ro", backend: { kind: "read_only", inner: host } },
    { path: "/over", backend: { kind: "overlay", upper: { kind: "memory" }, lower: host } },
  ];
  const code = `
import os, pathlib
pathlib.Path("/over/a").write_text("upper")
os.system("echo -n ' shell' >> /rw/a")
with open("/rw/a", "a") as f: f.write(" python")
print(open("/ro/a").read(), open("/over/a").read())
try: open("/ro/a", "w")
except OSError as e: print(e)`;
  expect((await run(python(code), { filesystem: { mounts } })).output).toBe(
    "host shell python upper\n[Errno 30] Read-only file system: '/ro/a'\n",
  );
  expect(readFileSync(join(root, "a"), "utf8")).toBe("host shell python");
});

test("each run starts clean, with fresh randomness", async () => {
  const code = `
import builtins, json, os, random, tempfile, uuid
print(hasattr(builtins, "left"), hasattr(json, "left"), os.getenv("LEFT"), random.random(), uuid.uuid4(), tempfile.mktemp())
builtins.left = json.left = os.environ["LEFT"] = "1"`;
  const [first, second] = [await run(python(code)), await run(python(code))].map(({ output }) => output.split(" "));
  expect(second.slice(0, 3)).toEqual(["False", "False", "None"]);
  for (const index of [3, 4, 5]) expect(second[index]).not.toBe(first[index]);
});

test.for([
  'subprocess.run(["rev"])',
  'subprocess.run(["cat"], executable="rev")',
  'os.system("rev")',
  'os.execv("/bin/rev", ["cat"])',
])("%s passes the gate", async (call) => {
  const options = { policy: { deny: ["rev"] }, approve: () => "once" };
  const { status, stdout } = await run(python(`import os, subprocess; print(1, flush=True); ${call}`), options);
  expect([stdout, status]).toEqual(["1\n", "denied"]);
});

test("urllib obeys the network policy, at each redirect too", async () => {
  const server = createServer(async (request, response) => {
    if (request.url === "/open/away") response.writeHead(302, { location: "/closed" }).end();
    else if (request.url === "/open/none") response.writeHead(404).end("gone");
    else response.end(`${request.method} ${request.url} ${request.headers["x-a"]} ${await text(request)}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const code = `
from urllib.request import Request, urlopen
from urllib.error import HTTPError, URLError
base = "http://127.0.0.1:${server.address().port}"
for path, data in (("/open/a?q=1", "é".encode()), ("/open/b", iter([b"x", b"y"])), ("/open/none", None), ("/open/away", None), ("/closed", None)):
    try: print(urlopen(Request(base + path, data, {"X-A": "1"}), timeout=20).read().decode())
    except HTTPError as e: print(e.code, e.read())
    except URLError as e: print("network.policy.allow" in str(e))`;
  const policy = { allow: [{ hostname: "127.0.0.1", pathname: "/open/*" }], addresses: { allowLoopback: true } };
  expect((await run(python(code), { network: { policy } })).output).toBe(
    "POST /open/a?q=1 1 é\nPOST /open/b 1 xy\n404 b'gone'\nTrue\nTrue\n",
  );
});

test.for([
  ["import os; os.fork()", "no fork"],
  ["import multiprocessing as m; m.Process(target=print).start()", "multiprocessing.Process is not available"],
  ["import http.server as h; h.HTTPServer(('127.0.0.1', 0), None)", "has no sockets"],
  ["import queue; queue.Queue().get()", "would wait for ever"],
  ["import urllib.request as u; u.urlopen('https://example.invalid')", "there is no network"],
])("%s fails with a clear message", async ([code, message]) => {
  expect(await run(python(code))).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
});

test("the runtimes option chooses, and the app's own command wins", async () => {
  expect((await run("python3 -V", { runtimes: ["python"] })).stdout).toMatch(/^Python 3\.14/);
  expect((await run("pip", { runtimes: ["git"] })).stderr).toContain("turn it on with the runtimes option");
  expect((await run("ls /bin | grep -c python", { runtimes: false })).stdout).toBe("0\n");
  expect((await run("python3", { customCommands: { python3: () => 7 } })).exitCode).toBe(7);
  expect((await run("python2")).stderr).toContain("use python3 in its place");
  await expect(session({ runtimes: ["pyton3"] })).rejects.toThrow('did you mean "python3"');
});
