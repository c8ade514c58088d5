import { McpServer } from "@modelcontextprotocol/server";
import type { Bash } from "../bash.ts";
import { VERSION } from "../version.ts";
import { TASKS } from "./tasks.ts";
import { type AnswerOptions, addTools } from "./tools.ts";

/** A server that is running. */
export interface Serving {
  /** Settles if it ends by itself. */
  readonly ended: Promise<void>;
  close(): Promise<void>;
}

/** A client that loads tools on demand shows the model only this, so it says when to look for them. */
const INSTRUCTIONS =
  "Nacre gives you a bash shell. Use it to run commands and scripts, to build and test, to use git, and to read, search " +
  "or change files. The shell tool's description says where it runs, what exists there and what is banned. Start servers " +
  "and watchers in the background, and wait for a job with the job tools in place of sleeping. If a command is refused, " +
  "do not work around that: tell the user what you need.";

export function emptyServer(): McpServer {
  return new McpServer(
    { name: "nacre", title: "Nacre", version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS, extensions: [TASKS] },
  );
}

export function createServer(bash: Bash, options: AnswerOptions): McpServer {
  const server = emptyServer();
  addTools(server, bash, { ...options, hasTasks: true });
  return server;
}
