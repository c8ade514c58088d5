import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { runInstead } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import { parseSignal, SIGNALS, type Signal } from "../../kernel/signals.ts";
import type { Environment } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { flag, list, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { splitString } from "./split-string.ts";
import { WRAPPER, WRAPPER_FAILED } from "./wrapper.ts";

const zero = flag("-0, --null", "end each line with NUL");

export const env = utility({
  usage: "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]",
  summary: "Run a command in a changed environment, or print the environment.",
  notes: "Differences:\nThere is no --debug, --block-signal or --list-signal-handling.",
  ...WRAPPER,
  options: {
    empty: flag("-i, --ignore-environment", "start with no variables; a lone - does the same"),
    zero,
    unset: list("-u, --unset=NAME", "remove a variable"),
    directory: value("-C, --chdir=DIR", "run the command in DIR"),
    split: list("-S, --split-string=S", "split S into several arguments, as for a #! line"),
    defaultSignal: value("--default-signal[=SIG]", "give these signals, or all, their default effect"),
    ignoreSignal: value("--ignore-signal[=SIG]", "ignore these signals, or all"),
  },
  async run(process, { options, operands, given }) {
    if (options.split.length > 0) {
      const others = given.flatMap(({ key, value: text }) =>
        key === "split" ? splitString(text, process.env) : respell(key, text),
      );
      return runInstead(process, ["env", ...others, ...operands]);
    }
    let at = Number(operands[0] === "-");
    const variables = new Map(options.empty || at > 0 ? [] : process.env);
    for (const name of options.unset) {
      if (name === "" || name.includes("="))
        throw new Failure(`cannot unset ${quoteValue(name)}: Invalid argument`, WRAPPER_FAILED);
      variables.delete(name);
    }
    for (; operands[at]?.includes("="); at++) {
      const equals = operands[at].indexOf("=");
      variables.set(operands[at].slice(0, equals), operands[at].slice(equals + 1));
    }
    const command = operands.slice(at);
    if (command.length === 0) {
      if (options.directory !== undefined) throw new UsageError("must specify command with --chdir (-C)");
      return printAll(process, variables, options.zero);
    }
    if (options.zero) throw new UsageError("cannot specify --null (-0) with command");
    for (const signal of signalList(options.defaultSignal)) process.setDisposition(signal, undefined);
    for (const signal of signalList(options.ignoreSignal)) process.setDisposition(signal, "ignore");
    const { directory } = options;
    const what = `cannot change directory to ${quoteName(directory ?? "")}`;
    const cwd = directory === undefined ? undefined : await explain(enter(process, directory), what, WRAPPER_FAILED);
    return runInstead(process, command, {
      env: variables,
      cwd,
      complain: ({ message }) => `env: ${quoteValue(command[0])}: ${message}`,
    });
  },
});

export const printenv = utility({
  usage: "[OPTION]... [NAME]...",
  summary: "Print the value of each variable, or the whole environment.",
  usageStatus: 2,
  errorStatus: 2,
  stopAtOperand: true,
  options: { zero },
  run(process, { options, operands }) {
    if (operands.length === 0) return printAll(process, process.env, options.zero);
    return eachOperand(process, operands, async (name) => {
      const text = process.env.get(name);
      return text !== undefined && process.stdout.write(text + (options.zero ? "\0" : "\n"));
    });
  },
});

const LONG_NAMES = {
  empty: "--ignore-environment",
  zero: "--null",
  unset: "--unset",
  directory: "--chdir",
  defaultSignal: "--default-signal",
  ignoreSignal: "--ignore-signal",
};

function respell(key: keyof typeof LONG_NAMES, text: Bytes): Bytes {
  return LONG_NAMES[key] + (text && `=${text}`);
}

async function printAll(process: Process, variables: Environment, nul: boolean): Promise<number> {
  for (const [name, text] of variables) await process.stdout.write(`${name}=${text}${nul ? "\0" : "\n"}`);
  return 0;
}

function signalList(text: Bytes | undefined): readonly Signal[] {
  if (!text) return text === "" ? SIGNALS : [];
  return text.split(",").map((name) => {
    const signal = parseSignal(name);
    if (!signal) throw new UsageError(`${quoteValue(name)}: invalid signal`);
    return signal;
  });
}

async function enter({ fs }: Process, path: Bytes): Promise<Bytes> {
  if ((await fs.stat(path)).kind !== "directory") throw new SystemError("ENOTDIR");
  if (!(await fs.allows(path, "execute"))) throw new SystemError("EACCES");
  return fs.realpath(path);
}
