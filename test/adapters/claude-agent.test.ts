import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { expect, onTestFinished, test } from "vitest";
import { claudeAgentOptions } from "../../src/mcp/claude-agent.ts";
import { session, temporaryDirectory } from "../support/run.ts";

/** A Messages API that calls the shell once. It also stands as the proxy, so nothing leaves the machine. */
async function scriptedApi(requests) {
  const server = createServer(async (request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end();
    const body = await json(request);
    requests.push(body);
    const isDone = !body.tools?.length || JSON.stringify(body.messages).includes('"tool_result"');
    const partial_json = JSON.stringify({ command: "echo $((6 * 7)) | tee answer" });
    const [content_block, delta] = isDone
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: "done" },
        ]
      : [
          { type: "tool_use", id: "toolu_1", name: "mcp__nacre__bash", input: {} },
          { type: "input_json_delta", partial_json },
        ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const events = [
      {
        type: "message_start",
        message: { id: `msg_${requests.length}`, role: "assistant", model: body.model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: isDone ? "end_turn" : "tool_use" }, usage },
      { type: "message_stop" },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("the SDK's agent runs its commands in the session", async () => {
  const bash = await session();
  const requests = [];
  const [home, api] = [temporaryDirectory(), await scriptedApi(requests)];
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CLAUDE_CONFIG_DIR: home,
    CLAUDE_CODE_TMPDIR: home,
    ANTHROPIC_API_KEY: "made-up",
    ANTHROPIC_BASE_URL: api,
    HTTPS_PROXY: api,
    HTTP_PROXY: api,
    NO_PROXY: "127.0.0.1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  const options = { ...claudeAgentOptions(bash), cwd: home, env, settingSources: [], maxTurns: 3 };
  let result;
  for await (const message of query({ prompt: "go", options })) if (message.type === "result") result = message.result;
  expect(result).toBe("done");
  expect(await bash.fs.readFile("/home/agent/answer", "utf8")).toBe("42\n");
  const names = requests.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
  expect(names).toContain("mcp__nacre__bash");
  expect(names).not.toContain("Bash");
});
