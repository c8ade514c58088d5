import {
  isAlias,
  isMap,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  type ParsedNode,
  parseAllDocuments,
} from "yaml";
import { countOccurrences } from "../../../base/bytes.ts";
import { Node, plainTag, type Style, YqError } from "../node.ts";

/** Blank lines, comments and dashes before the first document are kept as they stand. */
const PREAMBLE = /^(?:[ \t]*(?:#.*)?\n|---[ \t]*\n|%YAML .*\n)*/;
const STYLES: Readonly<Record<string, Style>> = {
  QUOTE_SINGLE: "single",
  QUOTE_DOUBLE: "double",
  BLOCK_LITERAL: "literal",
  BLOCK_FOLDED: "folded",
};

export function readYaml(source: string): Node[] {
  const text = source.replaceAll("\r\n", "\n");
  const preamble = PREAMBLE.exec(text)?.[0] ?? "";
  const lineCounter = new LineCounter();
  // With this schema every scalar stays text, so that `1.10` and `0x1F` are written back as they were.
  const options = { schema: "failsafe", lineCounter, uniqueKeys: false, prettyErrors: false } as const;
  const body = text.slice(preamble.length);
  const documents = parseAllDocuments(body, options).map((document) => {
    const [error] = document.errors;
    if (error) {
      const line = countOccurrences(preamble, "\n") + lineCounter.linePos(error.pos[0]).line;
      throw new YqError(`yaml: line ${line}: ${error.message}`);
    }
    const node = new Converter(body, lineCounter).convert(document.contents);
    node.headComment = joined(comment(document.commentBefore), node.headComment);
    node.footComment = joined(node.footComment, comment(document.comment));
    return node;
  });
  if (preamble.trim() !== "" && documents.length === 0) documents.push(Node.scalar("!!null", ""));
  if (documents.length > 0) documents[0].preamble = preamble;
  return documents;
}

class Converter {
  readonly #text: string;
  readonly #lines: LineCounter;
  readonly #anchors = new Map<string, Node>();

  constructor(text: string, lines: LineCounter) {
    this.#text = text;
    this.#lines = lines;
  }

  convert(parsed: ParsedNode | null): Node {
    if (!parsed) return Node.scalar("!!null", "");
    const node = this.#valueOf(parsed);
    const tag = parsed.tag?.replace("tag:yaml.org,2002:", "!!");
    if (tag && tag !== "!") Object.assign(node, { tag, style: node.style || "tagged" });
    node.line = this.#lines.linePos(parsed.range[0]).line;
    node.headComment = comment(parsed.commentBefore);
    if (node.kind === "scalar" || node.kind === "alias" || node.style === "flow") {
      // The parser adds the comments on the lines below to the one at the end of the line.
      const lines = comment(parsed.comment).split("\n");
      const isOnLine = /^[|>]/.test(this.#text[parsed.range[0]]) || /^[ \t,]*#/.test(this.#restOfLine(parsed.range[1]));
      node.lineComment = isOnLine ? (lines.shift() ?? "") : "";
      node.footComment = lines.join("\n");
    } else node.footComment = comment(parsed.comment);
    // Set last, so that an alias inside its own anchor is an error and no walk can loop.
    if (parsed.anchor) this.#anchors.set(parsed.anchor, Object.assign(node, { anchor: parsed.anchor }));
    return node;
  }

  #valueOf(parsed: ParsedNode): Node {
    if (isAlias(parsed)) {
      const target = this.#anchors.get(parsed.source);
      if (!target) throw new YqError(`yaml: unknown anchor '${parsed.source}' referenced`);
      return Object.assign(new Node("alias", "", parsed.source), { target });
    }
    if (isScalar(parsed)) {
      const style = STYLES[parsed.type ?? ""] ?? "";
      return Object.assign(Node.scalar(style === "" ? plainTag(parsed.source) : "!!str", parsed.source), { style });
    }
    const node = isSeq(parsed) ? Node.seq([]) : Node.map([]);
    if (parsed.flow) node.style = "flow";
    for (const item of parsed.items) {
      if (!isPair(item)) node.append(this.convert(item));
      else this.#addPair(isMap(parsed) ? node : node.append(Node.map([])), item);
    }
    return node;
  }

  #addPair(map: Node, pair: Pair<ParsedNode, ParsedNode | null>): void {
    const key = this.convert(pair.key);
    const value = map.append(this.convert(pair.value), key);
    // A comment after `key:` belongs to the key's line. The parser puts it before the value.
    if (value.headComment !== "" && /^[ \t]*:[ \t]*(?:[&!]\S+[ \t]*)*#/.test(this.#restOfLine(pair.key.range[1]))) {
      const [first, ...rest] = value.headComment.split("\n");
      key.lineComment = first;
      value.headComment = rest.join("\n");
    }
  }

  #restOfLine(from: number): string {
    return this.#text.slice(from, from + 200).split("\n", 1)[0];
  }
}

/** The parser gives comments without their `#`, and a blank line among them as an empty one. */
function comment(text: string | null | undefined): string {
  return text ? text.replace(/^.+$/gm, (line) => `#${line === " " ? "" : line}`) : "";
}

function joined(first: string, second: string): string {
  return first && second ? `${first}\n${second}` : first || second;
}
