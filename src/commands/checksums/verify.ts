import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { eachInput, lineBatches, openOperand } from "../shared/inputs.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { DIGESTS, type Digest, digestOf } from "./digests.ts";

export interface Verification {
  /** Those that a line may be of, told apart by their lengths. Undefined where each line must name its own. */
  readonly digests: readonly Digest[] | undefined;
  readonly report: "status" | "quiet" | "warn" | undefined;
  readonly ignoreMissing: boolean;
  readonly strict: boolean;
}

interface Claim {
  readonly digest: Digest;
  readonly hex: string;
  readonly name: Bytes;
}

/** Whether a blank or `*` stands before each name. The first line decides, since a name may begin with either. */
interface Layout {
  hasMark?: boolean;
}

type Outcome = "malformed" | "missing" | "unreadable" | "mismatched" | "matched";

const WARNINGS = [
  ["malformed", "line is improperly formatted", "lines are improperly formatted"],
  ["unreadable", "listed file could not be read", "listed files could not be read"],
  ["mismatched", "computed checksum did NOT match", "computed checksums did NOT match"],
] as const;

/** A name with its backslashes and line ends escaped, and the backslash that then starts its line. */
export function escapeName(name: Bytes): { mark: Bytes; name: Bytes } {
  const escaped = name.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
  return { mark: escaped === name ? "" : "\\", name: escaped };
}

/** Checks the files that each list names. */
export async function verify(process: Process, lists: readonly Bytes[], how: Verification): Promise<number> {
  let passed = true;
  const layout: Layout = {};
  const status = await eachInput(process, lists, async (input, name) => {
    if (!(await verifyList(process, input, quoteIfNeeded(name === "-" ? "standard input" : name), how, layout)))
      passed = false;
  });
  return passed ? status : 1;
}

async function verifyList(
  process: Process,
  list: Input,
  title: Bytes,
  how: Verification,
  layout: Layout,
): Promise<boolean> {
  const tally = { malformed: 0, missing: 0, unreadable: 0, mismatched: 0, matched: 0 };
  let lineNumber = 0;
  for await (const lines of lineBatches(list)) {
    for (const line of lines) {
      lineNumber++;
      if (/^(#|\r?$)/.test(line)) continue;
      const claim = parseClaim(line.replace(/\r$/, ""), how.digests, layout);
      tally[claim ? await verifyClaim(process, claim, how) : "malformed"]++;
      if (claim || how.report !== "warn") continue;
      await process.warn(
        `${title}: ${lineNumber}: improperly formatted ${how.digests?.[0].tag ?? "CRC"} checksum line`,
      );
    }
  }
  if (tally.missing + tally.unreadable + tally.mismatched + tally.matched === 0) {
    await process.warn(`${title}: no properly formatted checksum lines found`);
    return false;
  }
  if (how.report !== "status") {
    for (const [outcome, one, many] of WARNINGS) {
      if (tally[outcome] > 0) await process.warn(`WARNING: ${tally[outcome]} ${tally[outcome] === 1 ? one : many}`);
    }
    if (how.ignoreMissing && tally.matched === 0) await process.warn(`${title}: no file was verified`);
  }
  return tally.matched > 0 && tally.unreadable + tally.mismatched + (how.strict ? tally.malformed : 0) === 0;
}

function parseClaim(line: Bytes, expected: readonly Digest[] | undefined, layout: Layout): Claim | undefined {
  const { escaped, tag, hex, rest } =
    (
      /^[ \t]*(?<escaped>\\?)(?<tag>\w+) ?\((?<rest>.*)\)[ \t]*=[ \t]*(?<hex>[\da-fA-F]+)$/s.exec(line) ??
      /^[ \t]*(?<escaped>\\?)(?<hex>[\da-fA-F]+)[ \t](?<rest>.+)$/s.exec(line)
    )?.groups ?? {};
  const candidates =
    tag === undefined ? expected : (expected ?? Object.values(DIGESTS)).filter((known) => known.tag === tag);
  const digest = candidates?.find(({ hexLength }) => hexLength === hex?.length);
  if (!digest) return undefined;
  let name = rest;
  if (tag === undefined) {
    const hasMark = /^[ *]./s.test(rest);
    layout.hasMark ??= hasMark;
    if (layout.hasMark && !hasMark) return undefined;
    if (layout.hasMark) name = rest.slice(1);
  }
  const plain = (_: string, letter: string): string => (letter === "n" ? "\n" : letter === "r" ? "\r" : letter);
  return { digest, hex: hex.toLowerCase(), name: escaped ? name.replace(/\\(.)/gs, plain) : name };
}

async function verifyClaim(process: Process, { digest, hex, name }: Claim, how: Verification): Promise<Outcome> {
  let outcome: Outcome;
  let input: Input | undefined;
  try {
    input = await openOperand(process, name);
    outcome = (await digestOf(input, digest)) === hex ? "matched" : "mismatched";
  } catch (caught) {
    const error = systemError(caught);
    if (error.code === "ENOENT" && how.ignoreMissing) return "missing";
    await process.warn(`${quoteIfNeeded(name)}: ${error.message}`);
    outcome = "unreadable";
  } finally {
    input?.close();
  }
  if (how.report === "status" || (how.report === "quiet" && outcome === "matched")) return outcome;
  const verdict = { matched: "OK", mismatched: "FAILED", unreadable: "FAILED open or read" }[outcome];
  await process.stdout.write(`${name.includes("\n") ? `\\${escapeName(name).name}` : name}: ${verdict}\n`);
  return outcome;
}
