import { singleQuote } from "../../../base/quoting.ts";
import type { Node } from "../node.ts";

// The formats that have a line for each scalar, named by its path.

export function writeProperties(node: Node): string {
  const escapes = (text: string): string =>
    text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  const line = ({ path, leaf }: Leaf): string => {
    const comments = [leaf.key?.headComment, leaf.headComment, leaf.lineComment]
      .filter(Boolean)
      .map((text) => `${text}\n`);
    return `${comments.length > 0 ? "\n" : ""}${comments.join("")}${escapes(path.join(".")).replace(/[ :=]/g, "\\$&")} = ${escapes(leaf.value)}\n`;
  };
  return [...leaves(node, [])].map(line).join("").replace(/^\n/, "");
}

export function writeShell(node: Node): string {
  const line = ({ path, leaf: { value } }: Leaf): string => {
    const name = path
      .join("_")
      .normalize("NFKD")
      .replace(/[^ -~]/g, "")
      .replace(/\W/g, "_")
      .replace(/^\d/, "_$&");
    return `${name || "value"}=${/\W/.test(value) ? singleQuote(value) : value}\n`;
  };
  return [...leaves(node, [])].map(line).join("");
}

interface Leaf {
  readonly path: readonly string[];
  readonly leaf: Node;
}

function* leaves(node: Node, path: readonly string[]): Generator<Leaf> {
  if (node.kind === "scalar") yield { path, leaf: node };
  for (const [index, child] of node.children.entries())
    yield* leaves(child, [...path, child.key?.value ?? String(index)]);
}
