import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { registerTools } from "../../src/mcp/index.ts";
import { auto, LOOPBACK, serve } from "../support/auto.ts";
import { lacks } from "../support/run.ts";

/** A client that gives these decisions in turn. */
async function connect(decisions) {
  const { bash } = await auto({ approve: undefined, network: LOOPBACK });
  const server = new McpServer({ name: "server", version: "1" });
  registerTools(server, bash);
  const client = new Client({ name: "client", version: "1" }, { capabilities: { elicitation: {} } });
  const messages = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    messages.push(params.message.split("\n")[0]);
    return { action: "accept", content: { decision: decisions.shift() } };
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  return {
    messages,
    call: async (input) => (await client.callTool({ name: "bash", arguments: input })).structuredContent.text,
  };
}

test.skipIf(lacks("bwrap"))(
  "the client is asked about each host while the script, which runs once, waits",
  async () => {
    const [first, second] = [await serve(), await serve()];
    const { call, messages } = await connect(["once", "once", "deny"]);
    const text = await call({
      command: `git stash clear; echo ran >> log; cat log; curl -sf ${first.url} ${second.url}`,
    });
    expect(text).toMatch(new RegExp(`^ran\\n(?!ran)[^]*no connection to 127.0.0.1:${second.port}`));
    expect([first.requests.length, second.requests.length]).toEqual([1, 0]);
    expect(messages).toEqual(
      ["Run this command", first.port, second.port].map((part) => expect.stringContaining(`${part}`)),
    );
  },
);

test.skipIf(lacks("bwrap"))("the client is asked before a call leaves the jail", async () => {
  const { call, messages } = await connect(["deny", "once"]);
  expect(await call({ command: "ls ~/.ssh", outside: true })).toContain("denied");
  expect(await call({ command: "ls ~/.ssh", outside: true })).toContain("id_ed25519");
  expect(messages[0]).toContain("outside the jail");
});
