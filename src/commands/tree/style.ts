import type { Bytes } from "../../base/bytes.ts";
import type { FileKind } from "../../kernel/filesystem.ts";
import type { Details } from "./details.ts";
import type { TreeNode } from "./node.ts";
import type { Options } from "./options.ts";

export interface Totals {
  directories: number;
  files: number;
  size: number;
}

/** A way to print trees. `lasts` has, for each level down to the node, whether that is the last of its directory. */
export interface Style {
  /** What begins and ends the whole output. */
  readonly frame: readonly [Bytes, Bytes];
  open(node: TreeNode, lasts: readonly boolean[]): Bytes;
  close(node: TreeNode, lasts: readonly boolean[], isLast: boolean): Bytes;
  report(totals: Totals): Bytes;
}

const TYPE_NAMES: Partial<Record<FileKind, string>> = { symlink: "link", character: "char" };
const XML_ENTITIES: Readonly<Record<string, string>> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;" };

export function escapeMarkup(text: Bytes): Bytes {
  return text.replace(/[<>&"]/g, (char) => XML_ENTITIES[char]);
}

function typeOf({ stat }: TreeNode): string {
  return stat ? (TYPE_NAMES[stat.kind] ?? stat.kind) : "unknown";
}

function attributesOf(node: TreeNode, options: Options, details: Details): [string, Bytes | number][] {
  const target: [string, Bytes][] = node.link ? [["target", node.link.text]] : [];
  return [["name", options.fullPaths ? node.path : node.name], ...target, ...details(node)];
}

function countsOf({ size, directories, files }: Totals, { du, directoriesOnly }: Options): [string, number][] {
  return Object.entries({ ...(du && { size }), directories, ...(!directoriesOnly && { files }) });
}

function spacing({ noIndent }: Options): { newline: Bytes; indent(depth: number): Bytes } {
  return { newline: noIndent ? "" : "\n", indent: (depth) => (noIndent ? "" : "  ".repeat(depth + 1)) };
}

export function json(options: Options, details: Details): Style {
  const { newline, indent } = spacing(options);
  const members = (pairs: [string, Bytes | number][]): Bytes =>
    pairs.map(([key, value]) => `,"${key}":${JSON.stringify(value)}`).join("");
  return {
    frame: [`[${newline}`, `${newline}]\n`],
    open(node, { length }) {
      const problem = node.problem ? `,"contents":[{"error": "${node.problem}"}]` : "";
      const contents = node.children.length > 0 ? `,"contents":[${newline}` : problem;
      return `${indent(length)}{"type":"${typeOf(node)}"${members(attributesOf(node, options, details))}${contents}`;
    },
    close: ({ children }, { length }, isLast) =>
      `${children.length > 0 ? `${indent(length)}]` : ""}}${isLast ? "" : ","}${newline}`,
    report: (totals) => `,${newline}${indent(0)}{"type":"report"${members(countsOf(totals, options))}}`,
  };
}

export function xml(options: Options, details: Details): Style {
  const { newline, indent } = spacing(options);
  const attribute = ([key, value]: [string, Bytes | number]): Bytes => ` ${key}="${escapeMarkup(String(value))}"`;
  return {
    frame: [`<?xml version="1.0" encoding="UTF-8"?>${newline}<tree>${newline}`, "</tree>\n"],
    open(node, { length }) {
      const inside = node.problem ? `<error>${node.problem}</error>` : node.children.length > 0 ? "\n" : "";
      return `${indent(length)}<${typeOf(node)}${attributesOf(node, options, details).map(attribute).join("")}>${inside}`;
    },
    close: (node, { length }) => `${node.children.length > 0 ? indent(length) : ""}</${typeOf(node)}>${newline}`,
    report(totals) {
      const counts = countsOf(totals, options).map(([key, count]) => `${indent(1)}<${key}>${count}</${key}>${newline}`);
      return `${indent(0)}<report>${newline}${counts.join("")}${indent(0)}</report>${newline}`;
    },
  };
}
