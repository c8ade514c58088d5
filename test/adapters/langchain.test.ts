import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createAgent } from "langchain";
import { expect, test } from "vitest";
import { langchainTools } from "../../src/adapters/langchain.ts";
import { langchainModel } from "../support/models.mjs";
import { session, temporaryDirectory } from "../support/run.ts";

const START = { messages: [{ role: "user", content: "go" }] };

test("an agent gets the text, with the status of a failure", async () => {
  const { messages } = await createAgent({
    model: langchainModel("echo hi; false"),
    tools: langchainTools(await session()),
  }).invoke(START);
  expect(messages[2]).toMatchObject({
    tool_call_id: "call-1",
    status: "error",
    content: "hi\nExit code 1\n\n<cwd>/home/agent</cwd>",
  });
});

test("an approval can be an interrupt of the graph", async () => {
  const workspace = temporaryDirectory();
  const tools = langchainTools(await session({ workspace }), { approve: interrupt });
  const agent = createAgent({ model: langchainModel("touch made"), tools, checkpointer: new MemorySaver() });
  const thread = { configurable: { thread_id: "1" } };
  expect((await agent.invoke(START, thread)).__interrupt__[0].value.script).toBe("touch made");
  expect(existsSync(join(workspace, "made"))).toBe(false);
  await agent.invoke(new Command({ resume: "once" }), thread);
  expect(existsSync(join(workspace, "made"))).toBe(true);
});

test("an abort stops the script", async () => {
  const controller = new AbortController();
  let signal;
  const hang = (context) => {
    signal = context.signal;
    controller.abort();
    return new Promise(() => {});
  };
  const agent = createAgent({
    model: langchainModel("hang"),
    tools: langchainTools(await session({ customCommands: { hang } })),
  });
  await expect(agent.invoke(START, { signal: controller.signal })).rejects.toThrow();
  expect(signal.aborted).toBe(true);
});
