import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { Process } from "../kernel/process.ts";
import type { Guard } from "../kernel/system.ts";
import type { Context } from "./context.ts";
import { pipeInto } from "./findings.ts";
import { effectsOf, Judge } from "./judge.ts";
import { known, quote, spell } from "./operand.ts";
import { refusal } from "./refusals.ts";
import { hasHarmlessValues, steeringReason } from "./rules/variables.ts";
import { Walk } from "./walk.ts";

const SPELL_IT_OUT =
  "That did not show in the script, which ran without approval. Spell the command out, so that it can be approved";
/** Stands for the input of an `xargs`, whose files were looked through when the script was judged. */
const CHECKED_LISTING = { roots: [known("/dev/null")], links: false, hidden: false };

type MakeContext = (process: Process, bansOnly: boolean) => Context;

/** Judges each command again once it is expanded, by the same table, and ends the run if it does not pass. */
export class GateCheck implements Guard {
  readonly #makeContext: MakeContext;
  readonly #vouched: ReadonlySet<Bytes> | undefined;
  /** The argv of each program that was allowed whatever it does, such as a script that a rule names. */
  readonly #allowedPrograms = new WeakSet<readonly Bytes[]>();

  /** Without `vouched`, the script was approved. */
  constructor(makeContext: MakeContext, vouched: ReadonlySet<Bytes> | undefined) {
    this.#makeContext = makeContext;
    this.#vouched = vouched;
  }

  /** Commands that touch no file are settled without a promise. */
  command(process: Process, words: readonly Bytes[], assigned: readonly Bytes[]): Maybe<void> {
    if (words.length === 0) return;
    const context = this.#context(process);
    const judge = new Judge(context);
    const argv = words.map(known);
    const { runs, beyond, paths, assigns = [], usesRepository } = effectsOf({ argv, input: {} });
    judge.refuses(words, true);
    // The values in `NAME=value command` are not passed here. They were judged with the script.
    const variables = assigned.filter((name) => !hasHarmlessValues(name)).concat(assigns);
    if (variables.some(steeringReason)) judge.variables(variables, quote(spell(argv)));
    enforce(context);
    const harmless = !beyond && !paths?.length && !usesRepository;
    if (!runs && (context.bansOnly || (harmless && context.places.isInside(process.cwd)))) return;
    const input = { listing: this.#vouched?.has(pipeInto(words[0])) ? CHECKED_LISTING : undefined };
    const scope = { directories: [process.cwd], functions: new Map(), gated: true };
    return new Walk(context, process).commands.invoke({ argv, input }, scope).then(() => {
      enforce(context);
      if (beyond && !runs) this.#allowedPrograms.add(words);
    });
  }

  redirect(process: Process, path: Bytes, writes: boolean, appends: boolean): Maybe<void> {
    const context = this.#context(process);
    if (context.bansOnly) return;
    const operator = appends ? ">>" : writes ? ">" : "<";
    return new Judge(context)
      .redirect(known(path), operator, { cwd: process.cwd, gated: true })
      .then(() => enforce(context));
  }

  forSourcedCode(): Guard {
    return new GateCheck(this.#makeContext, undefined);
  }

  #context(process: Process): Context {
    let bansOnly = this.#vouched === undefined;
    for (let above: Process | undefined = process; above && !bansOnly; above = above.parent) {
      bansOnly = this.#allowedPrograms.has(above.argv);
    }
    return { vouched: this.#vouched ?? new Set(), ...this.#makeContext(process, bansOnly) };
  }
}

function enforce({ findings, bansOnly }: Context): void {
  if (findings.verdict === "deny") throw refusal(findings);
  if (findings.verdict === "ask" && !bansOnly) throw refusal(findings, SPELL_IT_OUT);
}
