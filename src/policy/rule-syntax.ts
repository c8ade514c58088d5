import { type Bytes, decode } from "../base/bytes.ts";
import { OptionError } from "../base/shape.ts";
import { compileGlob, escapeGlob } from "../pattern/glob.ts";
import { programOf } from "./operand.ts";
import { BANS } from "./rules/bans.ts";

/** An entry of `allow`, `deny` or `unban`. */
export interface Rule {
  /** The command and its leading words. */
  readonly words: readonly Bytes[];
  /** For a rule with a `*` within it: whether a command's words, joined by spaces, fit. */
  readonly fits?: (line: Bytes) => boolean;
  /** `Bash(npm test)` allows no further words, as in the agents that write it so. */
  readonly whole?: boolean;
}

export type RuleList = "allow" | "deny" | "unban";

const QUOTED = /'[^']*'|"[^"]*"/g;
const ANY_COMMAND: Rule = { words: ["*"], fits: () => true };

/** What keeps a rule from ever matching, once its quoted parts are taken out. */
const FAULTS: readonly (readonly [RegExp, string])[] = [
  [/^\w+\(.*\)$/s, "it is a rule for another tool than Bash"],
  [/['"]/, "a quote is not closed"],
  [
    /^\^|\$$|^\/.* .*\/$|^\S+ [a-z-]+ ?\.[*+]$|\\[sbwd]\W/,
    'it is a regular expression. Write the words, with "*" for any text',
  ],
  [/[|;&<>()`\n]/, "a rule names one command, with no pipe, list or redirect. Give each command a rule"],
  [/\$/, "commands are matched after their variables are expanded"],
  [/^\w+=/, "assignments are no part of a command. Leave them out"],
  [/^(?:[-!#:]|$)|^\S+,(?: |$)/, "it does not start with the name of a command"],
];
const WRAPPED = /^(?:(?:env|nice|nohup|time|command|exec|xargs) [a-z]|timeout \S+ [a-z]|(?:ba)?sh -c \S)/i;

/** Reads `git push`, `git push *`, `git push:*` and `Bash(git push:*)`. It throws if the rule could match nothing. */
export function parseRule(given: Bytes, list: RuleList, index: number, home: Bytes | undefined): Rule {
  const refuse = (why: string): never => {
    const message = `option "policy.${list}[${index}]" can never match, as ${why}: ${JSON.stringify(decode(given))}`;
    throw new OptionError(["policy", list, index], message);
  };
  const inner = /^(?:Bash|bash|Shell|run_shell_command)\((.*)\)$/s.exec(given.trim())?.[1];
  const text = (inner ?? given).trim();
  if (list !== "unban" && (text === "*" || given === "Bash")) return ANY_COMMAND;
  const start = text.replace(/(?::| +)\*+$/, "").replace(/(?<= )(?:~|\$HOME)(?=\/|$| )/g, () => `'${home ?? "~"}'`);
  const bare = start.replace(QUOTED, "_");
  for (const [fault, why] of FAULTS) if (fault.test(bare)) refuse(why);
  if (list === "allow" && WRAPPED.test(bare)) refuse("a wrapper is seen through. Name the command that it runs");

  const pieces = start.match(/(?:'[^']*'|"[^"]*"|[^ \t])+/g) ?? [];
  const words = pieces.map((piece) => piece.replace(QUOTED, (quoted) => quoted.slice(1, -1)));
  if (list === "unban" && !isBanned(programOf(words[0]))) refuse("no such command is banned");
  const whole = inner !== undefined && start === text && !text.endsWith("*");
  // `npm run test:*` also stands for `npm run test:unit`.
  const endings = [
    ...(bare.includes("*") ? ["", ...(whole ? [] : [" *"])] : []),
    ...(text.endsWith(":*") ? [":*"] : []),
  ];
  if (endings.length === 0) return { words, whole };
  const pattern = words.join(" ").split("*").map(escapeGlob).join("*");
  const globs = endings.map((ending) => compileGlob(pattern + ending, {}));
  return { words, whole, fits: (line) => globs.some((glob) => glob.matches(line)) };
}

function isBanned(program: string): boolean {
  const family = program.replace(/^(?:pip|python|py)[\d.]*$/, "pip").replace(/^mkfs\..*/, "mkfs");
  return BANS.some(({ names }) => names.some((name) => name.split(" ")[0] === family));
}
