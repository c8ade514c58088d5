import { writeDocument } from "../formats/index.ts";
import { Node, YqError } from "../node.ts";
import { ATTRIBUTE_FUNCTIONS, setAttribute } from "./attributes.ts";
import { COLLECTION_FUNCTIONS } from "./collections.ts";
import type { Call, Context, Functions } from "./context.ts";
import { DATE_FUNCTIONS } from "./dates.ts";
import { OPERATORS } from "./operators.ts";
import type { Binary, Expression } from "./parse.ts";
import { allChildren, childrenAt } from "./paths.ts";
import { TEXT_FUNCTIONS } from "./text.ts";

/** yq takes `sort_by` and `sortBy` alike, so names are looked up without case or underscores. */
const normal = (name: string): string => name.replaceAll("_", "").toLowerCase();

const FUNCTIONS = new Map(
  Object.entries<Functions[string]>({
    ...COLLECTION_FUNCTIONS,
    ...TEXT_FUNCTIONS,
    ...DATE_FUNCTIONS,
    ...ATTRIBUTE_FUNCTIONS,
  }).map(([name, run]) => [normal(name), run]),
);

export function evaluate(expression: Expression, context: Context): Node[] {
  const { nodes } = context;
  switch (expression.type) {
    case "self":
      return [...nodes];
    case "descend":
      return nodes.flatMap((node) => [...node.descendants(expression.withKeys)]);
    case "literal":
      return (nodes.length > 0 ? nodes : [undefined]).map(() => Node.scalar(expression.tag, expression.value));
    case "variable":
      return [...(context.variables.get(expression.name) ?? [])];
    case "template":
      return orNothing([...nodes]).map((node) =>
        Node.of(expression.parts.map((part) => asText(read(part, context, node)[0])).join("")),
      );
    case "index":
      return index(expression, context);
    case "slice":
      return evaluate(expression.of, context).map(({ resolved: node }) => {
        const [from, to] = [expression.from, expression.to].map(
          (bound) => bound && Number(read(bound, context, node)[0]?.value),
        );
        if (node.kind === "scalar") return Node.of([...node.value].slice(from, to).join(""));
        return Node.seq(node.children.slice(from, to));
      });
    case "array":
      if (!expression.body) return (nodes.length > 0 ? nodes : [undefined]).map(() => Node.seq([]));
      return groups(context).map((group) => Node.seq(evaluate(expression.body ?? expression, group).map(detached)));
    case "object":
      return expression.body
        ? groups(context).flatMap((group) => objects(expression.body ?? expression, group))
        : [Node.map([])];
    case "call":
      return call(expression.name, expression.args, context);
    case "attribute":
      for (const target of evaluate(expression.of, context)) {
        const [value] = read(expression.value, context, expression.relative ? target : undefined);
        setAttribute(target, normal(expression.name), value?.value ?? "");
      }
      return [...nodes];
    case "binary":
      return binary(expression, context);
  }
}

/** Evaluates without making what is missing, on `node` or else on the context's own. */
function read(expression: Expression, context: Context, node?: Node): Node[] {
  return evaluate(expression, { ...context, readOnly: true, ...(node && { nodes: [node] }) });
}

/** An operator sees each input alone, except for the whole documents of eval-all. */
function groups(context: Context): Context[] {
  const areDocuments = context.nodes.every(({ parent, origin }) => origin && !parent);
  if (context.nodes.length <= 1 || (context.together && areDocuments)) return [context];
  return context.nodes.map((node) => ({ ...context, nodes: [node] }));
}

/** A document or a variable must not become part of a new collection itself. */
function detached(node: Node): Node {
  return node.parent ? node : node.copy();
}

function index({ of, key, optional }: Extract<Expression, { type: "index" }>, context: Context): Node[] {
  if (!key) return evaluate(of, context).flatMap(allChildren);
  const lookup = { readOnly: context.readOnly, optional };
  const at = (node: Node, keys: readonly Node[]): Node[] =>
    keys.flatMap((each) => childrenAt(node, each.resolved, lookup));
  if (key.type === "literal") {
    const keys = [Node.scalar(key.tag, key.value)];
    return evaluate(of, context).flatMap((node) => at(node, keys));
  }
  return groups(context).flatMap((group) => evaluate(of, group).flatMap((node) => at(node, read(key, group))));
}

/** A key or a value with several results gives a map for each. */
function objects(body: Expression, context: Context): Node[] {
  if (body.type !== "binary" || (body.operator !== "," && body.operator !== ":")) {
    throw new YqError('a map is written as {"key": value}');
  }
  if (body.operator === ",") {
    const rest = objects(body.right, context);
    const join = (first: Node, second: Node): Node => OPERATORS["+"](first, second, "") ?? first;
    return objects(body.left, context).flatMap((first) => rest.map((second) => join(first, second)));
  }
  const values = evaluate(body.right, context);
  return evaluate(body.left, context).flatMap((key) =>
    (values.length > 0 ? values : [Node.of(null)]).map((value) => Node.map([[key, detached(value)]])),
  );
}

