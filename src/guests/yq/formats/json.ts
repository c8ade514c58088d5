import { Scanner } from "../../../base/scanner.ts";
import { Node, plainTag, YqError } from "../node.ts";

const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y;
const LITERAL = /true|false|null|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/y;

/** One document for each value. `JSON.parse` would reorder keys that are numbers, and round large integers. */
export function readJson(text: string): Node[] {
  const scanner = new JsonScanner(text);
  const documents: Node[] = [];
  for (scanner.read(/\s*/y); !scanner.done; scanner.read(/\s*/y)) documents.push(scanner.value());
  return documents;
}

class JsonScanner extends Scanner {
  value(): Node {
    if (this.#accept("[")) return this.#collection(Node.seq([]), "]");
    if (this.#accept("{")) return this.#collection(Node.map([]), "}");
    const literal = this.read(LITERAL);
    if (literal === "") return this.#string();
    return plainTag(literal) === "!!float" ? Node.of(Number(literal)) : Node.scalar(plainTag(literal), literal);
  }

  #collection(node: Node, closer: string): Node {
    while (!this.#accept(closer)) {
      if (node.children.length > 0 && !this.#accept(",")) throw this.#unexpected();
      const key = node.kind === "map" ? this.#string() : undefined;
      if (key && !this.#accept(":")) throw this.#unexpected();
      node.append(this.value(), key);
    }
    return node;
  }

  #string(): Node {
    this.read(/\s*/y);
    try {
      return Node.of(JSON.parse(this.read(STRING)));
    } catch {
      throw this.#unexpected();
    }
  }

  #accept(token: string): boolean {
    if (this.peek() <= " ") this.read(/\s*/y);
    return this.take(token);
  }

  #unexpected(): YqError {
    const line = this.source.slice(0, this.at).split("\n").length;
    return new YqError(`json: line ${line}: unexpected ${this.done ? "end of input" : `character '${this.peek()}'`}`);
  }
}

/** The node has no aliases. An indent of 0 gives one line. */
export function writeJson(node: Node, indent: number, margin = indent > 0 ? "\n" : ""): string {
  if (node.kind === "scalar") return writeScalar(node);
  const inner = margin + " ".repeat(indent);
  const items = node.children.map(
    (child) =>
      inner +
      (child.key ? `${JSON.stringify(child.key.value)}:${indent > 0 ? " " : ""}` : "") +
      writeJson(child, indent, inner),
  );
  const body = items.length > 0 ? items.join(",") + margin : "";
  return node.kind === "map" ? `{${body}}` : `[${body}]`;
}

function writeScalar(node: Node): string {
  if (node.isNull) return "null";
  if (node.tag === "!!bool") return String(node.isTruthy);
  if (!node.isNumber) return JSON.stringify(node.value);
  if (!Number.isFinite(Number(node.number))) throw new YqError(`json: unsupported value: ${node.value}`);
  return String(node.number);
}
