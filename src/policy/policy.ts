import type { Bytes } from "../base/bytes.ts";
import type { Process } from "../kernel/process.ts";
import type { Environment, Guard } from "../kernel/system.ts";
import type { Context } from "./context.ts";
import { Findings } from "./findings.ts";
import { GateCheck } from "./gate-check.ts";
import { Permissions, type UserRules } from "./permissions.ts";
import { Places, type Territory } from "./places.ts";
import { PROXIED } from "./rules/bans.ts";
import { Walk } from "./walk.ts";

export interface PolicySettings extends UserRules {
  readonly territory: Territory;
  readonly env: Environment;
  /** Whether the built-in interpreter runs the scripts, so that the gate sees each command. */
  readonly gated: boolean;
  readonly confined: boolean;
  readonly builtInCurl: Context["builtInCurl"];
}

/** The policy of one session, with what it has been told to remember. */
export class Policy {
  readonly #settings: PolicySettings;
  readonly #permissions: Permissions;

  constructor(settings: PolicySettings) {
    this.#settings = settings;
    this.#permissions = new Permissions(settings, settings.env.get("HOME"));
  }

  /** What is refused whatever is approved. */
  get refused(): Bytes[] {
    const { builtInCurl, confined } = this.#settings;
    return this.#permissions.refused.filter(
      (name) => !(name === "curl" && builtInCurl.direct) && !(confined && PROXIED.includes(name)),
    );
  }

  /** Judges a script as if `process` were to run it, or a `foreign` shell, which has no jail, gate or built-in curl. */
  async judge(process: Process, script: Bytes, foreign = false): Promise<Findings> {
    const own = this.#context(process, false, this.#settings.confined && !foreign);
    const context = foreign ? { ...own, foreign, builtInCurl: { direct: false, wrapped: false } } : own;
    const scope = { directories: [process.cwd], functions: new Map(), gated: this.#settings.gated && !foreign };
    const walk = new Walk(context, process);
    await walk.shell(script, scope);
    walk.judge.conclude();
    return context.findings;
  }

  /** Gives what takes it back. */
  remember({ grants }: Findings): () => void {
    const { remembered } = this.#permissions;
    remembered.add(grants);
    return () => void remembered.delete(grants);
  }

  /** The second check. A script that ran unasked brings its findings; one that was approved is held to the bans. */
  guard(unasked?: Findings): Guard {
    return new GateCheck((process, bansOnly) => this.#context(process, bansOnly), unasked?.vouched);
  }

  #context(process: Process, bansOnly: boolean, confined = this.#settings.confined): Context {
    const { territory, builtInCurl, env } = this.#settings;
    const places = new Places(process.fs, territory);
    return {
      permissions: this.#permissions,
      places,
      findings: new Findings(confined),
      confined,
      start: process.cwd,
      builtInCurl,
      env,
      bansOnly,
    };
  }
}
