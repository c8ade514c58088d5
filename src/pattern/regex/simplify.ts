import { CharSet } from "../char-set.ts";
import { type Encoding, UTF8 } from "../chars.ts";
import { choice, DEEPEST_NESTING, type Node, rewrite, STRAY_BYTES, sequence } from "./tree.ts";

/** Makes a pattern treat each line of the subject as it would the whole. */
export function confineToLines(tree: Node, separator: CharSet): Node {
  return rewrite(tree, (node) => {
    if (node.kind === "char" && node.set.ascii & separator.ascii)
      return { kind: "char", set: node.set.minus(separator) };
    const atEnds = node.kind === "edge" && (node.edge === "start" || node.edge === "end");
    return atEnds ? { ...node, set: node.set.union(separator) } : node;
  });
}

export function endLinesAtReturns(tree: Node): Node {
  return rewrite(tree, (node) =>
    node.kind === "edge" && node.edge === "end" ? { ...node, set: node.set.union(CharSet.range(0x0d)) } : node,
  );
}

/** Where each byte is a character, `.` and sets such as `\W` take those past ASCII. */
export function admitHighBytes(tree: Node): Node {
  return rewrite(tree, (node) =>
    node.kind === "char" && !("code" in node) ? { ...node, set: withHighBytes(node.set) } : node,
  );
}

/** What a bracket that begins with `^` matches. */
export function negate(set: CharSet, encoding: Encoding): CharSet {
  if (encoding === UTF8) return set.complement();
  return new CharSet(set.complement().ascii, STRAY_BYTES.minus(withHighBytes(set)).wide);
}

/** Only a complement holds the last code point. */
function withHighBytes(set: CharSet): CharSet {
  return set.has(0x10ffff) ? set.union(STRAY_BYTES) : set;
}

/** Turns each choice of words into a trie, which is quicker. */
export function shareWordPrefixes(tree: Node): Node {
  return rewrite(tree, (node) => {
    if (node.kind !== "choice") return node;
    const words = node.items.map((item) => (item.kind === "sequence" ? item.items : [item]));
    return words.every((word) => word.every((part) => part.kind === "char")) ? trie(words, 0, 0) : node;
  });
}

function trie(words: readonly (readonly Node[])[], from: number, depth: number): Node {
  if (words.length <= 1 || depth > DEEPEST_NESTING) return choice(words.map((word) => sequence(word.slice(from))));
  let fork = from;
  while (words.every((word) => fork < word.length && keyOf(word[fork]) === keyOf(words[0][fork]))) fork++;
  const groups = new Map<unknown, (readonly Node[])[]>();
  for (const word of words.filter(({ length }) => fork < length)) {
    const key = keyOf(word[fork]);
    if (!groups.get(key)?.push(word)) groups.set(key, [word]);
  }
  const shared = words[0].slice(from, fork);
  if (groups.size === 0) return sequence(shared);
  const body = choice([...groups.values()].map((group) => trie(group, fork, depth + 1)));
  const optional = words.some(({ length }) => length === fork);
  // Where two ways give a match of the same length, the groups show which word was written first.
  const lazy = words[0].length === fork;
  return sequence([...shared, optional ? { kind: "repeat", body, min: 0, max: 1, lazy } : body]);
}

function keyOf(node: Node): unknown {
  return node.kind === "char" ? (node.code ?? `${node.set.ascii.toString(32)} ${node.set.wide}`) : node;
}
