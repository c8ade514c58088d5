import { fstatSync } from "node:fs";
import { resolve } from "node:path";
import { type Bytes, encode, toBuffer } from "../base/bytes.ts";
import { Condition, type Maybe } from "../base/maybe.ts";
import { SystemError } from "../kernel/errno.ts";
import { nodeHost } from "../node/host.ts";
import { APPROVED } from "../session/calls/questions.ts";
import { openSession } from "../session/open.ts";
import type { Stream } from "../session/output/output-block.ts";
import type { Session } from "../session/session.ts";
import { parseFlags } from "./flags.ts";
import { readScript, SCRIPT_FLAGS } from "./script-flags.ts";
import { optionsFromFlags } from "./session-flags.ts";
import { stopSignal } from "./signals.ts";

type Broken = Map<Stream, NodeJS.ErrnoException>;

export async function runCommand(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, SCRIPT_FLAGS, 1);
  const script = await readScript(positionals[0], flags.file);
  const signal = stopSignal();
  const options = await optionsFromFlags(flags);
  const session = await openSession(nodeHost, options);
  const stdin = hasInput() ? process.stdin : undefined;
  const broken: Broken = new Map();
  try {
    const onBytes = flags.json ? undefined : passOn(broken);
    const file = scriptName(session, flags.file, options.workspace !== undefined);
    const result = await session.exec(script, { file, signal, stdin, onBytes, approve: APPROVED });
    if (flags.json) console.log(JSON.stringify(result));
    // A write fails after the script has gone on, so only we can tell. A reader that has gone is no failure.
    const failure = broken.get("stdout");
    if (!failure || failure.code === "EPIPE") return result.exitCode;
    console.error(`nacre: write error: ${failure.message}`);
    return result.exitCode || 1;
  } finally {
    stdin?.destroy();
    await session.close();
  }
}

/** `$0` is the path as it was typed, unless a workspace starts elsewhere, where that would name another file or none. */
function scriptName(session: Session, file: string | undefined, onHost: boolean): Bytes | undefined {
  if (file === undefined || file === "-") return undefined;
  const { cwd } = session;
  if (!onHost || cwd === session.absolute(process.cwd(), cwd)) return encode(file);
  return session.absolute(resolve(file), cwd);
}

/** `/dev/null` stays itself, since programs such as rg treat it unlike an empty pipe. */
function hasInput(): boolean {
  return process.stdin.isTTY || !fstatSync(0).isCharacterDevice();
}

/** Writes the script's bytes as they are. A reader that is slow holds the script up, and one that has gone ends it. */
function passOn(broken: Broken): (stream: Stream, data: Bytes) => Maybe<void> {
  for (const stream of ["stdout", "stderr"] as const) process[stream].on("error", (error) => broken.set(stream, error));
  return (stream, data) => {
    if (broken.has(stream)) throw new SystemError("EPIPE");
    const written = new Condition();
    if (!process[stream].write(toBuffer(data), () => written.notify())) return written.next();
  };
}
