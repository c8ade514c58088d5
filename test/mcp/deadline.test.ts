import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { registerTools } from "../../src/mcp/index.ts";
import { session, temporaryDirectory } from "../support/run.ts";

async function serve(options, { deadlineSecs = 0.3, onQuestion } = {}) {
  const server = new McpServer({ name: "server", version: "1" });
  registerTools(server, await session(options), { deadlineSecs });
  const client = new Client({ name: "client", version: "1" }, { capabilities: onQuestion ? { elicitation: {} } : {} });
  if (onQuestion) client.setRequestHandler("elicitation/create", onQuestion);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  return async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
}

test("the model cannot make a call or a wait outlast the deadline", async () => {
  const call = await serve({});
  const { status, jobId } = await call("bash", { command: "sleep 120", auto_background_after: 120 });
  expect(status).toBe("running");
  expect((await call("job_output", { shell_id: jobId, wait: true })).text).toContain("The wait ran out");
});

test("calls that queue for a shared shell share no more time than one", async () => {
  const call = await serve({ shared: true });
  const answers = await Promise.all([1, 2, 3].map(() => call("bash", { command: "sleep 0.5" })));
  expect(answers.map(({ status }) => status)).toEqual(["running", "running", "running"]);
});

test("a call that waits for approval becomes a job, and runs once it is approved", async () => {
  let answer;
  const approve = () => new Promise((resolve) => (answer = resolve));
  const call = await serve({ workspace: temporaryDirectory(), approve });
  const { text, jobId } = await call("bash", { command: "echo made > f; echo done" });
  expect(text).toContain("It has not started");
  answer("once");
  await expect.poll(async () => (await call("job_output", { shell_id: jobId, from_start: true })).text).toMatch(/done/);
});

test("the time that the client's user takes to answer counts", async () => {
  const onQuestion = () => delay(1000, { action: "accept", content: { decision: "once" } });
  const call = await serve({ workspace: temporaryDirectory() }, { deadlineSecs: 1, onQuestion });
  expect((await call("bash", { command: ": > f; sleep 0.7" })).status).toBe("running");
});
