export class YqError extends Error {}

export type Kind = "scalar" | "map" | "seq" | "alias";
export type Style = "" | "single" | "double" | "literal" | "folded" | "flow" | "tagged";

const NODE_SIZE = 160;

/** An estimate of what the current run has allocated, so that it can be charged to the session. */
export const allocations = {
  bytes: 0,
  onGrowth: (): unknown => undefined,
  /** Call it before building something large. */
  add(size: number): void {
    this.bytes += size;
    this.onGrowth();
  },
};

const PLAIN_TAGS: readonly (readonly [RegExp, string])[] = [
  [/^(?:~|null|Null|NULL|)$/, "!!null"],
  [/^(?:true|True|TRUE|false|False|FALSE)$/, "!!bool"],
  [/^[-+]?(?:\d[\d_]*|0x[\da-fA-F_]+|0o[0-7_]+|0b[01_]+)$/, "!!int"],
  [/^(?:[-+]?(?:(?:\.\d+|\d[\d_]*(?:\.\d*)?)(?:[eE][-+]?\d+)?|\.(?:inf|Inf|INF))|\.(?:nan|NaN|NAN))$/, "!!float"],
  [/^\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)?$/, "!!timestamp"],
  [/^<<$/, "!!merge"],
];

/** The tag that YAML gives to text with no quotes around it. */
export function plainTag(text: string): string {
  return PLAIN_TAGS.find(([pattern]) => pattern.test(text))?.[1] ?? "!!str";
}

/** A value of a document, with all that is needed to write it back as it was: its text, style and comments. */
export class Node {
  kind: Kind;
  tag: string;
  /** A scalar's text, or the name that an alias refers to. */
  value: string;
  style: Style = "";
  anchor = "";
  /** The items of a sequence, or the values of a map, each of which has its `key`. */
  children: Node[] = [];
  parent: Node | undefined;
  key: Node | undefined;
  isKey = false;
  /** What an alias stands for. */
  target: Node | undefined;
  /** Comments keep their `#`. */
  headComment = "";
  lineComment = "";
  footComment = "";
  line = 0;
  /** Of a document: the comments and dashes before it, and where it came from. */
  preamble = "";
  origin: { file: string; fileIndex: number; index: number } | undefined;

  constructor(kind: Kind, tag: string, value = "") {
    allocations.add(NODE_SIZE + value.length);
    this.kind = kind;
    this.tag = tag;
    this.value = value;
  }

  static scalar(tag: string, value: string): Node {
    return new Node("scalar", tag, value);
  }

  static of(value: string | number | bigint | boolean | null): Node {
    if (typeof value === "string") return Node.scalar("!!str", value);
    const isFloat = typeof value === "number" && !Number.isInteger(value);
    return Node.scalar(isFloat ? "!!float" : plainTag(String(value)), String(value));
  }

  /** These two take copies of what belongs to another node. */
  static seq(items: Iterable<Node>): Node {
    const seq = new Node("seq", "!!seq");
    for (const item of items) seq.append(item.parent ? item.copy() : item);
    return seq;
  }

  static map(entries: Iterable<readonly [key: Node | string, value: Node]>): Node {
    const map = new Node("map", "!!map");
    for (const [key, value] of entries) {
      map.append(value.parent ? value.copy() : value, typeof key === "string" ? Node.of(key) : key.copy());
    }
    return map;
  }

  get resolved(): Node {
    return this.target ?? this;
  }

  get root(): Node {
    return this.parent?.root ?? this;
  }

  get isNull(): boolean {
    return this.resolved.tag === "!!null";
  }

  get isNumber(): boolean {
    return this.tag === "!!int" || this.tag === "!!float";
  }

  get isTruthy(): boolean {
    const { tag, value } = this.resolved;
    return tag === "!!bool" ? /^(true|y|yes|on)$/i.test(value) : tag !== "!!null";
  }

