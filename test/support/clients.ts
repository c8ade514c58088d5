import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { CLI } from "./run.ts";

export const TOKEN = "test-token";

/** The first match of `pattern` in what a stream prints. */
export function printed(stream, pattern) {
  return new Promise((resolve, reject) => {
    let text = "";
    stream.on("data", (chunk) => {
      text += chunk;
      const match = pattern.exec(text);
      if (match) resolve(match[0]);
    });
    stream.on("end", () => reject(new Error(`it ended after printing: ${text}`)));
  });
}

/** Starts the command line, which is stopped when the test ends. */
export function startCli(args, env = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { env: { ...process.env, ...env } });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await exited;
  });
  return { child, exited };
}

export async function startHttpServer(args = [], env = {}) {
  const server = startCli(["mcp", "--http", "0", ...args], { NACRE_TOKEN: TOKEN, ...env });
  return { ...server, url: new URL(await printed(server.child.stderr, /http:\S+\/mcp/)) };
}

/**
 * Connects one of the SDK's clients: "1.x", "v2" or "v2-sessionless", which speaks the newest protocol.
 * `to` is a URL, or the arguments of `nacre mcp`. With `answer`, the client can be asked for approvals.
 */
export async function connect(kind, to, { answer, headers, env } = {}) {
  const isOld = kind === "1.x";
  const capabilities = answer ? { elicitation: { form: {} } } : {};
  const negotiation = kind === "v2-sessionless" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new (isOld ? OldClient : Client)({ name: "test", version: "1" }, { capabilities, ...negotiation });
  if (answer)
    client.setRequestHandler(isOld ? ElicitRequestSchema : "elicitation/create", ({ params }) => answer(params));
  const transport =
    to instanceof URL
      ? new (isOld ? OldHttpTransport : StreamableHTTPClientTransport)(to, {
          requestInit: { headers: { authorization: `Bearer ${TOKEN}`, ...headers } },
        })
      : new (isOld ? OldStdioTransport : StdioClientTransport)({
          command: process.execPath,
          args: [CLI, "mcp", ...to],
          env: { ...process.env, ...env },
          stderr: "pipe",
        });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, input, options) => {
    const request = { name, arguments: input };
    const result = await (isOld ? client.callTool(request, undefined, options) : client.callTool(request, options));
    return { ...result, text: result.content[0].text };
  };
  return { client, transport, call, bash: (command, input, options) => call("bash", { command, ...input }, options) };
}

/** One call of the shell in the revision without sessions, as a bare request. `session` goes in the header. */
export function postCall(url, { session, command, callId, progressToken, signal }) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
    "nacre/callId": callId,
    progressToken,
  };
  const headers = {
    authorization: `Bearer ${TOKEN}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "bash",
    "nacre-session": session,
  };
  const params = { name: "bash", arguments: { command }, _meta };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  return fetch(url, { method: "POST", headers, body, signal });
}
