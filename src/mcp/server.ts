import { McpServer } from "@modelcontextprotocol/server";
import type { Bash } from "../bash.ts";
import { VERSION } from "../version.ts";
import { type AnswerOptions, addTools } from "./tools.ts";

/** A server that is running. */
export interface Serving {
  /** Settles if it ends by itself. */
  readonly ended: Promise<void>;
  close(): Promise<void>;
}

export function emptyServer(): McpServer {
  return new McpServer({ name: "nacre", title: "Nacre", version: VERSION }, { capabilities: { tools: {} } });
}

export function createServer(bash: Bash, options: AnswerOptions): McpServer {
  const server = emptyServer();
  addTools(server, bash, options);
  return server;
}
