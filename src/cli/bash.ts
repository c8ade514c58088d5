import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { text } from "node:stream/consumers";
import { amount, check, mapOf, object, string } from "../base/shape.ts";
import { Tools } from "../node/sync/index.ts";
import { parseFlags } from "./flags.ts";

interface Request {
  files?: Record<string, string>;
  command: string;
  timeout_ms?: number;
}

const REQUEST = object({ files: mapOf(string), command: string, timeout_ms: amount }, ["command"]);

export async function bashCommand(args: string[]): Promise<number> {
  parseFlags(args, {});
  const { files = {}, command, timeout_ms } = parseRequest(await text(process.stdin));
  const directory = await mkdtemp(join(tmpdir(), "nacre-task-"));
  try {
    for (const [name, contents] of Object.entries(files)) {
      const path = resolve(directory, name);
      if (!path.startsWith(directory + sep))
        throw new Error(`the file "${name}" would lie outside the task's directory`);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, contents);
    }
    const { content, exit_code } = new Tools(directory).bash(command, timeout_ms);
    console.log(JSON.stringify({ content, exit_code }));
    return 0;
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

function parseRequest(json: string): Request {
  let request: unknown;
  try {
    request = JSON.parse(json, (_name, value: unknown) => value ?? undefined);
  } catch (error) {
    throw new Error(`stdin must hold JSON such as {"files":{},"command":"ls"}: ${(error as Error).message}`);
  }
  check(REQUEST, request);
  return request as Request;
}
