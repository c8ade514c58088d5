import type { Bytes } from "../base/bytes.ts";
import type { Input } from "./effects.ts";
import { isKnown, known, type Operand, programOf, quote, spell, textsOf } from "./operand.ts";
import { deletes } from "./rules/destructive.ts";
import type { Hazard } from "./rules/hazards.ts";
import { canonicalWords, INTERPRETERS, namingWords } from "./subcommands.ts";

/** What an answer of "always" adds. */
export type Grant =
  /** The words that name a task, with other arguments than those of the `approved` command too. */
  | {
      readonly kind: "task";
      readonly words: readonly Bytes[];
      readonly approved: readonly Bytes[];
      readonly hazards: readonly Hazard[];
    }
  | { readonly kind: "exact"; readonly command: Bytes }
  /** Making files and appending to them anywhere inside, and any edit of these files. */
  | { readonly kind: "edits"; readonly files: readonly Bytes[] };

const MOST_NAMED_FILES = 5;

/** The narrowest useful thing to remember: `npm test`, never `npm`, and the whole command where no word names a task. */
export function narrowGrant(argv: readonly Operand[], input: Input, hazards: readonly Hazard[]): Grant | undefined {
  const approved = canonicalWords(argv);
  const words = namingWords(approved);
  const isOneOff = deletes(approved) || hazards.some(({ kind }) => kind !== "remote");
  const isTask = words && !isOneOff && !words.some((word) => word.includes("$"));
  return isTask ? { kind: "task", words, approved, hazards } : exactGrant(argv, input);
}

export function exactGrant(argv: readonly Operand[], input: Input): Grant | undefined {
  const command = exactForm(argv, input);
  return command === undefined ? undefined : { kind: "exact", command };
}

/** The command with all the code that it is given, if that is known. An interpreter may take it from its input. */
export function exactForm(argv: readonly Operand[], { text }: Input): Bytes | undefined {
  if (!argv.every(isKnown) || (text && !isKnown(text))) return undefined;
  if (text) return `${spell(argv)} <<< ${text.text}`;
  const interpreter = argv.findLastIndex((word) => word.text !== "." && INTERPRETERS.test(programOf(word.text)));
  const args = textsOf(argv.slice(Math.max(interpreter, 0) + 1));
  const readsCode = args.every((word) => word.startsWith("-")) || args.some((word) => /^(?:-s?|\/dev\/.*)$/.test(word));
  return readsCode && (interpreter >= 0 || argv[0].text === ".") ? undefined : spell(argv);
}

/** An `allow` rule to suggest in a refusal. */
export function ruleFor(grant: Grant): Bytes | undefined {
  return grant.kind === "task" ? spell(grant.words.map(known)) : undefined;
}

/** One sentence on what "always" would allow, if anything. */
export function describeGrants(grants: readonly Grant[]): Bytes | undefined {
  const parts = new Set<Bytes>();
  const files = new Set(grants.flatMap((grant) => (grant.kind === "edits" ? grant.files : [])));
  for (const grant of grants) {
    if (grant.kind === "exact") parts.add(`exactly ${quote(grant.command)}`);
    else if (grant.kind === "edits") parts.add("making files and appending to them in the workspace");
    else
      parts.add(`${quote(spell(grant.words.map(known)))} with other arguments, unless they force, delete or overwrite`);
  }
  if (files.size > 0) {
    parts.add(`any edit of ${files.size > MOST_NAMED_FILES ? `these ${files.size} files` : [...files].join(", ")}`);
  }
  return parts.size > 0 ? `For the rest of this session, allows ${[...parts].join("; and ")}.` : undefined;
}
