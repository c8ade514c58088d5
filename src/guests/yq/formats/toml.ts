import { parse, TomlDate, TomlError } from "smol-toml";
import { Node, YqError } from "../node.ts";

export function readToml(text: string): Node {
  try {
    return toNode(parse(text, { integersAsBigInt: true }));
  } catch (error) {
    throw error instanceof TomlError ? new YqError(`toml: line ${error.line}: ${error.message.split("\n")[0]}`) : error;
  }
}

function toNode(value: unknown): Node {
  if (value instanceof TomlDate) return Node.scalar("!!timestamp", value.toISOString().replace(".000", ""));
  if (Array.isArray(value)) return Node.seq(value.map(toNode));
  if (typeof value === "object") return Node.map(Object.entries(value ?? {}).map(([key, item]) => [key, toNode(item)]));
  if (typeof value === "number") return Node.scalar("!!float", Number.isInteger(value) ? value.toFixed(1) : `${value}`);
  return Node.of(value as string | bigint | boolean);
}