  /** Integers are exact, whatever their size. */
  get number(): number | bigint {
    const text = this.value.replaceAll("_", "").replace(/^\+/, "");
    if (this.tag === "!!int" && plainTag(text) === "!!int")
      return text[0] === "-" ? -BigInt(text.slice(1)) : BigInt(text);
    return Number(text.replace(/\.inf$/i, "Infinity"));
  }

  /** Its key in a map, or its index in a sequence. */
  get label(): Node | undefined {
    return this.key ?? (this.parent?.kind === "seq" ? Node.of(this.parent.children.indexOf(this)) : undefined);
  }

  /** The values of a map, with those that its `<<` keys bring in. Later ones win. */
  get members(): Node[] {
    if (!this.children.some(({ key }) => key?.tag === "!!merge")) return this.children;
    const members = new Map<string | undefined, Node>();
    for (const child of this.children) {
      const { resolved } = child;
      const sources = child.key?.tag !== "!!merge" ? undefined : resolved.kind === "seq" ? resolved.children : [child];
      for (const member of sources?.flatMap((source) => source.resolved.members) ?? [child]) {
        members.set(member.key?.value, member);
      }
    }
    return [...members.values()];
  }

  get(name: string): Node | undefined {
    return this.members.findLast(({ key }) => key?.value === name);
  }

  append(child: Node, key?: Node): Node {
    this.children.push(Object.assign(child, { parent: this, key, isKey: false, preamble: "" }));
    if (key) Object.assign(key, { parent: this, isKey: true });
    return child;
  }

  /** A deep copy that belongs to no parent. */
  copy(): Node {
    const copy = Object.assign(new Node(this.kind, this.tag), this, {
      children: [],
      parent: undefined,
      key: undefined,
    });
    for (const child of this.children) copy.append(child.copy(), child.key?.copy());
    return copy;
  }

  /** The same kind of collection, with copies of other children. */
  withChildren(children: readonly Node[]): Node {
    const { style, preamble, headComment, lineComment, footComment, anchor } = this;
    const result = Object.assign(new Node(this.kind, this.tag), {
      style,
      preamble,
      headComment,
      lineComment,
      footComment,
      anchor,
    });
    for (const child of children) result.append(child.copy(), this.kind === "map" ? child.key?.copy() : undefined);
    return result;
  }

  /** Takes the value of `other`. It keeps its own style and comments where they still fit. */
  assign(other: Node): void {
    if (other === this) return;
    const { kind, tag, value, style, children, target, anchor, headComment, lineComment, footComment } = other.copy();
    const isEmpty = this.kind !== "scalar" && this.children.length === 0;
    if (isEmpty || this.tag !== tag || this.style === "") this.style = style;
    Object.assign(this, { kind, value, target, children: [] });
    if (this.tag.startsWith("!!") || this.tag === "" || kind === "alias") this.tag = tag;
    for (const child of children) this.append(child, child.key);
    this.anchor ||= anchor;
    this.headComment = headComment || this.headComment;
    this.lineComment = lineComment || this.lineComment;
    this.footComment = footComment || this.footComment;
  }

  remove(): void {
    const siblings = this.parent?.children ?? [];
    const at = siblings.findIndex((sibling) => sibling === this || sibling.key === this);
    if (at >= 0) siblings.splice(at, 1);
  }

  /** Itself and all below it, parents first. */
  *descendants(withKeys: boolean): Generator<Node> {
    yield this;
    for (const child of this.children) {
      if (withKeys && child.key) yield child.key;
      yield* child.descendants(withKeys);
    }
  }

  /** Replaces aliases and `<<` keys by what they stand for. */
  explode(): this {
    const source = this.resolved;
    const members = source.kind === "map" ? source.members : source.children;
    const { kind, tag, value, style } = source;
    Object.assign(this, { kind, tag, value, style, anchor: "", target: undefined, children: [] });
    for (const member of members) {
      const isOwn = member.parent === this;
      this.append((isOwn ? member : member.copy()).explode(), (isOwn ? member.key : member.key?.copy())?.explode());
    }
    return this;
  }
}
