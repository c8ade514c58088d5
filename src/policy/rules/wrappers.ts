import { type CommandRule, type Describe, type Effects, unexplained } from "../effects.ts";
import { isKnown, known, type Operand, textsOf, wordsOf } from "../operand.ts";
import { type Arguments, type OptionSpec, optionReader } from "../options.ts";
import { listedOperands, substitute } from "./find.ts";
import { isHarmlessAssignment } from "./variables.ts";

// Commands that run other commands. What they run is judged in its own right.

const UNKNOWN: Operand = { kind: "hidden", text: "$input" };

function wrapper(spec: OptionSpec, inner: (args: Arguments) => Effects): Describe {
  const read = optionReader({ ...spec, ordered: true });
  return (words) => {
    const args = read(words);
    const { beyond, paths } = args.effects();
    const own = inner(args);
    return { ...own, beyond: own.beyond ?? beyond, paths };
  };
}

/** One that runs its operands, after `skipped` of its own. */
function prefix(spec: OptionSpec, skipped = 0, beyond?: string): Describe {
  return wrapper(spec, ({ operands }) => ({ beyond, runs: [{ argv: operands.slice(skipped) }] }));
}

export function joined(words: readonly Operand[]): Operand {
  return { kind: words.find((word) => !isKnown(word))?.kind ?? "known", text: textsOf(words).join(" ") };
}

function withAssignments(operands: Operand[]): Effects {
  const command = operands.findIndex(({ text }) => text !== "-" && !text.includes("="));
  const end = command < 0 ? operands.length : command;
  return {
    assigns: operands
      .slice(0, end)
      .filter(({ text }) => !isHarmlessAssignment(text))
      .map(({ text }) => text.split("=", 1)[0]),
    runs: [{ argv: operands.slice(end) }],
  };
}

const env = wrapper({ text: "-u --unset -C --chdir -S --split-string -a --argv0", unsafe: "-P" }, (args) => {
  const split = args.values("-S --split-string");
  if (split.length > 0) {
    return {
      beyond: "splits a string into a command",
      runs: [{ script: joined([known("env"), ...split, ...args.operands]), when: "child" }],
    };
  }
  const { assigns = [], runs } = withAssignments(args.operands);
  return {
    assigns: assigns.concat(textsOf(args.values("-u --unset"))),
    runs,
    directories: args.values("-C --chdir").slice(-1),
  };
});

const readXargs = optionReader({
  text: "-n --max-args -P --max-procs -s --max-chars -L -I -J -R -S -E -d --delimiter",
  attached: "-i --replace -l --max-lines -e --eof",
  reads: "-a --arg-file",
  unsafe: "--process-slot-var",
  ordered: true,
});

/** Its input can be anything, options too, unless it comes straight from a command that lists files. */
const xargs: Describe = (words, input) => {
  const args = readXargs(words);
  const splitsLines = args.values("-d --delimiter").every(({ text }) => text === "\n" || text === "\\n");
  const listing = splitsLines && !args.has("-a --arg-file") ? input.listing : undefined;
  const names = listing ? listedOperands(listing) : [UNKNOWN];
  const marker = args.has("-I -J -i --replace") ? args.values("-I -J -i --replace").at(-1)?.text || "{}" : undefined;
  const command = args.operands.length > 0 ? args.operands : [known("echo")];
  const argv = marker
    ? substitute(command, marker, listing?.roots.length === 1 ? names.slice(1) : names)
    : command.concat(names);
  return { ...args.effects(), runs: [{ argv, listing }] };
};

