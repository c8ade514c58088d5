import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Bytes, decodeLossless, fromBuffer } from "../base/bytes.ts";
import { SESSION_FLAGS } from "./session-flags.ts";

/** For the commands that take one script. */
export const SCRIPT_FLAGS = {
  ...SESSION_FLAGS,
  file: { type: "string", short: "f" },
  json: { type: "boolean" },
} as const;

export async function readScript(operand: string | undefined, file: string | undefined): Promise<string> {
  if (operand !== undefined && file === undefined) return operand;
  if (operand !== undefined || file === undefined) throw new Error("give either a script, in quotes, or -f FILE");
  const data = fromBuffer(await (file === "-" ? buffer(process.stdin) : readFile(file)));
  return decodeLossless(withUnixLineEnds(data.replace(/^\xef\xbb\xbf/, "")));
}

/** In a file that begins with bare newlines, a carriage return is data, as in a patch in a here-document. */
function withUnixLineEnds(script: Bytes): Bytes {
  const hasCrlf = /^(#![^\n]*\n)?[^\n]*\r(\n|$)/.test(script);
  return hasCrlf ? script.replace(/\r(?=\n|$)/g, "") : script;
}
