import type { Bytes } from "../base/bytes.ts";
import { singleQuote } from "../base/quoting.ts";

/**
 * One word of a command, as far as it can be told before the command runs.
 * - `known`: all of it.
 * - `deferred`: it holds an expansion, and the gate will see the result.
 * - `hidden`: it holds an expansion that nothing will check, as in the script of a `bash -c`.
 * - `listed`: it stands for the names of files at or below `text`, as `find` and `xargs` supply them.
 */
export interface Operand {
  readonly kind: "known" | "deferred" | "hidden" | "listed";
  /** What is not known appears as a `$…`. */
  readonly text: Bytes;
  /** It starts with the output of a command that gives a number, a date or a path inside. */
  readonly predictable?: boolean;
}

/** Stands in the text of an operand for an expansion that is no parameter. */
export const SOME_OUTPUT = "$(...)";

export function known(text: Bytes): Operand {
  return { kind: "known", text };
}

export function isKnown(operand: Operand): boolean {
  return operand.kind === "known";
}

export function textsOf(operands: readonly Operand[]): Bytes[] {
  return operands.map(({ text }) => text);
}

/** Splits a list that a rule gives as one string. */
export function wordsOf(list = ""): string[] {
  return list.split(/\s+/).filter((word) => word !== "");
}

/** As one could type it. */
export function spell(operands: readonly Operand[]): Bytes {
  const word = ({ kind, text }: Operand): Bytes =>
    kind !== "known" || /^[\w@%+=:,./{}[\]\x80-\xff-]+$/.test(text) ? text : singleQuote(text);
  // The files that `find` and `xargs` supply are shown as one `{}`.
  return operands
    .filter(({ kind }, at) => kind !== "listed" || operands[at - 1]?.kind !== "listed")
    .map((operand) => (operand.kind === "listed" ? "{}" : word(operand)))
    .join(" ");
}

const LONGEST_QUOTE = 120;
/** Ends a quote that was cut short. */
export const CUT = " ...`";

/** A command for a message: its first line, cut short, in backquotes. */
export function quote(command: Bytes): Bytes {
  const [line] = command.slice(0, LONGEST_QUOTE).split("\n", 1);
  return line === command ? `\`${command}\`` : `\`${line.replace(/[\xc0-\xff][\x80-\xbf]*$/, "")}${CUT}`;
}

/** The program that a command names, however it is spelled: `/usr/bin/curl`, `CURL` and `curl.exe` are `curl`. */
export function programOf(name: Bytes): string {
  const base = name.slice(Math.max(name.lastIndexOf("/"), name.lastIndexOf("\\")) + 1);
  return base.toLowerCase().replace(/\.(?:exe|cmd|bat|com)$/, "");
}

/** Whether the name is one that finds the system's own program. A `./ls` may be anything. */
export function isStandardName(name: Bytes): boolean {
  return /^(?:\/(?:usr\/(?:local\/)?)?bin\/)?[^/\\A-Z]+$/.test(name) && !/\.(?:cmd|bat|com)$/.test(name);
}
