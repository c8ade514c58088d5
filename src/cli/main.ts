#!/usr/bin/env node
import { nearest } from "../base/suggest.ts";
import { VERSION } from "../version.ts";
import { HELP, USAGE_STATUS } from "./help.ts";

type Subcommand = (args: string[]) => Promise<number>;

const SUBCOMMANDS: ReadonlyMap<string, () => Promise<Subcommand>> = new Map([
  ["run", async () => (await import("./run.ts")).runCommand],
  ["check", async () => (await import("./check.ts")).checkCommand],
  ["worktrees", async () => (await import("./worktrees.ts")).worktreesCommand],
  ["checkpoints", async () => (await import("./checkpoints.ts")).checkpointsCommand],
  ["undo", async () => (await import("./checkpoints.ts")).undoCommand],
  ["sessions", async () => (await import("./sessions.ts")).sessionsCommand],
  ["doctor", async () => (await import("./doctor.ts")).doctorCommand],
  ["ui", async () => (await import("./ui.ts")).uiCommand],
  ["bash", async () => (await import("./bash.ts")).bashCommand],
  ["mcp", async () => (await import("./mcp.ts")).mcpCommand],
]);

async function main([name, ...args]: string[]): Promise<number> {
  if (name === "--version" || name === "-v") {
    console.log(VERSION);
    return 0;
  }
  if (name === undefined || name === "help" || [name, args[0]].some((arg) => arg === "--help" || arg === "-h")) {
    (name === undefined ? console.error : console.log)(HELP);
    return name === undefined ? USAGE_STATUS : 0;
  }
  const load = SUBCOMMANDS.get(name);
  if (!load) throw new Error(`unknown command "${name}"; did you mean "${nearest(name, SUBCOMMANDS.keys())}"?`);
  return (await load())(args);
}

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`nacre: ${error instanceof Error ? error.message : String(error)}`);
  return USAGE_STATUS;
});
