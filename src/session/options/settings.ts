import { check, OptionError } from "../../base/shape.ts";
import { type Limits, SANDBOX_LIMITS, WORKSPACE_LIMITS } from "../../kernel/limits.ts";
import type { Obstacle } from "../host.ts";
import { BASH_OPTIONS } from "./option-shapes.ts";
import type { Backend, BashOptions, PolicyOptions } from "./options.ts";

/** The options, checked, beside the values that depend on the form. */
export interface Settings {
  readonly options: Readonly<BashOptions>;
  readonly form: "sandbox" | "workspace";
  readonly limits: Readonly<Limits>;
  readonly policy: PolicyOptions | undefined;
  readonly isolation: "auto" | "required" | "off";
  /** Whether a workspace works unasked in a jail. */
  readonly auto: boolean;
  /** Why auto mode was wanted and cannot be had, and how to get it. */
  readonly autoNotice: string | undefined;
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

/** These are counted by the built-in interpreter, and nothing counts them in the host's bash. */
export const COUNTED_LIMITS: readonly (keyof Limits)[] = [
  "maxCommandCount",
  "maxLoopIterations",
  "maxMemorySize",
  "maxDepth",
  "maxProcesses",
];

export const LACKS_CAPABILITY = 'refused: this agent lacks the "bash" capability';

/** `obstacle` is given once it is known that a workspace cannot be confined. */
export function settle(options: BashOptions, obstacle?: Obstacle): Settings {
  check(BASH_OPTIONS, options);
  const isWorkspace = options.workspace !== undefined;
  if (options.worktree && !isWorkspace) throw new OptionError(["worktree"], 'option "worktree" needs a "workspace"');
  checkSaving(options);
  const policy = options.policy ?? isWorkspace;
  const wantsAuto = isWorkspace && typeof policy === "object" && policy.mode === "auto";
  const isolation = options.isolation ?? (isWorkspace && !wantsAuto ? "off" : "auto");
  const listed = (["writable", "readable", "hidden", "readOnly"] as const).find(
    (name) => options.confinement?.[name]?.length,
  );
  if (listed && listed !== "readOnly" && !wantsAuto && (!isWorkspace || isolation === "off")) {
    const message = `option "confinement.${listed}" needs a workspace in auto mode or with isolation`;
    throw new OptionError(["confinement", listed], message);
  }
  const auto = wantsAuto && !obstacle;
  const engine = ENGINES[options.engine ?? (auto && !needsBuiltinEngine(options) ? "system" : "builtin")];
  return {
    options,
    form: isWorkspace ? "workspace" : "sandbox",
    limits: limitsFor(isWorkspace ? WORKSPACE_LIMITS : SANDBOX_LIMITS, options.limits),
    policy: policy === true ? {} : policy || undefined,
    isolation,
    auto,
    autoNotice:
      wantsAuto && obstacle
        ? `auto mode asks before it runs commands, since they cannot be confined: ${obstacle.problem}. ${obstacle.remedy}`
        : undefined,
    engine,
    runsPrograms: isWorkspace ? "workspace" : options.commands?.length ? "commands" : engine.program && "engine",
    shared: options.shared ?? false,
    hasCapability: options.capabilities?.includes("bash") ?? true,
    autoBackgroundSecs: options.autoBackgroundSecs ?? 60,
  };
}

function checkSaving(options: BashOptions): void {
  const refuse = (name: string, problem: string): never => {
    throw new OptionError([name], `option "${name}" ${problem}`);
  };
  if (options.store && options.session === undefined) refuse("store", 'needs a "session", which names it');
  if (!options.store && options.session !== undefined) refuse("session", 'needs a "store"');
  const name = options.store ? "store" : options.restore && "restore";
  if (!name) return;
  if (options.workspace !== undefined) refuse(name, "is for a sandbox: a workspace's files are the host's");
  if (options.shared && options.engine === "system") refuse(name, 'cannot keep a shared shell of the engine "system"');
}

function needsBuiltinEngine({ limits, customCommands = {}, runtimes, filesystem }: BashOptions): boolean {
  const isOnHost = (backend: Backend): boolean =>
    "kind" in backend && (backend.kind === "read_only" ? isOnHost(backend.inner) : backend.kind !== "overlay");
  return (
    COUNTED_LIMITS.some((name) => Number.isFinite(limits?.[name])) ||
    Object.keys(customCommands).length > 0 ||
    (Array.isArray(runtimes) ? runtimes.length > 0 : runtimes === true) ||
    !(filesystem?.mounts ?? []).every(({ backend }) => isOnHost(backend))
  );
}

function limitsFor(defaults: Readonly<Limits>, given: Partial<Limits> | undefined): Readonly<Limits> {
  if (!given) return defaults;
  const set = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return { ...defaults, maxJobTimeSecs: given.maxExecutionTimeSecs ?? defaults.maxJobTimeSecs, ...set };
}
