import { write } from "node:fs";
import { runInNewContext } from "node:vm";

// What Python's process does to itself, before it runs any script.

/** A pipe that the app holds open and never reads. */
const LIFELINE = 3;
const MORE_THAN_A_PIPE_HOLDS = 16 * 1024 * 1024;

/**
 * Ends this process when the app ends, even by SIGKILL, and even while a script spins. A write to the lifeline blocks
 * on a thread of its own until the app is gone, and then raises SIGPIPE. On Windows, Node's job object does the same.
 */
export function dieWithParent(): void {
  if (process.platform === "win32") return;
  // Node ignores SIGPIPE. Taking the last listener off restores the default, which is to die.
  const listener = (): void => {};
  process.on("SIGPIPE", listener).off("SIGPIPE", listener);
  write(LIFELINE, Buffer.alloc(MORE_THAN_A_PIPE_HOLDS), listener);
}

/**
 * Leaves only the language's own globals. The permission model does not cover signals, nor sockets before Node 25,
 * and without `process`, `fetch` and code from strings there is no way to ask for either.
 */
export function dropGlobals(): void {
  const needed = ["Buffer", "crypto", "performance"];
  const kept = new Set([...Object.getOwnPropertyNames(runInNewContext("this")), ...needed]);
  kept.delete("console");
  // Node makes these on first use, for which it may need the others.
  for (const name of needed) Reflect.get(globalThis, name);
  for (const name of Object.getOwnPropertyNames(globalThis))
    if (!kept.has(name)) Reflect.deleteProperty(globalThis, name);
}
