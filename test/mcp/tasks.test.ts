import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { expect, onTestFinished, test } from "vitest";
import { connect, startHttpServer, TOKEN } from "../support/clients.ts";
import { temporaryDirectory } from "../support/run.ts";

const impatient = () => ["--config", join(temporaryDirectory({ "a.json": '{ "autoBackgroundSecs": 0.5 }' }), "a.json")];

test.each([{}, { "nacre-session": "named" }])("a long call is a task, with the headers %j", async (headers) => {
  const { url } = await startHttpServer(impatient());
  const tasks = new TasksClientExtension();
  const options = { extensions: [tasks], versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}`, ...headers } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  onTestFinished(() => client.close());

  const { task } = await tasks.callTool({
    name: "bash",
    arguments: { command: "echo early; sleep 1; echo late; exit 3" },
  });
  const { result } = await tasks.waitFor(task.taskId, { pollIntervalMs: 50 });
  expect(result).toMatchObject({ isError: true, structuredContent: { exitCode: 3 } });
  expect(result.content[0].text).toContain("early\nlate");

  const { session } = result.structuredContent;
  const call = (name, input) => tasks.callTool({ name, arguments: { ...input, session } });
  await tasks.cancel((await call("bash", { command: "sleep 99" })).task.taskId);
  await expect.poll(async () => (await call("job_output", {})).result.content[0].text).not.toContain("running");
  expect((await call("bash", { command: "sleep 99", run_in_background: true })).kind).toBe("result");
});

test("a client without tasks gets instructions, and a job", async () => {
  const { client, bash } = await connect("1.x", impatient());
  expect(client.getInstructions()).toContain("shell");
  expect((await bash("sleep 99")).text).toContain("Background shell ID");
});
