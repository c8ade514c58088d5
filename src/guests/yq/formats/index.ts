import { allocations, type Node, plainTag, YqError } from "../node.ts";
import type { InputFormat, Task } from "../task.ts";
import { readProperties, writeProperties, writeShell } from "./flat.ts";
import { readJson, writeJson } from "./json.ts";
import { readTable, writeTable } from "./table.ts";
import { readToml } from "./toml.ts";
import { readXml } from "./xml.ts";
import { readYaml } from "./yaml-reader.ts";
import { writeYaml } from "./yaml-writer.ts";

export type Layout = Pick<Task, "output" | "indent"> & Partial<Pick<Task, "unwrap" | "pretty" | "separators">>;

/** A parser's own trees take about this much for each byte of text. */
export const PARSER_OVERHEAD = { yaml: 60, json: 4, csv: 4, tsv: 4, props: 4, toml: 10, xml: 30 };

export function readDocuments(source: string, format: InputFormat): Node[] {
  const text = source.replace(/^\uFEFF/, "");
  if (format === "yaml") return readYaml(text);
  if (format === "props") return [readProperties(text)];
  if (format === "toml") return [readToml(text)];
  if (format === "xml") return [readXml(text)];
  return format === "json" ? readJson(text) : [readTable(text, format === "csv" ? "," : "\t")];
}

/** The text of one result, with its last newline. */
export function writeDocument(node: Node, { output, indent, unwrap, pretty, separators = true }: Layout): string {
  if (output === "yaml") {
    allocations.add(textSize(node, indent || 2));
    if (pretty) for (const each of node.descendants(true)) if (!isOldBoolean(each)) each.style = "";
    const preamble = separators ? node.preamble : node.preamble.replace(/^---.*\n/gm, "");
    if (node.kind === "scalar" && node.value === "" && node.isNull && preamble !== "") return preamble;
    return preamble + (node.kind === "scalar" && unwrap ? `${node.value}\n` : writeYaml(node, indent || 2));
  }
  const plain = node.copy().explode();
  allocations.add(textSize(plain, indent, output === "props" || output === "shell"));
  if (output === "xml" && plain.kind === "scalar") return plain.value;
  if (output === "shell") return writeShell(plain);
  if (plain.kind === "scalar" && (unwrap || output !== "json")) return `${plain.value}\n`;
  if (output === "json") return `${writeJson(plain, indent)}\n`;
  if (output === "toml" || output === "xml")
    throw new YqError(`only scalars can be written as ${output} in the sandbox; use -o yaml or -o json`);
  return output === "props" ? writeProperties(plain) : writeTable(plain, output === "csv" ? "," : "\t");
}

/** About how long the text will be. Copies of a node share its string, so this can far exceed the nodes' memory. */
function textSize(node: Node, indent: number, repeatsKeys = false, margin = 0): number {
  const { value, key, headComment, lineComment, footComment, children } = node;
  const keySize = key ? textSize(key, 0) : 0;
  const inner = margin + indent + (repeatsKeys ? keySize : 0);
  const own = margin + keySize + value.length + headComment.length + lineComment.length + footComment.length;
  return children.reduce((size, child) => size + textSize(child, indent, repeatsKeys, inner), own);
}

/** YAML 1.1 reads these words as booleans, so their quotes must stay. */
function isOldBoolean({ tag, value }: Node): boolean {
  return tag === "!!str" && plainTag(value) === "!!str" && /^(y|yes|n|no|on|off)$/i.test(value);
}
