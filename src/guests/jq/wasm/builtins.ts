import type { Bytes } from "../../../base/bytes.ts";
import type { Heap } from "./heap.ts";

// At each start jq parses the source of its builtins, which takes most of a small call's time. So the definitions
// that a run cannot reach are blanked in that run's memory.

/** Where the source lies, in the one version that package.json pins. */
const ADDRESS = 30672;
const NAME = /[A-Za-z_]\w*/g;
/** The builtins that operators stand for. */
const OPERATORS = [
  [/\.\./, "recurse"],
  [/(?<![=!<>])=(?!=)/, "_assign _modify"],
] as const;

interface Definition {
  readonly name: Bytes;
  readonly text: Bytes;
  readonly mentions: readonly Bytes[];
}

let source: Bytes | undefined;
let definitions: readonly Definition[] | undefined;

/** Keeps only the definitions that the words of the command line name, and those that they use in turn. */
export function trimBuiltins(heap: Heap, argv: readonly Bytes[]): void {
  source ??= heap.string(ADDRESS);
  definitions ??= source.split(/^(?=def )/m).map((text) => {
    const [, name, ...mentions] = namesIn(text);
    return { name, text, mentions };
  });
  const wanted = new Set(argv.flatMap(namesIn));
  if (wanted.has("builtins") || argv.includes("--run-tests")) return;
  let kept = "";
  // A definition can use only those before it.
  for (const { name, text, mentions } of definitions.toReversed()) {
    if (!wanted.has(name)) continue;
    kept = text + kept;
    for (const mention of mentions) wanted.add(mention);
  }
  heap.setString(ADDRESS, kept.padEnd(source.length));
}

/** Any file that jq opens may hold more of the program. */
export function restoreBuiltins(heap: Heap): void {
  if (source) heap.setString(ADDRESS, source);
}

function namesIn(text: Bytes): Bytes[] {
  const implied = OPERATORS.map(([operator, names]) => (operator.test(text) ? names : ""));
  return [text, ...implied].join(" ").match(NAME) ?? [];
}
