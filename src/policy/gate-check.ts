import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { Process } from "../kernel/process.ts";
import type { Guard } from "../kernel/system.ts";
import { pipeInto, quote } from "./findings.ts";
import { type Court, effectsOf, Judge } from "./judge.ts";
import { known, spell } from "./operand.ts";
import { refusal } from "./refusals.ts";
import { steeringReason } from "./rules/variables.ts";
import { Walk } from "./walk.ts";

const SPELL_IT_OUT =
  "That did not show in the script, which ran without approval. Spell the command out, so that it can be approved";
/** Stands for the input of an `xargs`, whose files were looked through when the script was judged. */
const CHECKED_LISTING = { roots: [known("/dev/null")], links: false, hidden: false };

type Convene = (process: Process, bansOnly: boolean) => Court;

/** Judges each command again once it is expanded, by the same table, and ends the run if it does not pass. */
export class GateCheck implements Guard {
  readonly #convene: Convene;
  readonly #vouched: ReadonlySet<Bytes> | undefined;
  /** The argv of each program that was allowed whatever it does, such as a script that a rule names. */
  readonly #allowedPrograms = new WeakSet<readonly Bytes[]>();

  /** Without `vouched`, the script was approved. */
  constructor(convene: Convene, vouched: ReadonlySet<Bytes> | undefined) {
    this.#convene = convene;
    this.#vouched = vouched;
  }

  /** Commands that touch no file are settled without a promise. */
  command(process: Process, words: readonly Bytes[], assigned: readonly Bytes[]): Maybe<void> {
    if (words.length === 0) return;
    const court = this.#court(process);
    const judge = new Judge(court);
    const argv = words.map(known);
    const { runs, beyond, paths, assigns = [], usesRepository } = effectsOf({ argv, input: {} });
    judge.refuses(words, true);
    const variables = assigned.concat(assigns);
    if (variables.some(steeringReason)) judge.variables(variables, quote(spell(argv)));
    enforce(court);
    const harmless = !beyond && !paths?.length && !usesRepository;
    if (!runs && (court.bansOnly || (harmless && court.places.isInside(process.cwd)))) return;
    const input = { listing: this.#vouched?.has(pipeInto(words[0])) ? CHECKED_LISTING : undefined };
    const scope = { directories: [process.cwd], functions: new Map(), gated: true };
    return new Walk(court, process).commands.invoke({ argv, input }, scope).then(() => {
      enforce(court);
      if (beyond && !runs) this.#allowedPrograms.add(words);
    });
  }

  redirect(process: Process, path: Bytes, writes: boolean): Maybe<void> {
    const court = this.#court(process);
    if (court.bansOnly) return;
    return new Judge(court).redirect(known(path), writes, { cwd: process.cwd, gated: true }).then(() => enforce(court));
  }

  forSourcedCode(): Guard {
    return new GateCheck(this.#convene, undefined);
  }

  #court(process: Process): Court {
    let bansOnly = this.#vouched === undefined;
    for (let above: Process | undefined = process; above && !bansOnly; above = above.parent) {
      bansOnly = this.#allowedPrograms.has(above.argv);
    }
    return { vouched: this.#vouched ?? new Set(), ...this.#convene(process, bansOnly) };
  }
}

function enforce({ findings, bansOnly }: Court): void {
  if (findings.verdict === "deny") throw refusal(findings);
  if (findings.verdict === "ask" && !bansOnly) throw refusal(findings, SPELL_IT_OUT);
}
