import type { Bytes } from "../base/bytes.ts";
import { isStandardName, known, type Operand, programOf, spell, textsOf, wordsOf } from "./operand.ts";
import { leadsWith, mentionsFlag } from "./options.ts";
import { BANS, type Ban, findBan } from "./rules/bans.ts";
import { type Destruction, findDestructions } from "./rules/destructive.ts";
import { withoutGitGlobals } from "./rules/git.ts";
import { namingWords } from "./subcommands.ts";

export interface UserRules {
  readonly deny: readonly Bytes[];
  readonly unban: readonly Bytes[];
  readonly allow: readonly Bytes[];
  readonly allowEdits: boolean;
}

/** What an answer of "always" adds. */
export type Grant = { readonly rule: readonly Bytes[] } | { readonly exact: Bytes } | "edits";

type Rule = readonly Bytes[];

/** What the user has ruled, in the options and by answering "always". */
export class Permissions {
  edits: boolean;
  readonly #deny: Rule[];
  readonly #unban: Rule[];
  readonly #allow: Rule[];
  readonly #exact = new Set<Bytes>();

  constructor({ deny, unban, allow, allowEdits }: UserRules) {
    this.#deny = deny.map(parseRule);
    this.#unban = unban.map(parseRule);
    this.#allow = allow.map(parseRule);
    this.edits = allowEdits;
  }

  /** The names of all that is refused whatever is approved. */
  get refused(): Bytes[] {
    const bans = BANS.flatMap(({ names }) => names).filter((name) => !this.#lifts(name, wordsOf(name)));
    return bans.concat(this.#deny.map((rule) => rule.join(" ")));
  }

  banOn(words: readonly Bytes[]): { name: string; ban: Ban } | undefined {
    const found = findBan(programOf(words[0]), words.slice(1));
    return found && !this.#lifts(found.name, words) ? found : undefined;
  }

  denialOf(words: readonly Bytes[]): Bytes | undefined {
    return this.#deny.find((rule) => resembles(words, rule))?.join(" ");
  }

  /** A rule covers a destructive command only if it is destructive in the same way itself. */
  allows(argv: readonly Operand[], destructions: readonly Destruction[]): boolean {
    const words = textsOf(canonical(argv));
    return this.#allow.some((rule) => {
      const [name, ...args] = rule;
      if (name !== words[0] && name !== argv[0].text) return false;
      if (destructions.length === 0) return args.every((word, at) => word === words[at + 1]);
      const named = findDestructions(programOf(name), args);
      const plain = args.filter((word) => !word.startsWith("-"));
      const operands = words.slice(1).filter((word) => !word.startsWith("-"));
      return destructions.every((one) => named.includes(one)) && plain.every((word, at) => word === operands[at]);
    });
  }

  allowsExactly(command: Bytes): boolean {
    return this.#exact.has(command);
  }

  grant(grant: Grant): void {
    if (grant === "edits") this.edits = true;
    else if ("rule" in grant) this.#allow.push(grant.rule);
    else this.#exact.add(grant.exact);
  }

  #lifts(ban: string, words: readonly Bytes[]): boolean {
    return this.#unban.some((rule) => resembles(words, rule) || resembles(wordsOf(ban), rule));
  }
}

function parseRule(rule: Bytes): Rule {
  return (rule.match(/'[^']*'|"[^"]*"|[^ \t\n]+/g) ?? [""]).map((word) => word.replace(/^(['"])(.*)\1$/s, "$2"));
}

/** Without what makes no difference to a rule: the standard path of the program, and git's `-C` and `--no-pager`. */
function canonical(argv: readonly Operand[]): readonly Operand[] {
  const [name, ...args] = argv;
  if (!isStandardName(name.text)) return argv;
  const program = programOf(name.text);
  return [known(program), ...(program === "git" ? withoutGitGlobals(args) : args)];
}

/** The wide reading that a refusal needs: any path to the program, and options anywhere. */
function resembles(words: readonly Bytes[], [name, ...rest]: Rule): boolean {
  if (programOf(words[0]) !== programOf(name)) return false;
  const args = words.slice(1);
  const flags = rest.flatMap((word) =>
    /^-[A-Za-z]{2,3}$/.test(word)
      ? [...word.slice(1)].map((letter) => `-${letter}`)
      : word.startsWith("-")
        ? [word]
        : [],
  );
  const leading = rest.filter((word) => !word.startsWith("-"));
  return leadsWith(args, leading) && flags.every((flag) => args.includes(flag) || mentionsFlag(args, flag));
}

/** The narrowest useful thing to remember: `npm test`, never `npm`, and the whole command where no word names a task. */
export function narrowGrant(argv: readonly Operand[], exact: Bytes | undefined): Grant | undefined {
  const rule = namingWords(canonical(argv));
  if (rule) return { rule };
  return exact === undefined ? undefined : { exact };
}

/** An `allow` rule to suggest in a refusal. */
export function describeGrant(grant: Grant): Bytes | undefined {
  return grant !== "edits" && "rule" in grant ? spell(grant.rule.map(known)) : undefined;
}
