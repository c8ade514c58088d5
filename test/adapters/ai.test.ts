import { existsSync } from "node:fs";
import { join } from "node:path";
import { generateText, stepCountIs, streamText } from "ai";
import { expect, test, vi } from "vitest";
import { aiTools } from "../../src/adapters/ai.ts";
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
