import { type Bytes, decode } from "../base/bytes.ts";
import { Halt } from "../kernel/unwind.ts";
import type { Findings } from "./findings.ts";
import { ruleFor } from "./grants.ts";

/** Ends a run with what was refused and why, and then `advice`. */
export function refusal(findings: Findings, advice?: Bytes): Halt {
  const sentences = advice === undefined ? findings.reasons : [findings.reasons.join("; "), advice];
  return new Halt("denied", decode(`denied: ${sentences.join(". ")}.`));
}

/** The options that would let the script run unasked, as far as there are such. */
export function waysToAllow({ grants }: Findings): Bytes[] {
  const rules = new Set(grants.map(ruleFor).filter((rule) => rule !== undefined));
  const ways = [...rules].map((rule) => `add "${rule}" to policy.allow (--allow "${rule}")`);
  if (grants.some(({ kind }) => kind === "edits")) ways.push("set policy.allowEdits (--allow-edits)");
  return ways.length > 0
    ? ways
    : ["add a rule to policy.allow (--allow) or a directory to policy.trustedDirs (--trust)"];
}
