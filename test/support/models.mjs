// For each framework, a scripted model that makes the given tool calls and then says "done".
import Anthropic from "@anthropic-ai/sdk";
import { Usage } from "@openai/agents-core";
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { FakeToolCallingModel } from "langchain";

export function aiModel(command) {
  const usage = { inputTokens: {}, outputTokens: {} };
  const toolCall = { type: "tool-call", toolCallId: "call-1", toolName: "bash", input: JSON.stringify({ command }) };
  const hasResult = ({ prompt }) => prompt.at(-1).role === "tool";
  return new MockLanguageModelV3({
    doGenerate: async (call) => ({
      content: [hasResult(call) ? { type: "text", text: "done" } : toolCall],
      finishReason: { unified: hasResult(call) ? "stop" : "tool-calls" },
      usage,
      warnings: [],
    }),
    doStream: async () => ({
      stream: simulateReadableStream({
        chunks: [toolCall, { type: "finish", finishReason: { unified: "tool-calls" }, usage }],
      }),
    }),
  });
}

/** It adds each request that it gets to `requests`. */
export function anthropicClient(inputs, requests = []) {
  const fetch = async (_url, { body }) => {
    const input = inputs[requests.push(JSON.parse(body)) - 1];
    const content = [
      input ? { type: "tool_use", id: `use-${requests.length}`, name: "bash", input } : { type: "text", text: "done" },
    ];
    const stop_reason = input ? "tool_use" : "end_turn";
    return Response.json({ type: "message", role: "assistant", content, stop_reason, usage: {} });
  };
  return new Anthropic({ apiKey: "none", fetch });
}

export function openaiModel(call) {
  const content = [{ type: "output_text", text: "done" }];
  const done = { type: "message", role: "assistant", status: "completed", content };
  return { getResponse: async ({ input }) => ({ usage: new Usage(), output: [input.at(-1).callId ? done : call] }) };
}

export function shellCall(...commands) {
  return { type: "shell_call", callId: "call-1", status: "completed", action: { commands } };
}

/** In place of "done", it repeats the conversation. */
export function langchainModel(command, name = "bash") {
  return new FakeToolCallingModel({ toolCalls: [[{ id: "call-1", name, args: { command } }], []] });
}
