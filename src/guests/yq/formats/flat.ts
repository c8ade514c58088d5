import { singleQuote } from "../../../base/quoting.ts";
import { Node } from "../node.ts";

// The formats that have a line for each scalar, named by its path.

const PROPERTY = /^[ \t]*((?:\\.|[^\s\\:=#!])(?:\\.|[^\s\\:=])*)[ \t]*[:=]?[ \t]*(.*)/gm;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", f: "\f" };

/** Every value is a string. A number in a name is an index. */
export function readProperties(text: string): Node {
  const unescaped = (part: string): string =>
    part.replace(/\\(u[\da-fA-F]{4}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
  const root = Node.map([]);
  const joined = text.replace(/\\(?:(\r?\n[ \t]*)|.)/g, (all, lineBreak?: string) => (lineBreak ? "" : all));
  for (const [, name, value] of joined.matchAll(PROPERTY))
    unescaped(name)
      .split(".")
      .reduce(member, root)
      .assign(Node.of(unescaped(value)));
  return root;
}

/** Finds or makes a child. */
function member(parent: Node, name: string): Node {
  const isIndex = /^\d+$/.test(name);
  if (parent.isNull) parent.assign(isIndex ? Node.seq([]) : Node.map([]));
  if (parent.kind === "map") return parent.get(name) ?? parent.append(Node.of(null), Node.of(name));
  // The real yq, too, drops a value whose path leads through another.
  if (parent.kind !== "seq" || !isIndex) return Node.of(null);
  while (parent.children.length <= Number(name)) parent.append(Node.of(null));
  return parent.children[Number(name)];
}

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
