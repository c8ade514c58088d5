import { type Effects, type PathUse, uses } from "./effects.ts";
import { type Operand, wordsOf } from "./operand.ts";

/**
 * The options of a command that matter to the policy, each kind as a list of spellings. Any other option is taken
 * for a harmless flag, so every option with a value has to be here, or its value could pass for an option.
 */
export interface OptionSpec {
  /** Their value is no path. */
  readonly text?: string;
  /** Likewise, but it is optional, and so can only be attached. */
  readonly attached?: string;
  readonly reads?: string;
  readonly writes?: string;
  /** They run programs, or reach files that the command line does not name. */
  readonly unsafe?: string;
  /** They make it follow the links that it meets in directories. */
  readonly follows?: string;
  /** Flags that a rule looks for, or that would otherwise pass for short forms of the options above. */
  readonly flags?: string;
  /** The first operand ends the options. */
  readonly ordered?: boolean;
}

const ROLES = ["text", "attached", "reads", "writes", "unsafe", "follows", "flags"] as const;
const TAKES_VALUE: readonly (Role | undefined)[] = ["text", "reads", "writes"];

const MOST_READINGS = 32;

type Role = (typeof ROLES)[number];

interface Option {
  readonly name: string;
  readonly role: Role | undefined;
  readonly value?: Operand;
}

/** A command line, sorted into options and operands. */
export class Arguments {
  readonly options: Option[] = [];
  operands: Operand[] = [];

  has(names: string): boolean {
    const wanted = wordsOf(names);
    return this.options.some(({ name }) => wanted.includes(name));
  }

  values(names: string): Operand[] {
    const wanted = wordsOf(names);
    return this.options.flatMap(({ name, value }) => (value && wanted.includes(name) ? [value] : []));
  }

  /** Whether it has no options but these. */
  hasOnly(names: string): boolean {
    const allowed = wordsOf(names);
    return this.options.every(({ name }) => allowed.includes(name));
  }

  get follows(): boolean {
    return this.options.some(({ role }) => role === "follows");
  }

  /** What the options do, and `paths` besides. */
  effects(paths: PathUse[] = []): Effects {
    const unsafe = this.options.find(({ role }) => role === "unsafe");
    const values = this.options.flatMap(({ role, value }) => {
      if (!value || role === "text" || role === "attached") return [];
      return uses([value], role === "reads" ? "read" : role === "writes" ? "write" : "mention");
    });
    return {
      beyond: unsafe && `can run a program or reach other files, through ${unsafe.name}`,
      paths: paths.concat(values),
    };
  }
}

/** Makes a reader of GNU-style command lines: bundles, attached values, long options and `--`. */
export function optionReader(spec: OptionSpec): (args: readonly Operand[]) => Arguments {
  const roles = new Map(ROLES.flatMap((role) => wordsOf(spec[role]).map((name) => [name, role] as const)));
  const abbreviates = (name: string): boolean => [...roles.keys()].some((full) => full.startsWith(name));
  return (args) => {
    const result = new Arguments();
    for (let at = 0; at < args.length; at++) {
      const { kind, text } = args[at];
      const isOption = kind !== "listed" && text.length > 1 && text[0] === "-";
      if (text === "--" || (!isOption && spec.ordered)) {
        result.operands = result.operands.concat(args.slice(isOption ? at + 1 : at));
        break;
      }
      if (!isOption) {
        result.operands.push(args[at]);
      } else if (text[1] === "-") {
        const [name] = text.split("=", 1);
        // Programs differ in the abbreviations that they take, so one is never guessed at.
        const role = roles.get(name) ?? (abbreviates(name) ? "unsafe" : undefined);
        const attached = name === text ? undefined : { kind, text: text.slice(name.length + 1) };
        result.options.push({ name, role, value: attached ?? (TAKES_VALUE.includes(role) ? args[++at] : undefined) });
      } else {
        for (let letter = 1; letter < text.length && text[letter] !== "$"; letter++) {
          const name = `-${text[letter]}`;
          const role = roles.get(name);
          const takesRest = role === "attached" || TAKES_VALUE.includes(role);
          const rest = { kind, text: text.slice(letter + 1) };
          const value = rest.text === "" && TAKES_VALUE.includes(role) ? args[++at] : rest;
          result.options.push({ name, role, value: takesRest ? value : undefined });
          if (takesRest) break;
        }
      }
    }
    return result;
  };
}

/** Whether one of the flags may be among `words`: alone, in a bundle, with a value or abbreviated. */
export function mentionsFlag(words: readonly string[], flags: string): boolean {
  const end = words.indexOf("--");
  const options = end < 0 ? words : words.slice(0, end);
  return wordsOf(flags).some((flag) =>
    options.some((word) => {
      if (flag.length === 2) return /^-[A-Za-z0-9]+$/.test(word) && word.includes(flag[1]);
      const [name] = word.split("=", 1);
      return name === flag || (/^--./.test(name) && flag.startsWith(name));
    }),
  );
}

/**
 * Each way to read `words` as starting with a subcommand, when it is not known which options take values:
 * `--prefix x install` may be the subcommand `x` or `install`.
 */
function subcommandReadings(words: readonly string[]): (readonly string[])[] {
  const readings: (readonly string[])[] = [];
  for (const [at, word] of words.entries()) {
    if (/^[-+]/.test(word)) continue;
    readings.push(words.slice(at));
    if (!/^-[^=]+$/.test(words[at - 1] ?? "") || readings.length === MOST_READINGS) break;
  }
  return readings;
}

/** Whether the first words that are no options may be `leading`. */
export function leadsWith(words: readonly string[], leading: readonly string[]): boolean {
  if (leading.length === 0) return true;
  return subcommandReadings(words).some(
    (reading) => reading[0] === leading[0] && leadsWith(reading.slice(1), leading.slice(1)),
  );
}
