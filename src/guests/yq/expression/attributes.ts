import { Node, type Style, YqError } from "../node.ts";
import type { Functions } from "./context.ts";
import { pathOf } from "./paths.ts";

// What a node is and where it stands, as opposed to its value.

const STYLES: readonly Style[] = ["", "single", "double", "literal", "folded", "flow", "tagged"];

const uncommented = (text: string): Node => Node.of(text.replace(/^# ?/gm, ""));
const commented = (text: string): string => (text === "" ? "" : text.replace(/^(?!#)/gm, "# "));

export const ATTRIBUTE_FUNCTIONS: Functions = {
  tag: ({ node }) => Node.of(node.tag),
  type: ({ node }) => Node.of(node.tag),
  kind: ({ node }) => Node.of(node.kind),
  style: ({ node }) => Node.of(node.style),
  anchor: ({ node }) => Node.of(node.anchor),
  alias: ({ node }) => Node.of(node.kind === "alias" ? node.value : ""),
  line: ({ node }) => Node.of(node.line),
  line_comment: ({ node }) => uncommented(node.lineComment),
  head_comment: ({ node }) => uncommented(node.preamble.replace(/^---.*\n/gm, "").trim() || node.headComment),
  foot_comment: ({ node }) => uncommented(node.footComment),
  key: ({ node }) => node.label ?? [],
  is_key: ({ node }) => Node.of(node.isKey),
  path: ({ node }) => Node.seq(pathOf(node)),
  root: ({ node }) => node.root,
  parent({ node, count, one }) {
    let found: Node | undefined = node;
    for (let levels = count > 0 ? Number(one(0).value) : 1; found && levels > 0; levels--) found = found.parent;
    return found ?? [];
  },
  filename: ({ node }) => Node.of(node.root.origin?.file ?? ""),
  file_index: ({ node }) => Node.of(node.root.origin?.fileIndex ?? 0),
  fi: (call) => ATTRIBUTE_FUNCTIONS.file_index(call),
  document_index: ({ node }) => Node.of(node.root.origin?.index ?? 0),
  di: (call) => ATTRIBUTE_FUNCTIONS.document_index(call),
};

/** `name` is in lower case, with no underscore. */
export function setAttribute(node: Node, name: string, value: string): void {
  if (name === "tag" || name === "anchor") node[name] = value;
  else if (name === "style") {
    const style = STYLES.find((known) => known === value);
    if (style === undefined) throw new YqError(`unknown style ${value}`);
    node.style = style;
  } else if (name === "alias" && value !== "") {
    const target = [...node.root.descendants(false)].find(({ anchor }) => anchor === value);
    if (!target || [...target.descendants(false)].includes(node)) throw new YqError(`unknown anchor '${value}'`);
    Object.assign(node, { kind: "alias", tag: "", value, target, children: [] });
  }
  if (name === "comments" || name === "linecomment") node.lineComment = commented(value);
  if (name === "comments" || name === "footcomment") node.footComment = commented(value);
  if (name === "comments" || name === "headcomment")
    Object.assign(node, { headComment: commented(value), preamble: "" });
}
