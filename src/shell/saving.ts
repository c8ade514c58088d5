import type { Bytes } from "../base/bytes.ts";
import { type Command, ParseError, parseScript } from "../syntax/index.ts";
import { sourceOf } from "../syntax/source.ts";
import { compileBody } from "./evaluation/functions.ts";
import { restoreState, type SavedState, saveState } from "./state/saved.ts";
import type { ShellFunction, ShellState } from "./state/state.ts";

export interface SavedShell extends SavedState {
  readonly functions: readonly SavedFunction[];
}

/** Text outlasts changes to the syntax tree. `lines` gives its commands back the numbers that messages show. */
interface SavedFunction extends Pick<ShellFunction, "source" | "line" | "sourced" | "attributes"> {
  readonly name: Bytes;
  readonly text: Bytes;
  readonly lines: readonly number[];
}

const printed = new WeakMap<Command, Pick<SavedFunction, "text" | "lines">>();

/** `fresh` is the shell that `state` started as. */
export function saveShell(state: ShellState, fresh: ShellState): SavedShell {
  const functions = state.functions.entries().map(([name, { body, source, line, sourced, attributes }]) => {
    const saved = printed.get(body) ?? {
      text: `f () ${sourceOf(body)}`,
      lines: numbered(body).map(({ line }) => line),
    };
    printed.set(body, saved);
    return { name, ...saved, source, line, sourced, attributes };
  });
  return { ...saveState(state, fresh), functions };
}

/** `state` is a fresh shell. Nothing is run. */
export async function restoreShell(state: ShellState, saved: SavedShell): Promise<void> {
  restoreState(state, saved);
  state.unparsedFunctions = [];
  for (const { name, text, lines, source, line, sourced, attributes } of saved.functions) {
    state.system.memory.require(text.length);
    const body = await parseBody(text);
    const commands = numbered(body);
    if (commands.length === lines.length) for (const [at, command] of commands.entries()) command.line = lines[at];
    state.functions.set(name, { ...compileBody(body, text.length), source, line, sourced, attributes });
  }
}

/** One function that cannot be read must not keep a whole session from opening, so it fails only when it is called. */
async function parseBody(text: Bytes): Promise<Command> {
  try {
    const command = (await parseScript(text, { extglob: () => true }))[0]?.first.commands[0];
    if (command?.type === "function") return command.body;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
  }
  return parseBody('f () { echo "$FUNCNAME: this function could not be restored" >&2; return 2; }');
}

/** The nodes of a tree that have a line number, in a fixed order. */
function numbered(body: Command): { line: number }[] {
  const nodes = new Set<object>([body]);
  for (const node of nodes)
    for (const [, child] of Object.entries(node).sort(([a], [b]) => (a < b ? -1 : 1)))
      if (typeof child === "object" && child !== null) nodes.add(child);
  return [...nodes].filter((node): node is { line: number } => "line" in node && typeof node.line === "number");
}
