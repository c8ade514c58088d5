import type { Bytes } from "../base/bytes.ts";
import type { Grant } from "./grants.ts";
import { type Operand, programOf, textsOf, wordsOf } from "./operand.ts";
import { leadsWith, mentionsFlag } from "./options.ts";
import { parseRule, type Rule, type RuleList } from "./rule-syntax.ts";
import { BANS, type Ban, findBan } from "./rules/bans.ts";
import { drasticWords } from "./rules/destructive.ts";
import { findHazards, type Hazard } from "./rules/hazards.ts";
import { canonicalWords, namesMoreTasks } from "./subcommands.ts";

export interface UserRules extends Readonly<Record<RuleList, readonly Bytes[]>> {
  readonly allowEdits: boolean;
}

/** What the user has ruled, in the options and by answering "always". */
export class Permissions {
  readonly allowsEdits: boolean;
  /** What each answer of "always" granted. Deleting one takes it back. */
  readonly remembered = new Set<readonly Grant[]>();
  readonly #deny: Rule[];
  readonly #unban: Rule[];
  readonly #allow: Rule[];

  constructor(rules: UserRules, home: Bytes | undefined) {
    const parse = (list: RuleList): Rule[] => rules[list].map((rule, index) => parseRule(rule, list, index, home));
    this.#deny = parse("deny");
    this.#unban = parse("unban");
    this.#allow = parse("allow");
    this.allowsEdits = rules.allowEdits;
  }

  /** The names of all that is refused whatever is approved. */
  get refused(): Bytes[] {
    const bans = BANS.flatMap(({ names }) => names).filter((name) => !this.#lifts(name, wordsOf(name)));
    return bans.concat(this.#deny.map(({ words }) => words.join(" ")));
  }

  /** Whether files may be made and appended to. */
  get allowsAdditions(): boolean {
    return this.#hasGrant(({ kind }) => kind === "edits");
  }

  get deniesAny(): boolean {
    return this.#deny.length > 0;
  }

  banOn(words: readonly Bytes[]): { name: string; ban: Ban } | undefined {
    const found = findBan(programOf(words[0]), words.slice(1));
    return found && !this.#lifts(found.name, words) ? found : undefined;
  }

  denialOf(words: readonly Bytes[]): Bytes | undefined {
    return this.#deny.find((rule) => resembles(words, rule))?.words.join(" ");
  }

  /** A rule covers a destructive command only if it is destructive in the same way itself. */
  allows(argv: readonly Operand[], hazards: readonly Hazard[]): boolean {
    const words = canonicalWords(argv);
    const destructions = hazards.filter(({ kind }) => kind === "destroys");
    return this.#allow.some((rule) => {
      if (destructions.length === 0) return covers(rule, words) || covers(rule, textsOf(argv));
      const named = findHazards(rule.words, (word) => words.includes(word));
      if (!destructions.every((one) => named.includes(one))) return false;
      if (covers(rule, words)) return true;
      const [name, ...plain] = rule.words.filter(isNoOption);
      const operands = words.slice(1).filter(isNoOption);
      return !rule.whole && (name === words[0] || name === argv[0].text) && startsWith(operands, plain);
    });
  }

  /** Only a rule that spells out the file, or the option that shows the secret, lets a command read one. */
  allowsSecret(argv: readonly Operand[], word: Bytes): boolean {
    const words = canonicalWords(argv);
    return this.#allow.some((rule) => rule.words.includes(word) && covers(rule, words));
  }

  /** A task that was approved for good covers no more hazards or drastic options than it had then. */
  remembersTask(argv: readonly Operand[], hazards: readonly Hazard[]): boolean {
    const words = canonicalWords(argv);
    return this.#hasGrant(
      (task) =>
        task.kind === "task" &&
        startsWith(words, task.words) &&
        !namesMoreTasks(words, task.approved) &&
        hazards.every((hazard) => task.hazards.includes(hazard)) &&
        drasticWords(words).every((word) => drasticWords(task.approved).includes(word)),
    );
  }

  remembersExactly(command: Bytes): boolean {
    return this.#hasGrant((grant) => grant.kind === "exact" && grant.command === command);
  }

  remembersFile(path: Bytes): boolean {
    return this.#hasGrant((grant) => grant.kind === "edits" && grant.files.includes(path));
  }

  #hasGrant(fits: (grant: Grant) => boolean): boolean {
    for (const grants of this.remembered) if (grants.some(fits)) return true;
    return false;
  }

  #lifts(ban: string, words: readonly Bytes[]): boolean {
    return this.#unban.some((rule) => resembles(words, rule) || resembles(wordsOf(ban), rule));
  }
}

function isNoOption(word: Bytes): boolean {
  return !word.startsWith("-");
}

function startsWith(words: readonly Bytes[], start: readonly Bytes[]): boolean {
  return start.every((word, at) => word === words[at]);
}

/** The narrow reading that an allowance needs. */
function covers(rule: Rule, words: readonly Bytes[]): boolean {
  if (rule.fits?.(words.join(" "))) return true;
  return startsWith(words, rule.words) && (!rule.whole || words.length === rule.words.length);
}

/** The wide reading that a refusal needs: any path to the program, and options anywhere. */
function resembles(words: readonly Bytes[], { words: [name, ...rest], fits }: Rule): boolean {
  const program = programOf(words[0]);
  const args = words.slice(1);
  if (fits) {
    const plain = canonicalWords([program, ...args].map((text) => ({ kind: "known", text })));
    if ([words, plain, plain.filter(isNoOption)].some((reading) => fits(reading.join(" ")))) return true;
  }
  if (program !== programOf(name)) return false;
  const flags = rest
    .filter((word) => !isNoOption(word))
    .flatMap((word) => (/^-[A-Za-z]{2,3}$/.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word]));
  return (
    leadsWith(args, rest.filter(isNoOption)) && flags.every((flag) => args.includes(flag) || mentionsFlag(args, flag))
  );
}
