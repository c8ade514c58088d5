import { execFile } from "node:child_process";
import { afterAll, beforeAll, expect, test } from "vitest";
import { lacks, run, temporaryDirectory } from "../../../test/support/run.ts";
import { startServer } from "../../../test/support/servers.ts";

// Each runs in the real wget and in ours, with $U the URL of a server.
const SCRIPTS = `
wget -q $U/hello.txt; wget -q $U/hello.txt; wget -nc -q $U/hello.txt; wget -q -P a/b $U/bytes "$U/a%20b?x=1/2" $U/; find . -type f | sort
wget -qO- $U/hello.txt $U/hello.txt; wget -nv -O both $U/hello.txt $U/hello.txt; cat both; echo $U/hello.txt | wget -qi - -O -
wget -q "$U/status?code=404"; echo $?; wget -q "$U/status?code=401"; echo $?; wget -qO- --content-on-error "$U/status?code=500"; echo $?; ls
wget -q --spider $U/hello.txt; echo $?; wget -q --spider "$U/status?code=404"; echo $?; ls
wget -qO- --post-data a=1 --header 'X-A: 1' -U me $U/echo | grep -E '^(POST|X-A|User|Content|a=)'; wget -qO- --method=PUT --body-data=b $U/echo | head -1
wget -qO- --post-data a=1 $U/redirect | head -1; wget -qO- --post-data a=1 "$U/redirect?code=307" | head -1; wget -q $U/loop; echo $?
printf hel > range; wget -qc $U/range; cat range; wget -qS -O /dev/null $U/hello.txt 2>&1 | head -2; wget -q -t 1 -T .2 $U/silent; echo $?
`
  .trim()
  .split("\n");

const network = { policy: { allow: [{ hostname: "127.0.0.1" }], addresses: { allowLoopback: true } } };

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

test.skipIf(lacks("wget")).each(SCRIPTS)("%s", async (script) => {
  const options = { cwd: temporaryDirectory(), env: { U: server.url, PATH: process.env.PATH } };
  const real = await new Promise((resolve) =>
    execFile("bash", ["-c", script], options, (_, stdout) => resolve(stdout)),
  );
  expect((await run(script, { network, env: { set: { U: server.url } } })).stdout).toBe(real);
});

test("the policy holds, and a failure leaves the old file", async () => {
  const script = `wget -qO f ${server.url}/hello.txt; echo $?; cat f`;
  const { stdout, stderr } = await run(script, { files: { f: "old\n" } });
  expect([stdout, stderr]).toEqual(["4\nold\n", expect.stringContaining("network.policy.allow")]);
  expect((await run(script.replace("hello.txt", "cut"), { network, files: { f: "old\n" } })).stdout).toBe("4\nold\n");
});
