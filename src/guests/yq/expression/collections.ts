import { writeJson } from "../formats/json.ts";
import { Node, YqError } from "../node.ts";
import type { Call, Functions } from "./context.ts";
import { compare, isDeepEqual } from "./operators.ts";
import { parseExpression } from "./parse.ts";
import { allChildren, childrenAt } from "./paths.ts";

const isTruthy = (node: Node): boolean => node.isTruthy;

export const COLLECTION_FUNCTIONS: Functions = {
  select: ({ node, all }) => (all(0).some(isTruthy) ? node : []),
  not: ({ node }) => Node.of(!node.isTruthy),
  length({ node: { resolved: node } }) {
    return Node.of(
      node.kind !== "scalar" ? node.children.length : node.isNull ? 0 : new TextEncoder().encode(node.value).length,
    );
  },
  keys: ({ node }) => Node.seq(collection(node, "keys").children.map((child, at) => child.key ?? Node.of(at))),
  has({ node: { resolved: node }, one }) {
    const key = one(0);
    return Node.of(
      node.kind === "seq"
        ? key.tag === "!!int" && key.number < node.children.length
        : node.get(key.value) !== undefined,
    );
  },
  contains: ({ node, one }) => Node.of(contains(node.resolved, one(0))),
  map: ({ node, run, argument }) =>
    styled(
      node,
      allChildren(node).flatMap((item) => run(argument(0), item)),
    ),
  filter: ({ node, all }) =>
    styled(
      node,
      allChildren(node).filter((item) => all(0, item).some(isTruthy)),
    ),
  map_values({ node, run, argument }) {
    for (const item of allChildren(node)) item.assign(run(argument(0), item)[0] ?? item);
    return node;
  },
  first: ({ node, count, all }) => allChildren(node).find((item) => count === 0 || all(0, item).some(isTruthy)) ?? [],
  any: ({ node }) => Node.of(items(node, "any").some(isTruthy)),
  all: ({ node }) => Node.of(items(node, "all").every(isTruthy)),
  any_c: ({ node, one }) => Node.of(items(node, "any_c").some((item) => one(0, item).isTruthy)),
  all_c: ({ node, one }) => Node.of(items(node, "all_c").every((item) => one(0, item).isTruthy)),
  min: ({ node }) => allChildren(node).sort(compare).slice(0, 1),
  max: ({ node }) => allChildren(node).sort(compare).slice(-1),
  reverse: ({ node }) => node.resolved.withChildren(items(node, "reverse").toReversed()),
  sort: ({ node }) => sorted(node, (item) => [item]),
  sort_by: ({ node, all }) => sorted(node, (item) => all(0, item)),
  unique: ({ node }) => node.resolved.withChildren(grouped(node, (item) => item).map(([first]) => first)),
  unique_by: ({ node, one }) =>
    node.resolved.withChildren(grouped(node, (item) => one(0, item)).map(([first]) => first)),
  group_by: ({ node, one }) => Node.seq(grouped(node, (item) => one(0, item)).map(Node.seq)),
  flatten: ({ node, count, one }) =>
    node.resolved.withChildren(flattened(items(node, "flatten"), count > 0 ? Number(one(0).value) : Infinity)),
  to_entries: ({ node }) => (node.isNull ? [] : Node.seq(entriesOf(node))),
  from_entries: ({ node }) => fromEntries(items(node, "from_entries")),
  with_entries({ node, run, argument }) {
    const entries = node.isNull ? [] : entriesOf(node).flatMap((entry) => run(argument(0), entry));
    return Object.assign(fromEntries(entries), { preamble: node.preamble });
  },
  pick({ node, one }) {
    const keys = one(0).children;
    return collection(node, "pick").withChildren(
      keys.flatMap((key) => childrenAt(node, key, { readOnly: true })).filter(({ parent }) => parent),
    );
  },
  omit({ node, one }) {
    const names = one(0).children.map(({ value }) => value);
    const source = collection(node, "omit");
    return source.withChildren(source.children.filter(({ key }, at) => !names.includes(key?.value ?? String(at))));
  },

  // These change the document, and give it.
  del({ node, all }) {
    const targets = all(0);
    for (const target of targets) target.remove();
    return targets.includes(node) && !node.parent ? [] : node;
  },
  with: editing((target, { run, argument }) => run(argument(1), target)),
  explode: editing((target) => target.explode()),
  sort_keys: editing(({ kind, children }) => kind === "map" && children.sort((a, b) => compareKeys(a.key, b.key))),
  setpath({ node, one }) {
    for (const target of follow(node, one(0), false)) target.assign(one(1));
    return node;
  },
  delpaths({ node, one }) {
    for (const target of one(0).children.flatMap((path) => follow(node, path, true))) target.remove();
    return node;
  },
  eval: ({ node, one, run }) => run(parseExpression(one(0).value), node),
  error({ one }) {
    throw new YqError(one(0).value);
  },
};

