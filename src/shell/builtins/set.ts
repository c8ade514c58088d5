import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Shell } from "../evaluation/shell.ts";
import { OPTION_LETTERS, type OptionName, SET_OPTIONS, SHOPT_OPTIONS } from "../state/options.ts";
import type { ShellState } from "../state/state.ts";
import { forEachOperand, parseFlags, printLines, USAGE_STATUS, UsageFailure } from "./builtin.ts";
import { listAssignments } from "./declare-listing.ts";

export function set(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { state } = shell;
  if (args.length === 0) return listAssignments(shell);
  // Nothing changes unless every letter is known.
  const steps: (() => Maybe<unknown>)[] = [];
  let next = 0;
  let replacesParams = false;
  while (!replacesParams && /^[-+]/.test(args[next] ?? "")) {
    const word = args[next++];
    const on = word[0] === "-";
    replacesParams = word === "--";
    if (word === "-") {
      steps.push(
        () => state.setOption("xtrace", false),
        () => state.setOption("verbose", false),
      );
      break;
    }
    for (const letter of replacesParams ? "" : word.slice(1)) {
      const name = letter === "o" && /^[^-+]/.test(args[next] ?? "") ? args[next++] : undefined;
      steps.push(stepFor(shell, letter, name, on));
    }
  }
  return andThen(
    each(steps, (step) => step()),
    () => {
      if (!replacesParams && next >= args.length) return 0;
      state.setParams(args.slice(next));
      state.paramsWereSet = true;
      return 0;
    },
  );
}

function stepFor(shell: Shell, letter: Bytes, name: Bytes | undefined, on: boolean): () => Maybe<unknown> {
  const option = OPTION_LETTERS.get(letter);
  // An interactive shell ignores `-n`.
  if (option) return () => shell.state.setOption(option, on && !(option === "noexec" && shell.state.isInteractive));
  if (letter !== "o") throw new UsageFailure(`${on ? "-" : "+"}${letter}: invalid option`);
  if (name === undefined) return () => printOptions(shell, SET_OPTIONS, on ? "table" : "set");
  return () => switchOption(shell.state, optionNamed(name, true, USAGE_STATUS), on);
}

/** The options that a variable stands for, and the value that they give it. */
const MIRRORS: Partial<Record<OptionName, readonly [name: Bytes, value: Bytes]>> = {
  ignoreeof: ["IGNOREEOF", "10"],
  posix: ["POSIXLY_CORRECT", "y"],
};

export function switchOption(state: ShellState, option: OptionName, on: boolean): void {
  const mirror = MIRRORS[option];
  if (mirror && !on) state.variables.unset(mirror[0]);
  else if (mirror && !state.options[option]) state.variables.set(...mirror);
  state.setOption(option, on);
}

export function optionNamed(name: Bytes, ofSet: boolean, failureStatus = 1): OptionName {
  const option = (ofSet ? SET_OPTIONS : SHOPT_OPTIONS).find((known) => known === name);
  if (!option) throw new Failure(`${name}: invalid ${ofSet ? "" : "shell "}option name`, failureStatus);
  return option;
}

export function printOptions(
  shell: Shell,
  names: readonly OptionName[],
  style: "table" | "set" | "shopt",
): Maybe<number> {
  const describe = (name: OptionName): Bytes => {
    const on = shell.state.options[name];
    if (style === "table") return `${name.padEnd(15)}\t${on ? "on" : "off"}`;
    return style === "set" ? `set ${on ? "-" : "+"}o ${name}` : `shopt -${on ? "s" : "u"} ${name}`;
  };
  return printLines(shell, names.map(describe));
}

export function shopt(shell: Shell, args: readonly Bytes[], name: Bytes): Maybe<number> {
  const { state } = shell;
  const { flags, operands } = parseFlags(args, "opqsu");
  if (flags.has("s") && flags.has("u")) throw new Failure("cannot set and unset shell options simultaneously");
  const ofSet = flags.has("o");
  const wanted = flags.has("s") || (flags.has("u") ? false : undefined);
  const print = (names: readonly OptionName[]): Maybe<number> =>
    flags.has("q") ? 0 : printOptions(shell, names, flags.has("p") ? (ofSet ? "set" : "shopt") : "table");
  if (operands.length === 0) {
    return print(
      (ofSet ? SET_OPTIONS : SHOPT_OPTIONS).filter(
        (option) => state.options[option] === (wanted ?? state.options[option]),
      ),
    );
  }
  const handled = forEachOperand(shell, name, operands, (operand) => {
    const option = optionNamed(operand, ofSet);
    if (wanted !== undefined)
      return option === "login_shell" || option === "restricted_shell" || switchOption(state, option, wanted);
    return andThen(print([option]), () => {
      if (!state.options[option]) throw new Failure("");
    });
  });
  // bash complains of a name that `set` lacks, and yet succeeds.
  return ofSet && wanted !== undefined ? andThen(handled, () => 0) : handled;
}
