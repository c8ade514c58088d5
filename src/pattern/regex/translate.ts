import type { CharSet } from "../char-set.ts";
import { bytesOf, widthOf } from "../chars.ts";
import { type Alphabet, BETWEEN_CHARACTERS, hex } from "./byte-forms.ts";
import { childrenOf, contains, type Edge, flatten, lengthRange, type Node, type Repeat, WORD } from "./tree.ts";

/** V8 looks at no more characters than this to skip ahead. */
const LONGEST_LEAD = 8;

/** A pattern as the source of a RegExp that runs on bytes. */
export function translate(tree: Node, alphabet: Alphabet, isUtf8: boolean): string {
  const source = new Translator(alphabet, isUtf8).source(tree);
  const holdsAnywhere = (node: Node): boolean =>
    (node.kind === "edge" && node.edge === "inside") || (node.kind === "look" && node.negated);
  const maySplit = isUtf8 && lengthRange(tree)[0] === 0 && contains(tree, holdsAnywhere);
  return maySplit ? BETWEEN_CHARACTERS + source : source;
}

/**
 * If a pattern that begins like `.*` or `\w+` fails at one character of a run, it fails at the rest of the run too.
 * This gives the test that skips those. It is right only for a search that does not itself begin within a run.
 */
export function skipOfRuns(tree: Node, alphabet: Alphabet): string {
  const [head, next] = flatten(tree);
  if (head?.kind !== "repeat" || head.max < Infinity || head.body.kind !== "char") return "";
  if (!next && head.min <= 1) return "";
  // Runs of digits or spaces are short, and V8 finds their start more quickly without the test.
  return head.body.set.has(0x65) ? `(?<!${alphabet(head.body.set).single})` : "";
}

class Translator {
  readonly #alphabet: Alphabet;
  readonly #isUtf8: boolean;

  constructor(alphabet: Alphabet, isUtf8: boolean) {
    this.#isUtf8 = isUtf8;
    this.#alphabet = alphabet;
  }

  source(node: Node): string {
    switch (node.kind) {
      case "char":
        return this.#literal(node.code) ?? this.#member(node.set);
      case "edge":
        return this.#edge(node.edge, node.set);
      case "choice":
        return node.items.length > 0 ? `(?:${node.items.map((item) => this.source(item)).join("|")})` : "[]";
      case "repeat":
        return this.#repeat(node);
      case "group":
        return `(${this.source(node.body)})`;
      case "backreference":
        return `(?:\\${node.index})`;
      case "look":
        return `(?${node.behind ? "<" : ""}${node.negated ? "!" : "="}${this.source(node.body)})`;
      default:
        return this.#sequence(itemsOf(node));
    }
  }

  /** V8 skips quickly to the first characters, but not past a lookbehind. So one that comes first is checked after them. */
  #sequence(items: readonly Node[]): string {
    const parts = items.map((item) => this.source(item));
    if (!parts[0]?.includes("(?<") || !isSimpleAssertion(items[0])) return parts.join("");
    let end = 1;
    while (end <= LONGEST_LEAD && items[end]?.kind === "char") end++;
    const lead = parts.slice(1, end).join("");
    return lead === "" ? parts.join("") : `${lead}(?<=${parts[0]}${lead})${parts.slice(end).join("")}`;
  }

  /** Undefined for a byte that is no character, and wherever the alphabet must decide. */
  #literal(code: number | undefined): string | undefined {
    if (code === undefined || (code >= 0x80 && (!this.#isUtf8 || widthOf(code) === 1))) return undefined;
    return Array.from(bytesOf(code), (byte) => hex(byte.charCodeAt(0))).join("");
  }

  #member(set: CharSet): string {
    const { single, multiple } = this.#alphabet(set);
    return multiple === "" ? single : `(?:${single === "[]" ? "" : `${single}|`}${multiple})`;
  }

  #repeat({ body, min, max, lazy }: Repeat): string {
    const form = body.kind === "char" && max === Infinity && !lazy ? this.#alphabet(body.set) : undefined;
    if (!form?.multiple) return `(?:${this.source(body)}){${min},${max === Infinity ? "" : max}}${lazy ? "?" : ""}`;
    // V8 runs a loop over one class without noting each turn for backtracking.
    const first = min > 0 ? `(?:${this.source(body)}){${min}}` : "";
    return `${first}${form.single}*(?:(?:${form.multiple})${form.single}*)*`;
  }

  #edge(edge: Edge, set: CharSet): string {
    const members = this.#member(set);
    if (edge === "start") return set.ascii === 0n ? "^" : `(?<=^|${members})`;
    if (edge === "end") return set.ascii === 0n ? "$" : `(?=${members}|$)`;
    const start = `(?<!${members})(?=${members})`;
    const end = `(?<=${members})(?!${members})`;
    if (edge === "wordStart" || edge === "wordEnd") return edge === "wordStart" ? start : end;
    if (set.ascii === WORD.ascii && members.startsWith("[")) return edge === "boundary" ? "\\b" : "\\B";
    return `(?${edge === "boundary" ? ":" : "!"}${start}|${end})`;
  }
}

function isSimpleAssertion(node: Node): boolean {
  return node.kind === "edge" || (node.kind === "look" && node.body.kind === "char");
}

function itemsOf(node: Node): readonly Node[] {
  return childrenOf(node).flatMap((item) => (item.kind === "sequence" ? itemsOf(item) : item));
}
