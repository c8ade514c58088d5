import { McpServer } from "@modelcontextprotocol/server";
import type { Bash } from "../bash.ts";
import { VERSION } from "../version.ts";
import { addTools, type ServeOptions } from "./tools.ts";

/** A server that is running. */
export interface Serving {
  /** Settles if it ends by itself. */
  readonly ended: Promise<void>;
  close(): Promise<void>;
}

export function createServer(bash: Bash, options: ServeOptions): McpServer {
  const server = new McpServer({ name: "nacre", title: "Nacre", version: VERSION }, { capabilities: { tools: {} } });
  addTools(server, bash, options);
  return server;
}
