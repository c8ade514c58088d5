import { allocations, Node, YqError } from "../node.ts";
import { shiftTime } from "./dates.ts";
import { matchesWildcards } from "./paths.ts";

/** A side is undefined where its expression gave nothing. The operator may then give nothing too. */
type Operator = (left: Node | undefined, right: Node | undefined, flags: string) => Node | undefined;

const onBoth =
  (operate: (left: Node, right: Node, flags: string) => Node): Operator =>
  (left, right, flags) =>
    left && right && operate(left.resolved, right.resolved, flags);

const ordering =
  (holds: (order: number) => boolean): Operator =>
  (left, right) => {
    const [a, b] = [left, right].map((side) => (side?.isNull ? undefined : side?.resolved));
    if (!a || !b) return Node.of(a === b && holds(0));
    if (a.kind !== "scalar" || b.kind !== "scalar" || a.isNumber !== b.isNumber) throw mismatch(a, "compared with", b);
    return Node.of(holds(compare(a, b)));
  };

export const OPERATORS: Readonly<Record<string, Operator>> = {
  "==": (left, right) => Node.of(isEqual(left, right)),
  "!=": (left, right) => Node.of(!isEqual(left, right)),
  "<": ordering((order) => order < 0),
  "<=": ordering((order) => order <= 0),
  ">": ordering((order) => order > 0),
  ">=": ordering((order) => order >= 0),
  "+": (left, right) => (left && right ? add(left.resolved, right.resolved) : (left ?? right)?.copy()),
  "-": onBoth(subtract),
  "*": onBoth(multiply),
  "/": onBoth((left, right) => {
    if (left.tag === "!!str" && right.tag === "!!str") return splitText(left.value, right.value);
    if (!left.isNumber || !right.isNumber) throw mismatch(left, "divided by", right);
    return Node.scalar("!!float", showFloat(Number(left.number) / Number(right.number)));
  }),
  "%": onBoth((left, right) => {
    if (right.number === 0n) throw new YqError("cannot modulo by 0");
    return calculate(left, right, "modded by", (a, b) => a % b);
  }),
};

/** Scalars are equal if their texts are, whatever their types. Collections never are. */
function isEqual(left: Node | undefined, right: Node | undefined): boolean {
  if (!left || !right || left.isNull) return (left?.isNull ?? true) && (right?.isNull ?? true);
  const [a, b] = [left.resolved, right.resolved];
  return a.kind === "scalar" && b.kind === "scalar" && matchesWildcards(a.value, b.value);
}

export function isDeepEqual({ resolved: a }: Node, { resolved: b }: Node): boolean {
  if (a.kind !== b.kind || a.children.length !== b.children.length) return false;
  if (a.kind === "scalar") return a.tag === b.tag && (a.isNull || a.value === b.value);
  return a.children.every((child, at) => {
    const other = child.key ? b.get(child.key.value) : b.children[at];
    return other !== undefined && isDeepEqual(child, other);
  });
}

/** The order of sorting: null, then booleans, then the rest. Two numbers compare as numbers, and all else as text. */
export function compare({ resolved: a }: Node, { resolved: b }: Node): number {
  const rank = (node: Node): number => (node.isNull ? 0 : node.tag === "!!bool" ? 1 + Number(node.isTruthy) : 3);
  const [x, y] =
    rank(a) < 3 || rank(b) < 3
      ? [rank(a), rank(b)]
      : a.isNumber && b.isNumber
        ? [a.number, b.number]
        : [a.value, b.value];
  return x < y ? -1 : x > y ? 1 : 0;
}

