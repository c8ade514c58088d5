import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { USAGE_STATUS } from "../builtins/builtin.ts";
import { optionNamed, switchOption } from "../builtins/set.ts";
import { OPTION_LETTERS } from "../state/options.ts";
import type { ShellState } from "../state/state.ts";

/** bash takes them with one dash as well. */
const LONG_OPTION = /^--?(init-file|login|noediting|noprofile|norc|posix|rcfile|verbose)$/;

/** They come before all others. `rcFile` is what an interactive shell reads first. */
export function applyLongOptions(
  state: ShellState,
  args: readonly Bytes[],
): { rcFile: Bytes | undefined; rest: readonly Bytes[] } {
  let rcFile: Bytes | undefined = `${state.variables.text("HOME")}/.bashrc`;
  let next = 0;
  for (;;) {
    const name = LONG_OPTION.exec(args[next] ?? "")?.[1];
    if (name === undefined) return { rcFile, rest: args.slice(next) };
    next++;
    if (name === "posix" || name === "verbose") switchOption(state, name, true);
    else if (name === "login") state.setOption("login_shell", true);
    else if (name === "norc") rcFile = undefined;
    else if (name === "rcfile" || name === "init-file") {
      rcFile &&= args[next];
      next++;
    }
  }
}

/** Gives the operands. */
export function applyOptions(state: ShellState, args: readonly Bytes[]): readonly Bytes[] {
  const invalid = (option: Bytes): Failure => new Failure(`${option}: invalid option`, USAGE_STATUS);
  let next = 0;
  state.invocation = "";
  while (/^[-+]/.test(args[next] ?? "")) {
    const word = args[next++];
    if (word === "--" || word === "-") break;
    if (word.startsWith("--")) throw invalid(word);
    for (const letter of word.slice(1)) {
      const takesName = (letter === "o" || letter === "O") && next < args.length;
      const option = takesName ? optionNamed(args[next++], letter === "o", USAGE_STATUS) : OPTION_LETTERS.get(letter);
      if (option) switchOption(state, option, word[0] === "-");
      else if (letter === "c" || letter === "s") state.invocation = state.invocation === "c" ? "c" : letter;
      else if (letter === "i") becomeInteractive(state);
      else if (letter === "l") state.setOption("login_shell", true);
      else throw invalid(word[0] + letter);
    }
  }
  if (next >= args.length) state.invocation ||= "s";
  return args.slice(next);
}

function becomeInteractive(state: ShellState): void {
  state.isInteractive = true;
  for (const option of ["emacs", "expand_aliases", "histexpand", "history"] as const) state.setOption(option, true);
  const defaults = { HISTFILE: `${state.variables.text("HOME")}/.bash_history`, PS1: "\\s-\\v\\$ ", PS2: "> " };
  for (const [name, value] of Object.entries(defaults))
    if (!state.variables.find(name)) state.variables.set(name, value);
}
