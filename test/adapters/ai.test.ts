import { existsSync } from "node:fs";
import { join } from "node:path";
import { generateText, stepCountIs, streamText } from "ai";
import { generateText as generateText7 } from "ai-7";
import { describe, expect, test, vi } from "vitest";
import { aiToolApproval, aiTools } from "../../src/adapters/ai.ts";
import { aiModel } from "../support/models.mjs";
import { session, temporaryDirectory } from "../support/run.ts";

test("the model gets the tools, and their text", async () => {
  const model = aiModel("echo hi; exit 3");
  const { text } = await generateText({
    model,
    tools: aiTools(await session()),
    prompt: "go",
    stopWhen: stepCountIs(3),
  });
  expect(text).toBe("done");
  expect(model.doGenerateCalls[0].tools[0]).toMatchObject({ name: "bash", inputSchema: { required: ["command"] } });
  expect(model.doGenerateCalls[1].prompt.at(-1).content[0].output).toEqual({
    type: "error-text",
    value: "hi\nExit code 3\n\n<cwd>/home/agent</cwd>",
  });
});

test("an approval given in the conversation is not asked for again", async () => {
  const workspace = temporaryDirectory();
  const approve = vi.fn(() => "deny");
  const bash = await session({ workspace, approve });
  const messages = [{ role: "user", content: "go" }];
  const first = await generateText({ model: aiModel("touch made"), tools: aiTools(bash), messages });
  const { approvalId } = first.content.find(({ type }) => type === "tool-approval-request");
  expect(existsSync(join(workspace, "made"))).toBe(false);
  messages.push(...first.response.messages, {
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId, approved: true }],
  });
  await generateText({ model: aiModel(""), tools: aiTools(bash), messages });
  expect(existsSync(join(workspace, "made"))).toBe(true);
  expect(approve).not.toHaveBeenCalled();
});

test("output comes live as preliminary results, and an abort stops the script", async () => {
  const stopped = vi.fn();
  const hang = ({ signal }) => new Promise(() => signal.addEventListener("abort", stopped));
  const tools = aiTools(await session({ customCommands: { hang } }));
  const controller = new AbortController();
  const { fullStream } = streamText({
    model: aiModel("echo live; hang"),
    tools,
    prompt: "go",
    abortSignal: controller.signal,
  });
  const previews = [];
  for await (const part of fullStream) {
    if (!part.preliminary) continue;
    previews.push(part.output.text);
    setTimeout(() => controller.abort(), 50);
  }
  expect(previews[0]).toBe("live\n");
  await expect.poll(() => stopped).toHaveBeenCalled();
});

describe("AI SDK 7", () => {
  async function touch(toolsFor, command = "touch made") {
    const workspace = temporaryDirectory();
    const options = toolsFor(await session({ workspace }));
    const messages = [{ role: "user", content: "go" }];
    const result = await generateText7({ model: aiModel(command), messages, ...options });
    return { result, options, messages, made: () => existsSync(join(workspace, "made")) };
  }
  const asking = (bash) => ({ tools: aiTools(bash), toolApproval: aiToolApproval(bash) });

  test("toolApproval asks with the policy's reasons, and the answer runs the call", async () => {
    const { result, options, messages, made } = await touch(asking);
    const { approvalId, reason } = result.content.find(({ type }) => type === "tool-approval-request");
    expect([made(), reason]).toEqual([false, expect.stringContaining("touch")]);
    const answer = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] };
    await generateText7({
      model: aiModel(""),
      messages: [...messages, ...result.response.messages, answer],
      ...options,
    });
    expect(made()).toBe(true);
    expect((await touch(asking, "ls")).result.toolResults[0].output.exitCode).toBe(0);
  });

  test("a trusted approval runs the call, but lifts no ban", async () => {
    const trusting = (bash) => ({
      tools: aiTools(bash, { trustToolApproval: true }),
      toolApproval: { bash: "approved" },
    });
    expect((await touch(trusting)).made()).toBe(true);
    expect((await touch(trusting, "touch made; sudo true")).made()).toBe(false);
  });

  test("a toolApproval with no opinion approves nothing", async () => {
    expect((await touch((bash) => ({ tools: aiTools(bash), toolApproval: () => undefined }))).made()).toBe(false);
  });
});
