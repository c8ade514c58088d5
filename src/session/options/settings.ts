import { check, OptionError } from "../../base/shape.ts";
import { type Limits, SANDBOX_LIMITS, WORKSPACE_LIMITS } from "../../kernel/limits.ts";
import { BASH_OPTIONS } from "./option-shapes.ts";
import type { BashOptions, PolicyOptions } from "./options.ts";

/** The options, checked, beside the values that depend on the form. */
export interface Settings {
  readonly options: Readonly<BashOptions>;
  readonly form: "sandbox" | "workspace";
  readonly limits: Readonly<Limits>;
  readonly policy: PolicyOptions | undefined;
  readonly isolation: "auto" | "required" | "off";
  readonly engine: Engine;
  /** The option that makes the session run programs of the host, if any does. */
  readonly runsPrograms: "workspace" | "commands" | "engine" | undefined;
  readonly shared: boolean;
  readonly hasCapability: boolean;
  readonly autoBackgroundSecs: number;
}

/** What follows from the option `engine`. */
export interface Engine {
  /** The host's program that runs scripts. Without one, the built-in shell does. */
  readonly program: "bash" | undefined;
  /** Whether each command passes the gate, where the second check, the counted limits and the built-in commands are. */
  readonly gated: boolean;
}

const ENGINES: Readonly<Record<NonNullable<BashOptions["engine"]>, Engine>> = {
  builtin: { program: undefined, gated: true },
  system: { program: "bash", gated: false },
};

export const LACKS_CAPABILITY = 'refused: this agent lacks the "bash" capability';

export function settle(options: BashOptions): Settings {
  check(BASH_OPTIONS, options);
  const isWorkspace = options.workspace !== undefined;
  if (options.worktree && !isWorkspace) throw new OptionError(["worktree"], 'option "worktree" needs a "workspace"');
  const engine = ENGINES[options.engine ?? "builtin"];
  const policy = options.policy ?? isWorkspace;
  return {
    options,
    form: isWorkspace ? "workspace" : "sandbox",
    limits: limitsFor(isWorkspace ? WORKSPACE_LIMITS : SANDBOX_LIMITS, options.limits),
    policy: policy === true ? {} : policy || undefined,
    isolation: options.isolation ?? (isWorkspace ? "off" : "auto"),
    engine,
    runsPrograms: isWorkspace ? "workspace" : options.commands?.length ? "commands" : engine.program && "engine",
    shared: options.shared ?? false,
    hasCapability: options.capabilities?.includes("bash") ?? true,
    autoBackgroundSecs: options.autoBackgroundSecs ?? 60,
  };
}

function limitsFor(defaults: Readonly<Limits>, given: Partial<Limits> | undefined): Readonly<Limits> {
  if (!given) return defaults;
  const set = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return { ...defaults, maxJobTimeSecs: given.maxExecutionTimeSecs ?? defaults.maxJobTimeSecs, ...set };
}