function add(left: Node, right: Node): Node {
  if (left.isNull || right.isNull) return (left.isNull ? right : left).copy();
  if (left.kind === "seq") {
    const added = right.kind === "seq" ? right.children : [right];
    const sum = left.withChildren([...left.children, ...added]);
    const last = left.children.at(-1);
    if (!last) sum.style = "";
    else if (last.kind === "scalar" && right.kind === "scalar") sum.children[left.children.length].style = last.style;
    return sum;
  }
  if (left.kind === "map" && right.kind === "map") return merge(left.copy(), right, "shallow");
  if (left.kind !== "scalar" || right.kind !== "scalar") throw mismatch(right, "added to", left);
  if (left.isNumber && right.isNumber) return calculate(left, right, "added to", (a, b) => a + b);
  const later = shiftTime(left, right, 1);
  if (later) return later;
  allocations.add(left.value.length + right.value.length);
  return Object.assign(Node.of(left.value + right.value), { style: left.style });
}

/** It makes the parts one by one, so that the memory limit is met before they all exist. */
export function splitText(text: string, separator: string): Node {
  if (separator === "") return Node.seq(Array.from(text, Node.of));
  const parts: Node[] = [];
  for (let start = 0, end = 0; end < text.length; start = end + separator.length) {
    end = text.indexOf(separator, start);
    if (end < 0) end = text.length;
    parts.push(Node.of(text.slice(start, end)));
  }
  return Node.seq(parts);
}

function subtract(left: Node, right: Node): Node {
  if (left.isNull) return right.copy();
  if (left.kind !== "seq" || right.kind !== "seq")
    return shiftTime(left, right, -1) ?? calculate(left, right, "reduced by", (a, b) => a - b);
  return left.withChildren(left.children.filter((item) => !right.children.some((other) => isDeepEqual(item, other))));
}

function multiply(left: Node, right: Node, flags: string): Node {
  if (right.isNull || (left.isNull && right.kind !== "scalar")) return (right.isNull ? left : right).copy();
  if (left.kind !== "scalar" && left.kind === right.kind) {
    return Object.assign(merge(left.copy(), right, flags), { preamble: left.preamble || right.preamble });
  }
  const [text, count] = left.tag === "!!str" ? [left, right] : [right, left];
  if (text.tag !== "!!str" || count.tag !== "!!int") return calculate(left, right, "multiplied with", (a, b) => a * b);
  allocations.add(text.value.length * Math.max(0, Number(count.number)));
  return Node.of(text.value.repeat(Number(count.number)));
}

/** The flags are yq's: `+` appends sequences, `d` merges them by index, `?` takes only existing keys and `n` only new ones. */
function merge(into: Node, from: Node, how: string): Node {
  const flags = how === "shallow" ? "" : how;
  if (into.kind === "seq" && from.kind === "seq" && flags.includes("+")) into.assign(add(into, from));
  else if (into.kind !== from.kind || !(from.kind === "map" || (from.kind === "seq" && flags.includes("d")))) {
    if (!flags.includes("n") || into.isNull) into.assign(from);
  } else {
    if (into.children.length === 0) into.style = "";
    for (const [at, child] of from.children.entries()) {
      const existing = child.key ? into.children.find(({ key }) => key?.value === child.key?.value) : into.children[at];
      if (existing && how === "shallow") existing.assign(child);
      else if (existing) merge(existing, child, flags);
      else if (!flags.includes("?")) {
        const added = into.append(child.copy(), child.key?.copy());
        if (added.kind === "map" && how !== "shallow") added.style = "";
      }
    }
  }
  return into;
}

/** `operate` is written for numbers, and works on two bigints just as well. */
function calculate(left: Node, right: Node, verb: string, operate: (a: number, b: number) => number): Node {
  if (!left.isNumber || !right.isNumber) throw mismatch(left, verb, right);
  const [a, b] = [left.number, right.number];
  if (typeof a !== "bigint" || typeof b !== "bigint")
    return Node.scalar("!!float", showFloat(operate(Number(a), Number(b))));
  const result = (operate as unknown as (a: bigint, b: bigint) => bigint)(a, b);
  return Node.of(BigInt.asIntN(64, result));
}

function showFloat(value: number): string {
  return String(value)
    .replace(/^Infinity/, "+Inf")
    .replace("-Infinity", "-Inf");
}

function mismatch(left: Node, verb: string, right: Node): YqError {
  return new YqError(`${left.tag} cannot be ${verb} ${right.tag}`);
}
