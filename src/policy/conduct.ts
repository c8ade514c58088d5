import type { Bytes } from "../base/bytes.ts";
import { isWithin } from "../base/path.ts";
import type { Context, Invocation, Site } from "./context.ts";
import { type Effects, type PathUse, UNEXPLAINED } from "./effects.ts";
import { Exposure } from "./exposure.ts";
import type { Foresight } from "./foresight.ts";
import { exactForm, exactGrant, narrowGrant } from "./grants.ts";
import { isKnown, programOf, spell, textsOf } from "./operand.ts";
import { isInGit, isSink } from "./places.ts";
import { findHazards, type Hazard } from "./rules/hazards.ts";
import { summarize } from "./rules/summaries.ts";

/** The rows of the policy's table that go by what a command does, once its paths are known to be inside. */
export class Conduct {
  readonly #foresight: Foresight;
  readonly #context: Context;
  readonly #exposure: Exposure;

  constructor(context: Context, foresight: Foresight) {
    this.#foresight = foresight;
    this.#context = context;
    this.#exposure = new Exposure(context);
  }

  async command(invocation: Invocation, effects: Effects, site: Site, shown: Bytes): Promise<void> {
    const { permissions, findings, vouched, start } = this.#context;
    const { argv, input } = invocation;
    const exact = exactForm(argv, input);
    const remembered = exact !== undefined && permissions.remembersExactly(exact);
    const wasVouched = vouched?.has(spell(argv)) === true;
    if (!remembered && !wasVouched) {
      const secret = await this.#exposure.secret(invocation, effects, site.cwd);
      if (secret && !permissions.allowsSecret(argv, secret.word)) {
        return findings.ask(`${shown} ${secret.reason}`, exactGrant(argv, input));
      }
    }
    const code = effects.beyond ? undefined : await this.#exposure.code(invocation, effects, site.cwd ?? start);
    const beyond = code ? `runs ${code}` : effects.beyond;
    const hazards = beyond && !code ? await this.#hazards(invocation, site) : [];
    const edits = effects.paths?.filter((use) => this.edits(use)) ?? [];
    if (!beyond && edits.length === 0) {
      if (!effects.runs?.length) findings.allow(`${shown} only reads`);
      return;
    }
    this.#foresight.writes(shown);
    if (wasVouched || permissions.allows(argv, hazards)) return findings.allow(`${shown} is allowed by a rule`);
    if (remembered || permissions.remembersTask(argv, hazards)) {
      findings.vouched.add(spell(argv));
      return findings.allow(`${shown} was approved earlier`);
    }
    if (effects.namedInInput && site.cwd !== undefined) findings.vouched.add(spell(argv));
    if (!beyond) return this.edit(edits, site, shown);
    if (hazards.length === 0 && (await this.#trusts(site, shown))) return;
    const reason = hazards[0]?.reason ?? (beyond === UNEXPLAINED ? summarize(textsOf(argv)) : beyond);
    findings.ask(`${shown} ${reason}`, narrowGrant(argv, input, hazards));
  }

  /** In a jail, a command is asked about only for a hazard that neither the jail nor undo covers. */
  async confinedCommand(invocation: Invocation, site: Site, shown: Bytes): Promise<void> {
    const { permissions, findings, vouched } = this.#context;
    const { argv, input } = invocation;
    const all = await this.#hazards(invocation, site);
    const hazards = all.filter(({ contained }) => !contained);
    const losesHistory = hazards.length === 0 && all.length > 0 && (await this.#deletesRepository(invocation, site));
    if (hazards.length === 0 && !losesHistory) return findings.allow("it runs in the jail, and can be undone");
    if (vouched?.has(spell(argv)) || permissions.allows(argv, all))
      return findings.allow(`${shown} is allowed by a rule`);
    const exact = exactForm(argv, input);
    if ((exact !== undefined && permissions.remembersExactly(exact)) || permissions.remembersTask(argv, all)) {
      findings.vouched.add(spell(argv));
      return findings.allow(`${shown} was approved earlier`);
    }
    const reason = hazards[0]?.reason ?? "deletes a repository's history";
    findings.insist(`${shown} ${reason}, which undo cannot mend`, narrowGrant(argv, input, all));
  }

  /** Checkpoints leave git's own directory alone. */
  async #deletesRepository({ argv }: Invocation, { cwd = this.#context.start }: Site): Promise<boolean> {
    const { places, start } = this.#context;
    const program = programOf(argv[0].text);
    if (!/^(?:rm|rimraf|shred)$/.test(program)) return false;
    for (const { text } of argv.slice(1).filter((word) => isKnown(word) && !word.text.startsWith("-"))) {
      const path = await places.real(places.absolute(cwd, text) ?? text);
      if (isWithin(path, start) && (await places.exists(`${start}/.git`))) return true;
      // What lies in the jail's own /tmp goes with the session anyway.
      if (!isWithin(start, path) || path.endsWith(".lock")) continue;
      if (await places.exists(isInGit(path) ? path : `${path}/.git`)) return true;
    }
    return false;
  }

  edits({ operand, access }: PathUse): boolean {
    const { places } = this.#context;
    return access === "write" && !(isKnown(operand) && isSink(places.absolute(undefined, operand.text) ?? ""));
  }

  /** Judges a command or redirect that does nothing but write these files. */
  async edit(uses: readonly PathUse[], site: Site, shown: Bytes): Promise<void> {
    const { permissions, findings, places, vouched } = this.#context;
    this.#foresight.writes(shown);
    if (permissions.allowsEdits) return findings.allow(`${shown} only edits files, which is allowed`);
    if (await this.#trusts(site, shown)) return;
    const files: Bytes[] = [];
    let loses = false;
    let covered = permissions.allowsAdditions;
    for (const { operand, adds, into } of uses) {
      if (adds) continue;
      const path = isKnown(operand) ? places.absolute(site.cwd, operand.text) : undefined;
      const real = path === undefined ? undefined : await places.real(path);
      if (real !== undefined && into && (await places.isDirectory(real))) continue;
      const isNew = real !== undefined && (vouched?.has(`> ${real}`) || !(await places.exists(real)));
      if (real !== undefined && (isNew || !(await places.isDirectory(real)))) files.push(real);
      // The script may make the file and then write it again, which the gate must let pass.
      if (isNew) findings.vouched.add(`> ${real}`);
      loses ||= !isNew;
      covered &&= isNew || (real !== undefined && permissions.remembersFile(real));
    }
    if (covered) findings.allow(`${shown} is an edit that was approved earlier`);
    else
      findings.ask(`${shown} ${loses ? "changes or replaces existing files" : "edits files"}`, {
        kind: "edits",
        files,
      });
  }

  async #hazards({ argv }: Invocation, { cwd }: Site): Promise<Hazard[]> {
    const { places, findings, vouched } = this.#context;
    const words = argv.map((word) => (this.#foresight.isOwnPid(word) ? "$!" : word.text));
    // At the gate `$!` is a number like any other. Each `kill` of the script has passed before it.
    const isKill = programOf(words[0]) === "kill";
    if (isKill && words.includes("$!")) findings.vouched.add("kill $!");
    if (isKill && vouched?.has("kill $!")) return [];
    // The first pass only learns which words the rules want looked up.
    const wanted = new Set<Bytes>();
    const hazards = findHazards(words, (word) => !wanted.add(word));
    if (wanted.size === 0) return hazards;
    const files = new Set<Bytes>();
    for (const word of wanted) {
      const path = places.absolute(cwd, word);
      if (path === undefined || word.includes("$") || (await places.exists(path))) files.add(word);
    }
    return findHazards(words, (word) => files.has(word));
  }

  /** Where the cwd is not known, the gate will tell. */
  async #trusts({ cwd = this.#context.start }: Site, shown: Bytes): Promise<boolean> {
    const { places, findings } = this.#context;
    const trusted = places.isTrusted(await places.real(cwd));
    if (trusted) findings.allow(`${shown} runs in a trusted directory`);
    return trusted;
  }
}
