import { expect, test } from "vitest";
import { anthropicBashTools, anthropicTools, runToolUse } from "../../src/adapters/anthropic.ts";
import { anthropicClient } from "../support/models.mjs";
import { session } from "../support/run.ts";

/** Runs the SDK's own loop against a model that sends each input in turn. Gives the requests that the model saw. */
async function converse(tools, inputs) {
  const requests = [];
  const messages = [{ role: "user", content: "go" }];
  await anthropicClient(inputs, requests).beta.messages.toolRunner({
    model: "scripted",
    max_tokens: 100,
    tools,
    messages,
  });
  return {
    offered: requests[0].tools,
    results: requests.slice(1).map((request) => request.messages.at(-1).content[0]),
  };
}

test("the built-in bash tool keeps state until a restart", async () => {
  const inputs = [
    { command: "x=1; echo kept > f" },
    { command: "echo $x" },
    { restart: true },
    { command: "echo $x; cat f; false" },
  ];
  const { offered, results } = await converse(anthropicBashTools(await session({ shared: true })), inputs);
  expect(offered[0]).toEqual({ type: "bash_20250124", name: "bash" });
  expect(results.slice(1)).toMatchObject([
    { content: expect.stringMatching(/^1\n/) },
    { content: "The shell was restarted." },
    { content: expect.stringContaining("\nkept\nExit code 1"), is_error: true },
  ]);
});

test("the plain tools go over the wire as definitions", async () => {
  const { offered, results } = await converse(anthropicTools(await session()), [
    { command: "pwd", working_dir: "/tmp" },
  ]);
  expect(offered.map(Object.keys)).toEqual(Array(4).fill(["name", "description", "input_schema"]));
  expect(results[0].content).toBe("/tmp\n\n<cwd>/tmp</cwd>");
});

test("a loop of one's own gets result blocks, and can cancel", async () => {
  const tools = anthropicTools(await session());
  const block = await runToolUse(
    tools,
    { id: "1", name: "bash", input: { command: "sleep 30" } },
    { signal: AbortSignal.timeout(20) },
  );
  expect(block).toMatchObject({
    type: "tool_result",
    tool_use_id: "1",
    is_error: true,
    content: expect.stringContaining("Exit code 130"),
  });
  expect(await runToolUse(tools, { id: "2", name: "other", input: {} })).toMatchObject({ is_error: true });
});
