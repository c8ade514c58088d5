import { openSync, writeFileSync } from "node:fs";
import type { EventListener } from "../session/events/events.ts";

/** Appends each event as a line of JSON. The write is synchronous, so a command is on record before it runs. */
export function eventLog(path: string): EventListener {
  let file: number;
  try {
    file = openSync(path, "a", 0o600);
  } catch (error) {
    throw new Error(`cannot open the log: ${(error as Error).message}`, { cause: error });
  }
  return (event) => writeFileSync(file, `${JSON.stringify(event)}\n`);
}
