import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { directoryStore } from "../../src/node/stores/directory.ts";
import { connect, postCall, startHttpServer } from "../support/clients.ts";
import { temporaryDirectory } from "../support/run.ts";

/** Two servers on one store, behind a balancer that sends each request to the next. */
async function startReplicas() {
  const store = temporaryDirectory();
  const replicas = await Promise.all([0, 1].map(() => startHttpServer(["--store", store, "--shared"])));
  let sent = 0;
  const balancer = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const forwarded = request(replicas[sent++ % replicas.length].url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => balancer.close().closeAllConnections());
  return { replicas, url: new URL(`http://127.0.0.1:${balancer.address().port}/mcp`) };
}

test.each(["1.x", "v2", "v2-sessionless"])("a %s client keeps its shell from replica to replica", async (kind) => {
  const { replicas, url } = await startReplicas();
  const { bash, call } = await connect(kind, url);
  const { session } = (await bash("n=0")).structuredContent;
  for (const count of [1, 2, 3]) {
    expect((await bash("echo $((++n)) >> log; wc -l < log", { session })).text).toMatch(new RegExp(`^${count}\\n`));
  }
  const { jobId } = (await bash("echo begun; sleep 60", { session, run_in_background: true })).structuredContent;
  for (const _ of replicas) expect((await call("job_output", { session, shell_id: jobId })).text).toMatch(/running/i);
  const { child, exited } = replicas.pop();
  child.kill("SIGTERM");
  await exited;
  expect((await bash("echo $n $(<log)", { session })).text).toMatch(/^3 1 2 3\n/);
  expect((await (await connect(kind, url)).bash("ls log")).text).toContain("No such file");
});

test("a call that is sent again with its id takes effect once", async () => {
  const { client, bash } = await connect("v2-sessionless", (await startReplicas()).url);
  const { session } = (await bash("true")).structuredContent;
  const append = { name: "bash", arguments: { command: "echo x >> log", session }, _meta: { "nacre/callId": "one" } };
  for (let tries = 0; tries < 3; tries++) await client.callTool(append);
  expect((await bash("wc -l < log", { session })).text).toMatch(/^1\n/);
  expect((await bash("true", { session: `mcp-${"a".repeat(26)}` })).text).toContain("unknown");
});

test("a call with an id is not cut short by the loss of its connection", async () => {
  const { url } = await startHttpServer(["--store", temporaryDirectory()]);
  const call = { session: "s", command: "echo a | tee -a log; sleep 1; echo b >> log; cat log", callId: "1" };
  const lost = new AbortController();
  const response = await postCall(url, { ...call, progressToken: 1, signal: lost.signal });
  await response.body.getReader().read();
  lost.abort();
  expect((await (await postCall(url, call)).json()).result.structuredContent).toMatchObject({
    status: "exited",
    text: expect.stringMatching(/^a\na\nb\n/),
  });
});

test("a session's name works or is refused, and one that was removed starts afresh", async () => {
  const store = temporaryDirectory();
  const { url } = await startHttpServer(["--store", store]);
  const run = async (session) => (await postCall(url, { session, command: "echo >> log; wc -l < log" })).json();
  for (const name of ["x".repeat(201), "a\tb", "\xc4\x80"])
    expect((await postCall(url, { session: name, command: "true" })).status).toBe(400);
  const names = ["..", "../up", "/a b/'c'"];
  for (const name of names) expect((await run(name)).result.content[0].text).toMatch(/^1\n/);
  expect((await directoryStore(store).list()).map(({ name }) => name)).toEqual(names);
  await directoryStore(store).remove("..");
  expect((await run("..")).result.content[0].text).toMatch(/^1\n/);
});
