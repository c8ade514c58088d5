import type { Bytes } from "../base/bytes.ts";
import { Conduct } from "./conduct.ts";
import type { Context, Invocation, Site } from "./context.ts";
import { type Effects, type Listing, type PathUse, unexplained } from "./effects.ts";
import type { Findings } from "./findings.ts";
import { Foresight } from "./foresight.ts";
import { isKnown, isStandardName, type Operand, programOf, quote, spell, textsOf } from "./operand.ts";
import { isInGit, type Places } from "./places.ts";
import { PROXIED } from "./rules/bans.ts";
import { RULES_BY_NAME } from "./rules/index.ts";
import { PUBLIC_FILES, queryEffects } from "./rules/queries.ts";
import { steeringReason } from "./rules/variables.ts";
import { isSecretFile } from "./secret-files.ts";

const OUTSIDE = "which is outside the workspace";
const CHANGES_DIRECTORY = new Set(["cd", "pushd", "popd"]);

export function effectsOf({ argv, input }: Invocation): Effects {
  const [name, ...args] = argv;
  const program = programOf(name.text);
  const described = queryEffects(program, args) ?? RULES_BY_NAME.get(program)?.describe(args, input);
  if (described && isStandardName(name.text)) return described;
  return { ...unexplained(args), runs: described?.runs };
}

/** Applies the policy's table to one command or redirect at a time: the first row that fits decides. */
export class Judge {
  readonly foresight = new Foresight();
  readonly #conduct: Conduct;
  readonly #context: Context;
  readonly #findings: Findings;
  readonly #places: Places;

  constructor(context: Context) {
    this.#context = context;
    this.#findings = context.findings;
    this.#places = context.places;
    this.#conduct = new Conduct(context, this.foresight);
  }

  /** Once the whole script is judged: asks now if the gate could otherwise stop it with its work half done. */
  conclude(): void {
    const doubt = this.#findings.verdict === "allow" ? this.foresight.doubt : undefined;
    if (doubt) this.#ask(`${doubt} names files that are not known beforehand, in a script that changes things`);
  }

  /** Judges the command itself, not what it runs in turn, and gives the directory in which it does that. */
  async command(invocation: Invocation, effects: Effects, site: Site): Promise<Bytes | undefined> {
    const { argv } = invocation;
    const spelled = spell(argv);
    const shown = quote(spelled);
    this.#findings.commands.add(spelled);
    if (this.refuses(textsOf(argv), site.gated) || this.#context.bansOnly) return site.cwd;
    if (!isKnown(argv[0])) {
      this.unreadable(`${shown} runs a command whose name is not known beforehand`);
      return site.cwd;
    }
    if (this.#context.confined) {
      await this.#conduct.confinedCommand(invocation, site, shown);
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
    const paths = effects.paths?.flatMap((use) => [use, ...this.#likelyUses(use)]);
    for (const use of paths ?? []) {
      const access = use.access === "mention" && effects.beyond ? "change" : use.access;
      clear = (await this.#path(use, access, here, shown, invocation.listing)) && clear;
    }
    if (clear) await this.#conduct.command(invocation, { ...effects, paths }, here, shown);
    return cwd;
  }

  /** The first row, which needs no files. Says whether the command is refused. */
  refuses(words: readonly Bytes[], direct: boolean): boolean {
    const { permissions, builtInCurl, confined } = this.#context;
    const isBuiltIn = words[0] === "curl" && (direct ? builtInCurl.direct : builtInCurl.wrapped);
    const isProxied = confined && PROXIED.includes(programOf(words[0]));
    const banned = isBuiltIn || isProxied ? undefined : permissions.banOn(words);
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

  async redirect(target: Operand, operator: string, site: Site): Promise<void> {
    if (this.#context.bansOnly || this.#context.confined) return;
    for (const path of this.foresight.likelyPaths(target)) await this.redirect(path, operator, site);
    const shown = quote(`${operator} ${spell([target])}`);
    const use: PathUse = {
      operand: target,
      access: operator === "<" ? "read" : "write",
      adds: operator.endsWith(">>"),
    };
    if (target.kind === "hidden") this.#ask(`${shown} names a file that cannot be checked before it runs`);
    if (target.kind === "hidden" || !(await this.#path(use, use.access, site, shown))) return;
    const read = operator.startsWith("<") && isKnown(target) ? this.#places.absolute(site.cwd, target.text) : undefined;
    if (read && (await isSecretFile(this.#places, read))) this.#ask(`${shown} reads a file that may hold secrets`);
    else if (this.#conduct.edits(use)) await this.#conduct.edit([use], site, shown);
  }

  /** A path that the shell itself looks at, for a glob or a test. */
  async look(operand: Operand, site: Site, shown: Bytes): Promise<void> {
    if (operand.kind === "hidden") this.#ask(`${shown} names a file that cannot be checked before it runs`);
    else await this.#path({ operand, access: "read" }, "read", site, shown);
    for (const path of this.foresight.likelyPaths(operand)) await this.look(path, site, shown);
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
      this.foresight.assigned(name);
      const reason = steeringReason(name);
      if (reason) clear = this.#ask(`${shown} sets ${name}, which ${reason}`);
    }
    return clear;
  }

  /** Bash runs a `$(…)` that it meets in the value of a variable, when it takes that as arithmetic or as a name. */
  evaluation(shown: Bytes): void {
    this.#ask(`${shown} evaluates text that cannot be checked before it runs`);
  }

  /** For code that cannot be read beforehand. A jail bounds that too, but knows nothing of the user's `deny`. */
  unreadable(reason: Bytes): void {
    if (this.#context.permissions.deniesAny) this.#findings.insist(reason);
    else this.#findings.ask(reason);
  }

  /** Judging these beforehand turns what the gate would refuse into a question. */
  #likelyUses(use: PathUse): PathUse[] {
    return this.foresight.likelyPaths(use.operand).map((operand) => ({ ...use, operand }));
  }

  #ask(reason: Bytes): false {
    this.#findings.ask(reason);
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
    this.foresight.path(use.operand, shown);
    const whole = kind === "known" || kind === "listed";
    // Of a word with an expansion, the directory before that is known.
    const given = whole ? text : text.slice(0, text.lastIndexOf("/", text.indexOf("$")) + 1);
    const path = given === "" ? undefined : this.#places.absolute(site.cwd, given);
    if (path === undefined) return true;
    const real = await this.#places.real(path);
    const writes = access === "write" || access === "change";
    if (!this.#places.isInside(real)) {
      if (access === "read" && PUBLIC_FILES.test(path)) return true;
      if (use.access === "mention" && !(await this.#places.isPlausible(real))) return true;
      return this.#ask(`${shown} ${access === "write" ? "writes" : "reaches"} ${real}, ${OUTSIDE}`);
    }
    if (writes && isInGit(real)) return this.#ask(`${shown} may write into .git`);
    if (!whole || !(use.follows || (kind === "listed" && listing))) return true;
    const surprise = await this.#places.surprise(real, kind === "listed" ? listing : undefined, writes);
    return surprise === undefined || this.#ask(`${shown} would reach ${surprise}`);
  }
}