/** A function whose first argument chooses the nodes to change. */
function editing(edit: (target: Node, call: Call) => unknown): Functions[string] {
  return (call) => {
    for (const target of call.run(call.argument(0), call.node)) edit(target, call);
    return call.node;
  };
}

function collection({ resolved: node }: Node, name: string): Node {
  if (node.kind === "scalar") throw new YqError(`${name} only works for maps and arrays, not for ${node.tag}`);
  return node;
}

function items({ resolved: node }: Node, name: string): Node[] {
  if (node.kind !== "seq") throw new YqError(`${name} only works for arrays, not for ${node.tag}`);
  return node.children;
}

function styled(source: Node, children: readonly Node[]): Node {
  return Object.assign(Node.seq(children.map((child) => child.copy())), {
    style: source.style === "flow" ? "flow" : "",
  });
}

function sorted(node: Node, keysOf: (item: Node) => Node[]): Node {
  const source = collection(node, "sort");
  const keyed = source.children.map((item) => ({ item, keys: keysOf(item) }));
  keyed.sort(
    ({ keys: a }, { keys: b }) =>
      a.reduce((order, key, at) => order || (b[at] ? compare(key, b[at]) : 1), 0) || a.length - b.length,
  );
  return source.withChildren(keyed.map(({ item }) => item));
}

function compareKeys(a: Node | undefined, b: Node | undefined): number {
  return compare(Node.of(a?.value ?? ""), Node.of(b?.value ?? ""));
}

/** In the order in which each key first appears. */
function grouped(node: Node, keyOf: (item: Node) => Node): Node[][] {
  const groups = new Map<string, Node[]>();
  for (const item of items(node, "grouping")) {
    const key = keyOf(item).resolved;
    const text = key.kind === "scalar" ? key.value : writeJson(key.copy().explode(), 0);
    if (!groups.get(text)?.push(item)) groups.set(text, [item]);
  }
  return [...groups.values()];
}

function flattened(nodes: readonly Node[], depth: number): Node[] {
  return nodes.flatMap((node) => (depth > 0 && node.kind === "seq" ? flattened(node.children, depth - 1) : node));
}

function entriesOf(node: Node): Node[] {
  return collection(node, "to_entries").children.map((child, at) =>
    Node.map([
      ["key", child.key ?? Node.of(at)],
      ["value", child],
    ]),
  );
}

function fromEntries(entries: readonly Node[]): Node {
  return Node.map(
    entries.map((entry) => {
      const [key, value] = [entry.get("key"), entry.get("value")];
      if (!key || !value) throw new YqError("each entry needs a key and a value");
      return [key, value];
    }),
  );
}

function follow(node: Node, path: Node, readOnly: boolean): Node[] {
  return path.children.reduce((nodes, key) => nodes.flatMap((parent) => childrenAt(parent, key, { readOnly })), [node]);
}

function contains(whole: Node, part: Node): boolean {
  if (whole.kind === "seq") {
    const wanted = part.kind === "seq" ? part.children : [part];
    return wanted.every((item) => whole.children.some((own) => contains(own.resolved, item.resolved)));
  }
  if (whole.kind !== part.kind) return false;
  if (whole.kind === "scalar")
    return whole.tag === "!!str" ? whole.value.includes(part.value) : isDeepEqual(whole, part);
  return part.children.every((item) => {
    const own = whole.get(item.key?.value ?? "");
    return own !== undefined && contains(own.resolved, item.resolved);
  });
}
