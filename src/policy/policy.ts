import type { Bytes } from "../base/bytes.ts";
import type { Process } from "../kernel/process.ts";
import type { Guard } from "../kernel/system.ts";
import { Findings } from "./findings.ts";
import { GateCheck } from "./gate-check.ts";
import type { Court } from "./judge.ts";
import { Permissions, type UserRules } from "./permissions.ts";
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
    await new Walk(court, process).shell(script, scope);
    return court.findings;
  }

  remember({ grants }: Findings): void {
    for (const grant of grants) this.#permissions.grant(grant);
  }

  /** The second check. A script that ran unasked brings its findings; one that was approved is held to the bans. */
  guard(unasked?: Findings): Guard {
    return new GateCheck((process, bansOnly) => this.#court(process, bansOnly), unasked?.vouched);
  }

  #court(process: Process, bansOnly: boolean): Court {
    const { territory, builtInCurl, home } = this.#settings;
    const places = new Places(process.fs, territory);
    return {
      permissions: this.#permissions,
      places,
      findings: new Findings(),
      start: process.cwd,
      builtInCurl,
      home,
      bansOnly,
    };
  }
}
