import type { Bytes } from "../base/bytes.ts";
import { type Effects, type Input, type Listing, type PathUse, unexplained } from "./effects.ts";
import { type Findings, quote } from "./findings.ts";
import { isKnown, isStandardName, type Operand, programOf, spell, textsOf } from "./operand.ts";
import { type Grant, narrowGrant, type Permissions } from "./permissions.ts";
import { isInGit, isSink, type Places } from "./places.ts";
import { findDestructions } from "./rules/destructive.ts";
import { RULES_BY_NAME } from "./rules/index.ts";
import { steeringReason } from "./rules/variables.ts";
import { INTERPRETERS } from "./subcommands.ts";

/** Where a command runs. */
export interface Site {
  /** Not known after a `cd "$x"`. */
  readonly cwd: Bytes | undefined;
  /** Whether the gate will see the command once it is expanded. */
  readonly gated: boolean;
}

export interface Invocation {
  readonly argv: readonly Operand[];
  readonly input: Input;
  /** Where its `listed` operands come from. */
  readonly listing?: Listing;
}

export interface Court {
  readonly permissions: Permissions;
  readonly places: Places;
  readonly findings: Findings;
  /** Where the script starts. */
  readonly start: Bytes;
  readonly home: Bytes | undefined;
  /** Whether a `curl` that the shell runs, or one that a wrapper runs, is the built-in one. */
  readonly builtInCurl: { readonly direct: boolean; readonly wrapped: boolean };
  /** Only bans and `deny` count, as for a script that was approved. */
  readonly bansOnly: boolean;
  /** At the gate: what was vouched for when the script was judged. */
  readonly vouched?: ReadonlySet<Bytes>;
}

const OUTSIDE = "which is outside the workspace";
const CHANGES_DIRECTORY = new Set(["cd", "pushd", "popd"]);

export function effectsOf({ argv, input }: Invocation): Effects {
  const [name, ...args] = argv;
  const described = RULES_BY_NAME.get(programOf(name.text))?.describe(args, input);
  if (described && isStandardName(name.text)) return described;
  return { ...unexplained(args), runs: described?.runs };
}

/** Applies the policy's table to one command or redirect at a time: the first row that fits decides. */
export class Judge {
  /** Whether anything so far may have changed files. */
  wrote = false;
  readonly #court: Court;
  readonly #findings: Findings;
  readonly #places: Places;

  constructor(court: Court) {
    this.#court = court;
    this.#findings = court.findings;
    this.#places = court.places;
  }