const SHELL_FLAGS = /^(?:[-+][celuvxfnC]*o?|--(?:norc|noprofile|posix|login)?)$/;
/** Where `sh` is not bash, it reads these otherwise: `[[ a > b ]]` writes a file. */
const BASH_ONLY = /\$['[]|\[\[|(?<!\$)\(\(|&>|\]\+?=/;

function shell(dialect: "bash" | "sh" | "other"): Describe {
  return (args, input) => {
    const words = textsOf(args);
    let at = 0;
    let plain = dialect !== "other";
    for (; /^[-+]/.test(words[at] ?? "") && words[at - 1] !== "--"; at++) {
      plain &&= SHELL_FLAGS.test(words[at]);
      if (/^[-+]\w*[oO]$/.test(words[at])) plain = /^(?:pipefail|errexit|nounset|xtrace)$/.test(words[++at]) && plain;
    }
    const has = (letter: string): boolean =>
      words.slice(0, at).some((word) => /^-\w+$/.test(word) && word.includes(letter));
    const script = has("c") ? args[at] : at === words.length || has("s") ? input.text : undefined;
    if (!script)
      return words[0] === "--version"
        ? {}
        : unexplained(args, "runs a shell script, which can do anything that you can");
    const understood = plain && (dialect === "bash" || !BASH_ONLY.test(script.text));
    return {
      beyond: understood ? undefined : "may read its script otherwise than bash",
      runs: [{ script, when: "child" }],
    };
  };
}

/** cmd and PowerShell. Their commands are found for the bans' sake, and are trusted only where no syntax is involved. */
function windowsShell(option: RegExp): Describe {
  return (args) => {
    const at = args.findIndex(({ text }) => option.test(text));
    if (at < 0) return unexplained(args);
    const { kind, text } = joined(args.slice(at + 1));
    const commands = text.replace(/["^]/g, "").split(/[&|;()\n]+/);
    const plain = at === 0 && kind === "known" && /^[\w ./:=@-]*$/.test(text);
    return {
      beyond: plain ? undefined : "has a command line that only that shell understands",
      runs: commands.map((command) => ({
        argv: wordsOf(command.replace(/^\s*@?(?:(?:call|start)\s)?/i, "")).map(known),
      })),
    };
  };
}

const INDIRECT = "changes how a command runs";

export const WRAPPER_RULES: readonly CommandRule[] = [
  { names: "env", describe: env },
  {
    names: "command",
    describe: wrapper({}, (args) =>
      args.has("-v -V") ? { inert: true } : { runs: [{ argv: args.operands, inShell: true }] },
    ),
  },
  {
    names: "builtin exec",
    describe: wrapper({ text: "-a" }, (args) => ({
      beyond: args.has("-a") ? "runs a program under another name" : undefined,
      runs: [{ argv: args.operands, inShell: true }],
    })),
  },
  { names: "timeout", describe: prefix({ text: "-s --signal -k --kill-after" }, 1) },
  { names: "nice nohup", describe: prefix({ text: "-n --adjustment" }) },
  { names: "time", describe: prefix({ text: "-f --format", writes: "-o --output" }) },
  { names: "stdbuf", describe: prefix({ text: "-i -o -e --input --output --error" }) },
  { names: "xargs", describe: xargs },
  { names: "bash", describe: shell("bash") },
  { names: "sh dash ash", describe: shell("sh") },
  { names: "zsh ksh fish", describe: shell("other") },
  { names: "cmd", describe: windowsShell(/^\/\/?[ck]$/i) },
  { names: "powershell pwsh", describe: windowsShell(/^-c(?:ommand)?$/i) },
  {
    names: "sudo doas",
    describe: wrapper({ text: "-u --user -g --group -C -D -p -R -T -U" }, ({ operands }) => ({
      ...withAssignments(operands),
      beyond: "raises privileges",
    })),
  },
  { names: "setsid ionice busybox caffeinate unbuffer", describe: prefix({ text: "-n -c" }, 0, INDIRECT) },
  { names: "flock taskset chrt", describe: prefix({ text: "-w -E" }, 1, INDIRECT) },
  {
    names: "watch",
    describe: wrapper({ text: "-n --interval" }, ({ operands }) => ({
      beyond: "never ends",
      runs: [{ script: joined(operands), when: "child" }],
    })),
  },
];
