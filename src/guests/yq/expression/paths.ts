import { Node, YqError } from "../node.ts";

/** Whether text matches a pattern in which `*` and `?` are wildcards, as keys and compared strings may have. */
export function matchesWildcards(text: string, pattern: string): boolean {
  if (!/[*?]/.test(pattern)) return text === pattern;
  const source = pattern
    .replace(/[^\w\s*?]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  return new RegExp(`^${source}$`, "s").test(text);
}

export interface Lookup {
  readonly readOnly: boolean;
  /** A key of the wrong kind gives nothing, and is no error. */
  readonly optional?: boolean;
}

/** The children at `key`. Unless the lookup is read-only, one that is missing is made, as null. */
export function childrenAt(given: Node, key: Node, { readOnly, optional }: Lookup): Node[] {
  const node = given.resolved;
  if (node.isNull && !readOnly) node.assign(key.tag === "!!int" ? Node.seq([]) : Node.map([]));
  if (node.kind === "map") {
    const candidates = key.value === "<<" ? node.children : node.members;
    const found = candidates.filter((member) => matchesWildcards(member.key?.value ?? "", key.value));
    if (found.length > 0 || readOnly) return found;
    if (node.children.length === 0) node.style = "";
    return [node.append(Node.of(null), Node.scalar(key.tag, key.value))];
  }
  if (node.kind !== "seq") return [];
  if (!/^-?\d+$/.test(key.value)) {
    if (optional) return [];
    throw new YqError(`cannot index array with '${key.value}'`);
  }
  const { children } = node;
  const index = Number(key.value) + (key.value.startsWith("-") ? children.length : 0);
  if (index < 0) throw new YqError(`index [${key.value}] out of range, array size is ${children.length}`);
  if (readOnly) return [children[index] ?? Node.of(null)];
  if (children.length === 0) node.style = "";
  while (children.length <= index) node.append(Node.of(null));
  return [children[index]];
}

export function allChildren({ resolved }: Node): Node[] {
  return [...resolved.members];
}

export function pathOf(node: Node): Node[] {
  const label = node.isKey ? node : node.label;
  return node.parent && label ? [...pathOf(node.parent), Node.scalar(label.tag, label.value)] : [];
}