  /** Judges the command itself, not what it runs in turn, and gives the directory in which it does that. */
  async command(invocation: Invocation, effects: Effects, site: Site): Promise<Bytes | undefined> {
    const { argv } = invocation;
    const spelled = spell(argv);
    const shown = quote(spelled);
    this.#findings.commands.add(spelled);
    if (this.refuses(textsOf(argv), site.gated) || this.#court.bansOnly) return site.cwd;
    if (!isKnown(argv[0])) {
      this.#findings.ask(`${shown} runs a command whose name is not known beforehand`);
      return site.cwd;
    }
    let clear = this.variables(effects.assigns ?? [], shown);
    if (effects.evaluates && !site.gated) this.evaluation(shown);
    if (!effects.inert && !effects.runs?.length && argv.some(({ kind }) => kind === "hidden")) {
      clear = this.#ask(`${shown} has operands that cannot be checked before it runs`);
    }
    let cwd = site.cwd;
    for (const directory of effects.directories ?? []) cwd = await this.directory(directory, { ...site, cwd }, shown);
    const here = { ...site, cwd };
    if (!CHANGES_DIRECTORY.has(argv[0].text)) clear = (await this.#workplace(here, effects, shown)) && clear;
    for (const use of effects.paths ?? []) {
      const access = use.access === "mention" && effects.beyond ? "change" : use.access;
      clear = (await this.#path(use, access, here, shown, invocation.listing)) && clear;
    }
    if (clear) await this.#conduct(invocation, effects, here, shown);
    return cwd;
  }

  /** The first row, which needs no files. Says whether the command is refused. */
  refuses(words: readonly Bytes[], direct: boolean): boolean {
    const { permissions, builtInCurl } = this.#court;
    const isBuiltIn = words[0] === "curl" && (direct ? builtInCurl.direct : builtInCurl.wrapped);
    const banned = isBuiltIn ? undefined : permissions.banOn(words);
    const denial = permissions.denialOf(words);
    if (banned) {
      const { name, ban } = banned;
      this.#findings.deny(
        `\`${name}\` is banned: ${ban.reason}. ${ban.instead}. Only the user can lift the ban (policy.unban)`,
      );
    } else if (denial !== undefined) {
      this.#findings.deny(
        `\`${denial}\` is denied by the user's policy (policy.deny). Do without it, or ask the user to run it`,
      );
    }
    return banned !== undefined || denial !== undefined;
  }

  async redirect(target: Operand, writes: boolean, site: Site): Promise<void> {
    if (this.#court.bansOnly) return;
    const shown = quote(`${writes ? ">" : "<"} ${spell([target])}`);
    const use: PathUse = { operand: target, access: writes ? "write" : "read" };
    if (target.kind === "hidden") this.#ask(`${shown} names a file that cannot be checked before it runs`);
    else if ((await this.#path(use, use.access, site, shown)) && this.#edits(use)) await this.#edit(site, shown);
  }

  /** A path that the shell itself looks at, for a glob or a test. */
  async look(operand: Operand, site: Site, shown: Bytes): Promise<void> {
    if (operand.kind === "hidden") this.#ask(`${shown} names a file that cannot be checked before it runs`);
    else await this.#path({ operand, access: "read" }, "read", site, shown);
  }

  /** Judges a move to another directory, and gives that if it is known. */
  async directory(operand: Operand, site: Site, shown: Bytes): Promise<Bytes | undefined> {
    await this.look(operand, site, shown);
    return isKnown(operand) ? this.#places.absolute(site.cwd, operand.text) : undefined;
  }

  /** Says whether all the variables are harmless to set. */
  variables(names: readonly Bytes[], shown: Bytes): boolean {
    let clear = true;
    for (const name of names) {
      const reason = steeringReason(name);
      if (reason) clear = this.#ask(`${shown} sets ${name}, which ${reason}`);
    }
    return clear;
  }

  /** Bash runs a `$(…)` that it meets in the value of a variable, when it takes that as arithmetic or as a name. */
  evaluation(shown: Bytes): void {
    this.#ask(`${shown} evaluates text that cannot be checked before it runs`);
  }

  #ask(reason: Bytes, grant?: Grant): false {
    this.#findings.ask(reason, grant);
    return false;
  }

  async #workplace({ cwd, gated }: Site, effects: Effects, shown: Bytes): Promise<boolean> {
    if (cwd === undefined) return gated || this.#ask(`${shown} runs in a directory that is not known beforehand`);
    const real = await this.#places.real(cwd);
    if (!this.#places.isInside(real)) return this.#ask(`it runs in ${real}, ${OUTSIDE}`);
    const bare = effects.usesRepository && !this.#places.isTrusted(real) && (await this.#places.bareRepository(real));
    return !bare || this.#ask(`${shown} would obey the configuration of the bare repository ${bare}`);
  }

  /** Says whether the path passes. To `change` is to be mentioned by a command that may do anything with it. */
  async #path(
    use: PathUse,
    access: PathUse["access"] | "change",
    site: Site,
    shown: Bytes,
    listing?: Listing,
  ): Promise<boolean> {
    const { kind, text } = use.operand;
    const whole = kind === "known" || kind === "listed";
    // Of a word with an expansion, the directory before that is known.
    const given = whole ? text : text.slice(0, text.lastIndexOf("/", text.indexOf("$")) + 1);
    const path = given === "" ? undefined : this.#places.absolute(site.cwd, given);
    if (path === undefined) return true;
    const real = await this.#places.real(path);
    const writes = access === "write" || access === "change";
    if (!this.#places.isInside(real)) {
      if (use.access === "mention" && !(await this.#places.isPlausible(real))) return true;
      return this.#ask(`${shown} ${access === "write" ? "writes" : "reaches"} ${real}, ${OUTSIDE}`);
    }
    if (writes && isInGit(real)) return this.#ask(`${shown} may write into .git`);
    if (!whole || !(use.follows || (kind === "listed" && listing))) return true;
    const surprise = await this.#places.surprise(real, kind === "listed" ? listing : undefined, writes);
    return surprise === undefined || this.#ask(`${shown} would reach ${surprise}`);
  }

  /** The rows that go by what the command does. */
  async #conduct(invocation: Invocation, effects: Effects, site: Site, shown: Bytes): Promise<void> {
    const { permissions, vouched } = this.#court;
    const { argv, input } = invocation;
    const destructions = findDestructions(programOf(argv[0].text), textsOf(argv.slice(1)));
    const edits = effects.paths?.some((use) => this.#edits(use));
    if (!effects.beyond && !edits && destructions.length === 0) {
      if (!effects.runs?.length) this.#findings.allow(`${shown} only reads`);
      return;
    }
    this.wrote = true;
    const exact = exactForm(argv, input);
    if (permissions.allows(argv, destructions) || vouched?.has(spell(argv))) {
      this.#findings.allow(`${shown} is allowed by a rule`);
    } else if (exact !== undefined && permissions.allowsExactly(exact)) {
      this.#findings.vouched.add(spell(argv));
      this.#findings.allow(`${shown} was approved earlier`);
    } else if (destructions.length > 0) {
      this.#ask(`${shown} ${destructions[0].reason}`, exact === undefined ? undefined : { exact });
    } else if (!effects.beyond) {
      await this.#edit(site, shown);
    } else if (!(await this.#trusts(site, shown))) {
      this.#ask(`${shown} ${effects.beyond}`, narrowGrant(argv, exact));
    }
  }

  #edits({ operand, access }: PathUse): boolean {
    return access === "write" && !(isKnown(operand) && isSink(this.#places.absolute(undefined, operand.text) ?? ""));
  }

  async #edit(site: Site, shown: Bytes): Promise<void> {
    this.wrote = true;
    if (this.#court.permissions.edits) this.#findings.allow(`${shown} only edits files, which is allowed`);
    else if (!(await this.#trusts(site, shown))) this.#ask(`${shown} edits files`, "edits");
  }

  /** Where the cwd is not known, the gate will tell. */
  async #trusts({ cwd = this.#court.start }: Site, shown: Bytes): Promise<boolean> {
    const trusted = this.#places.isTrusted(await this.#places.real(cwd));
    if (trusted) this.#findings.allow(`${shown} runs in a trusted directory`);
    return trusted;
  }
}

/** The command with all the code that it is given, if that is known. An interpreter may take it from its input. */
function exactForm(argv: readonly Operand[], { text }: Input): Bytes | undefined {
  if (!argv.every(isKnown) || (text && !isKnown(text))) return undefined;
  if (text) return `${spell(argv)} <<< ${text.text}`;
  const interpreter = argv.findLastIndex((word) => word.text !== "." && INTERPRETERS.test(programOf(word.text)));
  const args = textsOf(argv.slice(Math.max(interpreter, 0) + 1));
  const readsCode = args.every((word) => word.startsWith("-")) || args.some((word) => /^(?:-s?|\/dev\/.*)$/.test(word));
  return readsCode && (interpreter >= 0 || argv[0].text === ".") ? undefined : spell(argv);
}
