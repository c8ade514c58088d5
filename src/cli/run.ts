import { fstatSync } from "node:fs";
import { type Bytes, toBuffer } from "../kernel/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import { Condition, type Maybe } from "../kernel/maybe.ts";
import { openSession } from "../session/open.ts";
import type { Stream } from "../session/output-log.ts";
import { parseFlags } from "./flags.ts";
import { readScript, SCRIPT_FLAGS } from "./script-flags.ts";
import { optionsFromFlags } from "./session-flags.ts";
import { stopSignal } from "./signals.ts";

export async function runCommand(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, SCRIPT_FLAGS, 1);
  const script = await readScript(positionals[0], flags.file);
  const signal = stopSignal();
  const session = await openSession({ ...(await optionsFromFlags(flags)), approve: () => "once" });
  const stdin = hasInput() ? process.stdin : undefined;
  try {
    const result = await session.begin(script, { signal, stdin, onBytes: flags.json ? undefined : passOn() }).job.done;
    if (flags.json) console.log(JSON.stringify(result));
    return result.exitCode;
  } finally {
    stdin?.destroy();
    await session.close();
  }
}

/** `/dev/null` stays itself, since programs such as rg treat it unlike an empty pipe. */
function hasInput(): boolean {
  return process.stdin.isTTY || !fstatSync(0).isCharacterDevice();
}

/** Writes the script's bytes as they are. A reader that is slow holds the script up, and one that has gone ends it. */
function passOn(): (stream: Stream, data: Bytes) => Maybe<void> {
  const broken = new Set<Stream>();
  for (const stream of ["stdout", "stderr"] as const) process[stream].on("error", () => broken.add(stream));
  return (stream, data) => {
    if (broken.has(stream)) throw new SystemError("EPIPE");
    const written = new Condition();
    if (!process[stream].write(toBuffer(data), () => written.notify())) return written.next();
  };
}
