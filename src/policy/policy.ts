import { type Bytes, decode } from "../kernel/bytes.ts";
import type { Maybe } from "../kernel/maybe.ts";
import type { Process } from "../kernel/process.ts";
import type { Guard } from "../kernel/system.ts";
import { Halt } from "../kernel/unwind.ts";
import { Findings, pipeInto, quote } from "./findings.ts";
import { type Court, effectsOf, Judge } from "./judge.ts";
import { known, spell } from "./operand.ts";
import { describeGrant, Permissions, type UserRules } from "./permissions.ts";
import { Places, type Territory } from "./places.ts";

import { Walk } from "./walk.ts";

export interface PolicySettings extends UserRules {
  readonly territory: Territory;
  readonly home: Bytes | undefined;
  /** Whether the built-in interpreter runs the scripts, so that the gate sees each command. */
  readonly gated: boolean;
  readonly builtInCurl: Court["builtInCurl"];
}

/** The policy of one session, with what it has been told to remember. */
export class Policy {
  readonly #settings: PolicySettings;
  readonly #permissions: Permissions;

  constructor(settings: PolicySettings) {
    this.#settings = settings;
    this.#permissions = new Permissions(settings);
  }

  /** What is refused whatever is approved. */
  get refused(): Bytes[] {
    return this.#permissions.refused.filter((name) => name !== "curl" || !this.#settings.builtInCurl.direct);
  }

  /** Judges a script as if `process` were to run it. */
  async judge(process: Process, script: Bytes): Promise<Findings> {
    const court = this.#court(process, false);
    const scope = { directories: [process.cwd], functions: new Map(), gated: this.#settings.gated };
    await new Walk(court, process, this.#settings.home).shell(script, scope);
    return court.findings;
  }

  remember({ grants }: Findings): void {
    for (const grant of grants) this.#permissions.grant(grant);
  }

  /** The second check for a script that ran unasked: all that it comes to do must be allowed as well. */
  guardUnasked({ vouched }: Findings): Guard {
    return {
      command: (process, argv, assigned) => this.#checkCommand(process, argv, assigned, vouched),
      redirect: async (process, path, writes) => {
        const court = this.#court(process, false, vouched);
        await new Judge(court).redirect(known(path), writes, { cwd: process.cwd, gated: true });
        enforce(court);
      },
      forSourcedCode: () => this.guardApproved(),
    };
  }

  /** The second check for a script that was approved: the bans and `deny`. */
  guardApproved(): Guard {
    const guard: Guard = {
      command: (process, argv) => this.#checkCommand(process, argv, [], undefined),
      redirect: () => undefined,
      forSourcedCode: () => guard,
    };
    return guard;
  }

  /** `vouched` is missing for an approved script. Most commands are settled without a promise. */
  #checkCommand(
    process: Process,
    words: readonly Bytes[],
    assigned: readonly Bytes[],
    vouched: ReadonlySet<Bytes> | undefined,
  ): Maybe<void> {
    if (words.length === 0) return;
    const court = this.#court(process, vouched === undefined, vouched ?? new Set());
    const judge = new Judge(court);
    const argv = words.map(known);
    const effects = effectsOf({ argv, input: {} });
    judge.refuses(words, true);
    if (assigned.length > 0) judge.variables(assigned, quote(spell(argv)));
    enforce(court);
    const { runs, beyond, paths, assigns, usesRepository } = effects;
    const harmless = !beyond && !paths?.length && !assigns?.length && !usesRepository;
    if (!runs && (court.bansOnly || (harmless && court.places.isInside(process.cwd)))) return;
    // Where its input comes from was judged with the script, as were the files that it would name.
    const listing = vouched?.has(pipeInto(words[0]))
      ? { roots: [known("/dev/null")], links: false, hidden: false }
      : undefined;
    const scope = { directories: [process.cwd], functions: new Map(), gated: true };
    const walk = new Walk(court, process, this.#settings.home);
    return walk.commands.invoke({ argv, input: { listing } }, scope).then(() => enforce(court));
  }

  #court(process: Process, bansOnly: boolean, vouched?: ReadonlySet<Bytes>): Court {
    const { territory, builtInCurl } = this.#settings;
    const places = new Places(process.fs, territory);
    return {
      permissions: this.#permissions,
      places,
      findings: new Findings(),
      start: process.cwd,
      builtInCurl,
      bansOnly,
      vouched,
    };
  }
}

function enforce({ findings, bansOnly }: Court): void {
  if (findings.verdict === "deny") throw refusal(findings);
  if (findings.verdict === "allow" || bansOnly) return;
  throw refusal(
    findings,
    "That did not show in the script, which ran without approval. Spell the command out, so that it can be approved",
  );
}

/** Ends a run with what was refused and why, and then `advice`. */
export function refusal(findings: Findings, advice?: Bytes): Halt {
  const sentences = advice === undefined ? findings.reasons : [findings.reasons.join("; "), advice];
  return new Halt("denied", decode(`denied: ${sentences.join(". ")}.`));
}

/** The options that would let the script run unasked, as far as there are such. */
export function waysToAllow({ grants }: Findings): Bytes[] {
  const rules = new Set(grants.map(describeGrant).filter((rule) => rule !== undefined));
  const ways = [...rules].map((rule) => `add "${rule}" to policy.allow (--allow "${rule}")`);
  if (grants.includes("edits")) ways.push("set policy.allowEdits (--allow-edits)");
  return ways.length > 0
    ? ways
    : ["add a rule to policy.allow (--allow) or a directory to policy.trustedDirs (--trust)"];
}
