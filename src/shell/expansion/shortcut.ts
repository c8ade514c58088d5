import type { Bytes } from "../../base/bytes.ts";
import type { WordPart } from "../../syntax/ast.ts";
import { isName } from "../../syntax/index.ts";
import { NAMEREF } from "../state/variable.ts";
import { Mention } from "../state/variable-table.ts";
import { BATCH_SIZE } from "./batches.ts";
import type { Context } from "./context.ts";

/**
 * Constant text, a variable, or the index of a positional parameter. Most parts of words are one of these, and reading
 * it in place costs a fraction of a call to its expander.
 */
export type Shortcut = Bytes | Mention | number;

export function shortcutOf(part: WordPart): Shortcut | undefined {
  if (part.type === "literal" || part.type === "quoted") return part.value;
  if (part.type === "double") return part.parts.length === 1 ? shortcutOf(part.parts[0]) : undefined;
  if (part.type !== "parameter" || part.operation || part.subscript || part.indirect) return undefined;
  const { name } = part;
  return isName(name) ? new Mention(name) : Number(name) > 0 ? Number(name) - 1 : undefined;
}

/** Undefined if the value is unset, long or no plain text. The part's expander must then be asked. */
export function follow({ state }: Context, shortcut: Shortcut | undefined): Bytes | undefined {
  if (typeof shortcut !== "object") return typeof shortcut === "number" ? state.params.at(shortcut) : shortcut;
  const variable = state.variables.findMentioned(shortcut);
  const value = variable?.value;
  return typeof value === "string" && value.length <= BATCH_SIZE && !variable?.is(NAMEREF) ? value : undefined;
}
