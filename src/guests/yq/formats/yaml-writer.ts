import { type Node, plainTag } from "../node.ts";

// Lays YAML out as the Go library under the real yq does: no folded lines, no blank lines, and indented sequences.

const UNPRINTABLE = /[\0-\t\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]/;
const NOT_PLAIN = /^(?:[\s#,[\]{}&*!|>'"%@`]|[-?:](?:\s|$)|---|\.\.\.)|\s$|:(?:\s|$)|\s#/;

export function writeYaml(node: Node, indent: number): string {
  const writer = new Writer(indent);
  return comments(node.headComment, "") + writer.root(node) + comments(node.footComment, "");
}

class Writer {
  readonly #step: string;

  constructor(indent: number) {
    this.#step = " ".repeat(Math.max(2, indent));
  }

  root(node: Node): string {
    if (!isBlock(node)) return this.#inline(node, this.#step, node.lineComment);
    return (properties(node) && `${properties(node)}\n`) + this.#block(node, "");
  }

  #block(node: Node, margin: string): string {
    return node.children
      .map((child) => (child.key ? this.#entry(child.key, child, margin) : this.#item(child, margin)))
      .join("");
  }

  #entry(key: Node, value: Node, margin: string): string {
    const inner = margin + this.#step;
    const start = `${comments(key.headComment, margin)}${margin}${flow(key, "key")}:`;
    const remark = value.lineComment || key.lineComment;
    const end = comments(key.footComment, margin);
    if (!isBlock(value)) {
      const line = this.#inline(value, inner, remark);
      return (
        comments(value.headComment, margin) +
        start +
        (/^\s/.test(line) ? line : ` ${line}`) +
        comments(value.footComment, margin) +
        end
      );
    }
    const body = comments(value.headComment, inner) + this.#block(value, inner) + comments(value.footComment, inner);
    return `${start}${spaced(properties(value))}${spaced(remark)}\n${body}${end}`;
  }

  #item(item: Node, margin: string): string {
    const inner = `${margin}  `;
    const start = `${comments(item.headComment, margin)}${margin}-`;
    if (!isBlock(item)) {
      const line = this.#inline(item, margin + this.#step, item.lineComment);
      return start + (/^\s/.test(line) ? line : ` ${line}`) + comments(item.footComment, margin);
    }
    const body = this.#block(item, inner) + comments(item.footComment, inner);
    const first = spaced(properties(item)) + spaced(item.lineComment);
    return first === "" ? `${start} ${body.slice(inner.length)}` : `${start}${first}\n${body}`;
  }

  /** A value that starts on the line of its key or dash. */
  #inline(node: Node, margin: string, remark: string): string {
    if (!isBlockScalar(node)) return `${flow(node, "block", margin)}${spaced(remark)}\n`;
    const { value, style } = node;
    const chomping = !value.endsWith("\n") ? "-" : /(^|\n)\n$/.test(value) ? "+" : "";
    const header = (style === "folded" ? ">" : "|") + (/^[ \n]/.test(value) ? this.#step.length : "") + chomping;
    // In folded text a single line break reads as a space, so each is written twice.
    const text = style === "folded" ? value.replace(/^(\S.*\n)(?=\n*\S|$(?!\n))/gm, "$1\n") : value;
    const body = text.replace(/\n$/, "").replace(/^(?=.)/gm, margin);
    return `${[properties(node), header, remark].filter(Boolean).join(" ")}\n${body}\n`;
  }
}

function isBlock({ children, style }: Node): boolean {
  return children.length > 0 && style !== "flow";
}

function isBlockScalar({ kind, style, value }: Node): boolean {
  if (kind !== "scalar" || value === "" || /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]| (\n|$)/.test(value)) return false;
  return (
    style === "literal" || style === "folded" || (value.includes("\n") && style !== "double" && style !== "single")
  );
}

type Place = "block" | "key" | "flow";

/** On one line, unless there are comments inside. */
function flow(node: Node, place: Place, margin = ""): string {
  if (node.kind === "alias") return `*${node.value}${place === "key" ? " " : ""}`;
  const items = node.children.map((child, at) => {
    const item = (child.key ? `${flow(child.key, "flow")}: ` : "") + flow(child, "flow", margin);
    const isLast = at === node.children.length - 1;
    if (child.lineComment) return `${item}, ${child.lineComment}\n${isLast ? margin.slice(2) : margin}`;
    return isLast ? item : `${item}, `;
  });
  const [open, close] = node.kind === "map" ? "{}" : "[]";
  const text = node.kind === "scalar" ? scalar(node, place) : open + items.join("") + close;
  return [properties(node), text].filter(Boolean).join(" ");
}

function scalar({ tag, value, style }: Node, place: Place): string {
  const wouldChangeType = tag === "!!str" && plainTag(value) !== tag && style !== "single" && style !== "tagged";
  if (style === "double" || wouldChangeType || value.includes("\n") || UNPRINTABLE.test(value)) {
    return JSON.stringify(value).replace(
      new RegExp(UNPRINTABLE, "g"),
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  }
  if (tag === "!!null" && value === "") return place === "block" ? "" : "null";
  const needsQuotes = style === "single" || NOT_PLAIN.test(value) || (place === "flow" && /[,[\]{}?:]/.test(value));
  return needsQuotes ? `'${value.replaceAll("'", "''")}'` : value;
}

/** The anchor, and the tag where a reader could not work it out. */
function properties({ anchor, tag, style, kind, value }: Node): string {
  const implied = kind !== "scalar" ? `!!${kind}` : tag === "!!str" ? tag : plainTag(value);
  const showsTag =
    style === "tagged" || tag === "!!merge" || (tag !== implied && !(tag === "!!float" && implied === "!!int"));
  return [anchor && `&${anchor}`, showsTag && tag].filter(Boolean).join(" ");
}

function comments(text: string, margin: string): string {
  return text === "" ? "" : `${text.replace(/^(?=.)/gm, margin)}\n`;
}

function spaced(text: string): string {
  return text === "" ? "" : ` ${text}`;
}
