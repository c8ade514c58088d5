// How a script may end. Each is a pattern for `STATUS EXIT_CODE: STDERR`.
import assert from "node:assert/strict";

export const exits = (code, message = "") => new RegExp(`^exited ${code}: .*(${message})`, "s");
export const meets = (...limits) => new RegExp(`^limit 125: .*limits\\.(${limits.join("|")})\\)\\n$`, "s");

export const SUCCEEDS = exits(0);
export const TOO_DEEP = meets("maxDepth");
export const OUT_OF_MEMORY = meets("maxMemorySize");
export const TIMES_OUT = /^timeout 124: /;
export const IS_ABORTED = /^interrupted 130: /;

export function assertEnding({ status, exitCode, stderr }, ...allowed) {
  const ending = `${status} ${exitCode}: ${stderr}`;
  assert.ok(
    allowed.some((pattern) => pattern?.test(ending)),
    `ended as ${status} ${exitCode}: ${stderr.slice(-120)}, and not as ${allowed.filter(Boolean).join(" or ")}`,
  );
}