function binary(expression: Binary, context: Context): Node[] {
  const { operator, left, right, flags } = expression;
  switch (operator) {
    case ",": {
      const [first, second] = [evaluate(left, context), evaluate(right, context)];
      // Two edits of one document give it once.
      const isSame =
        first.length === second.length && first.every((node, at) => node === second[at] && node === context.nodes[at]);
      return isSame && left.type !== "self" ? first : [...first, ...second];
    }
    case "|":
      if (left.type === "binary" && (left.operator === "as" || left.operator === "ref"))
        return bind(left, right, context);
      return evaluate(right, { ...context, nodes: evaluate(left, context) });
    case "ireduce":
      return reduce(expression, context);
    case "and":
    case "or":
      return cross(left, context, true, (first, group) => {
        const decides = (first?.isTruthy ?? false) === (operator === "or");
        return (decides ? [first] : orNothing(evaluate(right, group))).map((side) => Node.of(side?.isTruthy ?? false));
      });
    case "//":
      return cross(left, context, context.readOnly, (first, group) =>
        first?.isTruthy ? [first] : evaluate(right, group),
      );
    case "=":
      evaluate(left, context);
      cross(left, context, true, (target, group) =>
        evaluate(right, group).flatMap((value) => target?.assign(value) ?? []),
      );
      return [...context.nodes];
    case "|=":
      // Children come first, so that replacing a parent does not cut them off.
      for (const target of evaluate(left, context).reverse()) {
        const [value] = evaluate(right, { ...context, nodes: [target] });
        if (value) target.assign(value);
      }
      return [...context.nodes];
    case "+=":
    case "-=":
    case "*=":
      cross(left, context, context.readOnly, (target, group) =>
        read(right, group).flatMap(
          (value) => target?.assign(OPERATORS[operator[0]](target, value, flags) ?? target) ?? [],
        ),
      );
      return [...context.nodes];
  }
  if (operator === "+" && context.nodes.length === 0) return [];
  if (!Object.hasOwn(OPERATORS, operator)) throw new YqError(`"${operator}" cannot stand here`);
  return cross(left, context, true, (first, group) =>
    orNothing(evaluate(right, group)).flatMap((second) => OPERATORS[operator](first, second, flags) ?? []),
  );
}

/** Visits each result of `left`, or undefined if it has none. */
function cross(
  left: Expression,
  context: Context,
  readOnly: boolean,
  visit: (node: Node | undefined, group: Context) => Node[],
): Node[] {
  return groups({ ...context, readOnly }).flatMap((group) =>
    orNothing(evaluate(left, group)).flatMap((node) => visit(node, group)),
  );
}

function orNothing(nodes: Node[]): (Node | undefined)[] {
  return nodes.length > 0 ? nodes : [undefined];
}

/** `as` gives the variable a copy, and `ref` the node itself. */
function bind({ left, right: variable, operator }: Binary, body: Expression, context: Context): Node[] {
  return cross(left, context, true, (node, group) => {
    const value = node && operator === "as" ? Object.assign(node.copy(), { key: node.label }) : node;
    return evaluate(body, withVariable({ ...group, readOnly: context.readOnly }, variable, value));
  });
}

/** `SOURCE as $item ireduce (START; STEP)` */
function reduce({ left, right }: Binary, context: Context): Node[] {
  if (left.type !== "binary" || left.operator !== "as" || right.type !== "call" || right.args.length !== 2) {
    throw new YqError("ireduce is written as: SOURCE as $item ireduce (START; STEP)");
  }
  const [start, step] = right.args;
  return evaluate(left.left, context).reduce(
    (nodes, item) => evaluate(step, withVariable({ ...context, nodes }, left.right, item)),
    evaluate(start, { ...context, nodes: context.nodes.slice(0, 1) }),
  );
}

function withVariable(context: Context, variable: Expression, value: Node | undefined): Context {
  if (variable.type !== "variable") throw new YqError("a variable, such as $name, must follow as");
  return { ...context, variables: new Map(context.variables).set(variable.name, value ? [value] : []) };
}

function call(name: string, args: readonly Expression[], context: Context): Node[] {
  if (normal(name) === "splitdoc") {
    return context.nodes.map((node, at) =>
      Object.assign(node.copy(), { origin: { file: "", fileIndex: 0, index: at } }),
    );
  }
  const run = FUNCTIONS.get(normal(name));
  if (!run) throw new YqError(`"${name}" is not a function of this yq`);
  const argument = (at: number): Expression => {
    if (!args[at]) throw new YqError(`${name} expects ${at + 1} argument${at > 0 ? "s" : ""}`);
    return args[at];
  };
  return context.nodes.flatMap((node) => {
    const all: Call["all"] = (at, on = node) => read(argument(at), context, on);
    const one: Call["one"] = (at, on) => all(at, on)[0]?.resolved ?? Node.of(null);
    return run({
      node,
      context,
      argument,
      count: args.length,
      all,
      one,
      run: (body, on) => evaluate(body, { ...context, nodes: [on] }),
    });
  });
}

function asText(node: Node | undefined): string {
  return node ? writeDocument(node.resolved, { output: "yaml", indent: 2, unwrap: true }).slice(0, -1) : "";
}
