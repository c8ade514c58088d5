import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FIXTURE } from "../support/case-files.mjs";
import { lacks, temporaryDirectory } from "../support/run.ts";
import { bundledForNode, chromium, installed, workerd } from "./runtimes.ts";

const CASES = readFileSync(new URL("../cases/agent-work.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

// `node-lts` is the newest LTS release of Node, which .ci/run installs under that name.
const RUNTIMES = [
  { name: "a CommonJS bundle for Node", program: "node", start: bundledForNode("cjs"), few: true },
  { name: "an ES bundle for Node", program: "node", start: bundledForNode("esm"), few: true },
  { name: "the newest Node LTS", program: "node-lts", start: installed("node-lts") },
  { name: "Bun", program: "bun", start: installed("bun") },
  { name: "Deno", program: "deno", start: installed("deno", "run", "--allow-all") },
  { name: "Chromium", program: "chromium", start: chromium, web: true },
  { name: "workerd", program: "workerd", start: workerd, web: true },
];

async function echoServer() {
  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    if (request.url === "/away") response.writeHead(302, { location: "/private" }).end();
    else response.end(`${request.method} ${request.url} ${await text(request)}\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

for (const { name, program, start, few, web } of RUNTIMES) {
  describe.skipIf(lacks(program))(name, () => {
    let directory;
    let runtime;
    beforeAll(async () => {
      directory = mkdtempSync(join(tmpdir(), "nacre-test-"));
      runtime = await start(directory);
    });
    afterAll(async () => {
      await runtime?.stop();
      rmSync(directory, { recursive: true, force: true });
    });
    const run = (script, options, timeoutMs) => runtime.call("runScript", { script, options, timeoutMs });

    test("snapshots, forks and checkpoints work", async () => {
      const scripts = {
        before: "seq 99999 > f; ln f g; show() { tail -1 $1; }",
        after: "echo é >> f; show g; wc -l < g",
      };
      expect(await runtime.call("runAfterRestore", scripts)).toBe("é\n100000\n");
    });

    test("gives bash's answer to an agent's commands", { timeout: 180_000 }, async () => {
      const cases = few ? CASES.filter(({ script }) => script.includes("jq")) : CASES;
      expect(await runtime.call("failedCases", { cases, fixture: FIXTURE })).toEqual([]);
    });

    test("has digests, compression and random names", async () => {
      const numbers = Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join("");
      const digests = ["md5", "sha1", "sha256", "sha512", "blake2b512"].map(
        (algorithm) => `${createHash(algorithm).update(numbers).digest("hex")}  -\n`,
      );
      const { output } = await run(`
        seq 50000 > n; for sum in md5 sha1 sha256 sha512 b2; do \${sum}sum < n; done
        { gzip < n; gzip -9 < n; } | zcat | wc -l; zip -q z n; unzip -p z.zip | cmp - n; bzip2 < n | bzcat | cmp - n
        base64 -d <<< ${gzipSync("hello\n").toString("base64")} | tee h.gz | zcat; file -bZ h.gz
        gzip < n | head -c 999 | zcat > /dev/null 2>&1; echo $?; [ "$(mktemp)" != "$(mktemp)" ] && echo é | rev`);
      expect(output).toBe(`${digests.join("")}100000\nhello\nASCII text\n1\né\n`);
    });

    test("stops what does not end, with several calls at once", async () => {
      const scripts = ["while :; do :; done", "jq -n 'repeat(1)' > /dev/null", "jq -n 'def f: f; f'", "sleep 100"];
      const options = { limits: { maxCommandCount: 1e12, maxLoopIterations: 1e12 } };
      const stop = async (script) => (await run(script, options, 300)).status;
      const statuses = web ? await Promise.all(scripts.map(stop)) : [await stop(scripts.join(" & "))];
      expect(new Set(statuses)).toEqual(new Set(["timeout"]));
    });

    test("streams through jq", async () => {
      expect((await run("yes 1 | jq '. + 1' | jq -c '[.]' | head -2")).output).toBe("[2]\n[2]\n");
    });

    test("has Python only where both of its walls stand", async () => {
      const { stdout, stderr, exitCode } = await run("python3 -c 'import os; print(os.listdir(\"/home\"))'");
      if (program === "node-lts") expect(stdout).toBe("['agent']\n");
      else expect([exitCode, stderr]).toEqual([126, expect.stringMatching(/^python3: not available here: /)]);
    });

    test("makes git's own hashes", async () => {
      const { output } = await run(`export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE=2024-03-01T12:00:00Z}
        git init -q r; cd r; seq 50000 > n; echo hi > h; git add .; git commit -qm x
        git clone -q . ../c; cd ../c; git fsck && cmp n ../r/n && git rev-parse HEAD`);
      expect(output).toBe("a8bd295166268445581442ae07a854cddc12f67c\n");
    });

    test("holds curl to the policy", async () => {
      const url = await echoServer();
      const allow = ["/public", "/away"].map((pathname) => ({ hostname: "127.0.0.1", pathname }));
      const script = `curl -s -d é '${url}/public?q=1'; curl -s ${url}/private || echo refused; curl -sL ${url}/away || echo kept`;
      const { stdout } = await run(script, { network: { policy: { allow, addresses: { allowLoopback: true } } } });
      expect(stdout).toBe("POST /public?q=1 é\nrefused\nkept\n");
      expect((await run(`curl ${url}/public`, { network: { policy: { allow } } })).stderr).toContain("allowLoopback");
    });

    test.runIf(web).for([
      ["workspace", { workspace: "." }],
      ["commands", { commands: ["git"] }],
      [
        "filesystem.mounts[0].backend",
        { filesystem: { mounts: [{ path: "/a", backend: { kind: "host", root: "." } }] } },
      ],
    ])("says that %s cannot work", async ([option, options]) => {
      expect((await run("true", options)).error).toContain(`option "${option}" asks for the host's files or programs`);
    });

    test("runs a session on a worker, or says why it cannot", async () => {
      const { output, error } = await run("echo a | jq -R .", { thread: "worker" });
      if (web || few) expect(error).toMatch(web ? /"thread" .* needs Node/ : /"thread" .* --external:nacre/);
      else expect(output ?? error).toBe('"a"\n');
    });

    test.runIf(!web && !few)("runs real programs in a workspace", async () => {
      const script =
        "sh -c 'echo a; echo b' | sort -r; seq 2 | while read n; do env echo $n; done; cat <(env echo c); mkfifo p; : > p & cat < p";
      const { output } = await run(script, { workspace: temporaryDirectory(), policy: false });
      expect(output).toBe("b\na\n1\n2\nc\n");
    });
  });
}
