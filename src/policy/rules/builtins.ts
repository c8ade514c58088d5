import { type CommandRule, type Describe, type Effects, unexplained, uses } from "../effects.ts";
import { type Operand, textsOf } from "../operand.ts";
import { type Arguments, type OptionSpec, optionReader } from "../options.ts";
import { INTEGERS, isHarmlessAssignment } from "./variables.ts";
import { joined } from "./wrappers.ts";

export const FILE_TEST = /^-[bcdefghkprsuwxGLNOS]$/;
export const FILE_COMPARISON = /^-(?:nt|ot|ef)$/;

/** Setting a variable is harmless, unless it steers other commands or its name hides code in a subscript. */
function assigning(words: readonly Operand[]): Effects {
  const names = words.filter(({ text }) => !isHarmlessAssignment(text)).map(({ text }) => text.split(/\+?=/, 1)[0]);
  return {
    assigns: names.map((name) => name.split("[", 1)[0]),
    evaluates: names.some((name) => INTEGERS.test(name) || !/^\w+(?:\[\d+\])?$/.test(name)),
  };
}

function builtin(spec: OptionSpec, own: (args: Arguments) => Effects): Describe {
  const read = optionReader({ ...spec, ordered: true });
  return (words) => {
    const args = read(words);
    return { beyond: args.effects().beyond, ...own(args) };
  };
}

function declaration(kind: "declare" | "export"): Describe {
  return builtin({ unsafe: kind === "declare" ? "-n" : "" }, (args) => {
    // An exported function would run in shells that the gate does not see into.
    if (args.has("-f -F") && (kind === "export" || args.has("-x"))) return { beyond: "exports a function" };
    if (args.has("-f -F") || (kind === "declare" && args.has("-p"))) return {};
    const effects = assigning(args.operands);
    // A list in a string is expanded again, and every value of an integer is arithmetic.
    const rereads =
      args.has("-i") ||
      args.operands.some(
        ({ text }) =>
          (text.includes("=(") && /[$`[<>]/.test(text)) ||
          ((kind === "declare" || args.has("-a -A")) && /=\$/.test(text)),
      );
    return { ...effects, inert: true, evaluates: effects.evaluates || rereads };
  });
}

const test: Describe = (args) => {
  const words = textsOf(args);
  const isFile = (_: Operand, at: number): boolean =>
    FILE_TEST.test(words[at - 1] ?? "") ||
    FILE_COMPARISON.test(words[at - 1] ?? "") ||
    FILE_COMPARISON.test(words[at + 1] ?? "");
  return { paths: uses(args.filter(isFile), "read"), evaluates: words.includes("-v") };
};

const printf = builtin({ text: "-v" }, (args) => {
  if (args.has("-v")) return assigning(args.values("-v"));
  const format = args.operands[0];
  // `%n` assigns to the variable that its argument names.
  return /%[^%A-Za-z]*n/.test(format?.text ?? "")
    ? assigning(args.operands.slice(1))
    : { inert: format?.kind === "known" };
});

/** Options after which the words of a script no longer mean what they seem to. */
const DECEIVING_OPTIONS = /^(?:-\w*[kHP]\w*|keyword|histexpand|physical|cdable_vars|autocd)$/;

const setOptions: Describe = (args) => {
  const words = textsOf(args);
  const options = words.includes("--") ? args.slice(0, words.indexOf("--")) : args;
  const deceiving = options.find(({ text }) => DECEIVING_OPTIONS.test(text));
  return {
    beyond: deceiving && `changes how commands are read, with ${deceiving.text}`,
    inert: options.every(({ kind }) => kind === "known"),
  };
};

/** Where `cd` or `pushd` is told to go, unless that is a directory which the shell remembers. */
export function cdTarget(args: readonly Operand[], home: Operand): Operand | undefined {
  const target = args.find(({ text }) => !/^-(?:[LPe]+|-)$/.test(text));
  return target && /^(?:[-+]\d*|-n)$/.test(target.text) ? undefined : (target ?? home);
}

export const BUILTIN_RULES: readonly CommandRule[] = [
  { names: "exit return break continue shift dirs times caller help type", describe: () => ({ inert: true }) },
  {
    // Where they lead is for the walk through the script to judge, which knows what `..` means there.
    names: "cd pushd popd",
    describe: () => ({}),
  },
  { names: "jobs", describe: builtin({ unsafe: "-x" }, () => ({})) },
  { names: "test [", describe: test },
  { names: "printf", describe: printf },
  { names: "declare typeset local", describe: declaration("declare") },
  { names: "export readonly", describe: declaration("export") },
  {
    names: "unset",
    // Without a function of that name, the same word would run a program.
    describe: builtin({ unsafe: "-f" }, ({ operands }) => assigning(operands)),
  },
  {
    names: "read",
    describe: builtin({ text: "-a -d -i -n -N -p -t -u" }, (args) =>
      assigning(args.operands.concat(args.values("-a"))),
    ),
  },
  {
    names: "mapfile readarray",
    describe: builtin({ text: "-d -n -O -s -u -c", unsafe: "-C" }, ({ operands }) => assigning(operands)),
  },
  { names: "getopts", describe: (args) => assigning(args.slice(1, 2)) },
  { names: "wait", describe: builtin({ text: "-p" }, (args) => assigning(args.values("-p"))) },
  { names: "let", describe: (args) => ({ assigns: textsOf(args).join(" ").match(/\w+/g) ?? [], evaluates: true }) },
  { names: "set shopt", describe: setOptions },
  {
    names: "umask ulimit alias hash",
    describe: (args) =>
      args.every(({ text }) => /^-[a-z]$/i.test(text)) ? {} : unexplained(args, "changes the shell for later commands"),
  },
  {
    names: "eval",
    describe: (args) => ({ runs: [{ script: joined(args[0]?.text === "--" ? args.slice(1) : args), when: "now" }] }),
  },
  {
    names: "trap",
    describe: builtin({}, ({ operands: [script, signal] }) => ({
      runs: signal && script.text !== "-" ? [{ script, when: "later" }] : [],
    })),
  },
];
