import { type Node, plainTag } from "../node.ts";
import type { InputFormat, Task } from "../task.ts";
import { writeProperties, writeShell } from "./flat.ts";
import { readJson, writeJson } from "./json.ts";
import { readTable, writeTable } from "./table.ts";
import { readYaml } from "./yaml-reader.ts";
import { writeYaml } from "./yaml-writer.ts";

export type Layout = Pick<Task, "output" | "indent"> & Partial<Pick<Task, "unwrap" | "pretty" | "separators">>;

export function readDocuments(source: string, format: InputFormat): Node[] {
  const text = source.replace(/^\uFEFF/, "");
  if (format === "yaml") return readYaml(text);
  return format === "json" ? readJson(text) : [readTable(text, format === "csv" ? "," : "\t")];
}

/** The text of one result, with its last newline. */
export function writeDocument(node: Node, { output, indent, unwrap, pretty, separators = true }: Layout): string {
  if (output === "yaml") {
    if (pretty) for (const each of node.descendants(true)) if (!isOldBoolean(each)) each.style = "";
    const preamble = separators ? node.preamble : node.preamble.replace(/^---.*\n/gm, "");
    if (node.kind === "scalar" && node.value === "" && node.isNull && preamble !== "") return preamble;
    return preamble + (node.kind === "scalar" && unwrap ? `${node.value}\n` : writeYaml(node, indent || 2));
  }
  const plain = node.copy().explode();
  if (output === "shell") return writeShell(plain);
  if (plain.kind === "scalar" && (unwrap || output !== "json")) return `${plain.value}\n`;
  if (output === "json") return `${writeJson(plain, indent)}\n`;
  return output === "props" ? writeProperties(plain) : writeTable(plain, output === "csv" ? "," : "\t");
}

/** YAML 1.1 reads these words as booleans, so their quotes must stay. */
function isOldBoolean({ tag, value }: Node): boolean {
  return tag === "!!str" && plainTag(value) === "!!str" && /^(y|yes|n|no|on|off)$/i.test(value);
}
