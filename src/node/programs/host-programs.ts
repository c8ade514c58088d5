import { type Bytes, encode } from "../../base/bytes.ts";
import { Condition } from "../../base/maybe.ts";
import { basename, dirname, isAbsolute, joinPath, resolvePath } from "../../base/path.ts";
import { OptionError } from "../../base/shape.ts";
import type { MountTable } from "../../fs/mount-table.ts";
import type { Process } from "../../kernel/process.ts";
import type { Run } from "../../kernel/run.ts";
import type { Command, Environment } from "../../kernel/system.ts";
import type { HostPrograms, SessionJail } from "../../session/programs/host-programs.ts";
import type { Setup } from "../../session/setup.ts";
import { findExecutable, isExecutable, runsNatively } from "../os/executables.ts";
import { writeGitIdentity } from "../os/git-identity.ts";
import type { Pty } from "../terminal/pty.ts";
import { hostProcesses } from "./host-processes.ts";
import type { Launch, Launcher } from "./launch.ts";
import { PidProxies } from "./pid-proxies.ts";
import type { ProgramOptions } from "./program.ts";
import { Supervisor } from "./supervisor.ts";
import { unattended } from "./unattended.ts";

export interface NodePrograms extends HostPrograms {
  /** Runs a program as `process`, which gives it its directory, descriptors and signals. */
  run(process: Process, program: Pick<Launch, "file" | "argv" | "env">, options?: ProgramOptions): Promise<number>;
}

/** How a session's programs are started, beyond what the shell gives them. */
interface Conditions {
  readonly launcher?: Launcher;
  readonly jail?: SessionJail;
  readonly variables?: Environment;
  adjustEnvironment?(env: Map<Bytes, Bytes>): void;
}

/** For a workspace, a sandbox with `commands`, and the system engine. */
export async function openHostPrograms(setup: Setup, mounts: MountTable): Promise<HostPrograms> {
  const { platform, workspace } = setup;
  const programs = findPrograms(setup);
  const conditions = workspace ? await inWorkspace(setup, mounts) : await inSandbox(setup, mounts, programs);
  const { launcher, jail, variables = new Map() } = conditions;
  const supervisor = new Supervisor(platform, await setup.temporary());
  setup.onClose(() => supervisor.release());
  const proxies = new PidProxies();
  setup.onClose(() => proxies.close());
  const showsPids = workspace !== undefined && !jail;

  const terminals = new WeakMap<Run, Pty>();
  const supervise = (process: Process, launch: Launch, options: ProgramOptions | undefined): Promise<number> =>
    supervisor.run(process, terminals.get(process.run)?.attach(process, launch) ?? launch, options);

  const run: NodePrograms["run"] = async (process, { file, argv, env: given }, options) => {
    const env = unattended(process, given);
    conditions.adjustEnvironment?.(env);
    const launch = { file, argv, env, cwd: process.directory?.hasMoved ? process.directory.link : process.cwd };
    await process.wait(proxies.ready());
    const start = (prepared: Launch): Promise<number> => supervise(process, prepared, options);
    return launcher ? launcher.launch(launch, process, start) : start(launch);
  };
  const command =
    (file: Bytes): Command =>
    (process) => {
      const started = new Condition();
      if (showsPids) process.hostStart = started.next();
      const onStart = (pid: number): void => {
        if (showsPids) process.hostPid = pid;
        started.notify();
      };
      return run(process, { file, argv: process.argv, env: process.env }, { onStart }).finally(() => started.notify());
    };
  const executable = async (path: Bytes, process: Process): Promise<Command | undefined> => {
    const absolute = isAbsolute(path) ? path : joinPath(process.cwd, path);
    const real = launcher ? await process.fs.realpath(path) : platform.posix ? absolute : resolvePath("/", absolute);
    const mount = mounts.mountOf(real);
    const { onHost } = mount.store;
    const file = onHost && joinPath(platform.toVirtual(onHost.root), real.slice(joinPath(mount.path, "").length));
    if (!file || !runsNatively(file, platform)) return undefined;
    // A script sees the path that it was started by as its $0.
    return command(platform.posix && (jail || file === real) ? path : file);
  };
  const registered = new Map([...programs].map(([name, file]) => [name, command(file)]));
  const opened: NodePrograms = {
    registered,
    jail,
    variables,
    processes: showsPids ? hostProcesses(platform, proxies, !launcher) : undefined,
    isExecutable: launcher || !platform.posix ? undefined : (path) => isExecutable(path, platform),
    executable,
    run,
    async openTerminal(process, display, outside) {
      const { Pty } = await import("../terminal/pty.ts");
      const pty = await Pty.open(process.run, display, platform, outside ? undefined : await launcher?.root?.(process));
      terminals.set(process.run, pty);
      return pty;
    },
    async openSystemEngine(start, outside) {
      const { openOutsideEngine, openSystemEngine } = await import("../system-engine/system-engine.ts");
      if (!outside) return openSystemEngine(setup, opened, start);
      const runOutside: NodePrograms["run"] = (process, program, options) =>
        supervise(process, { ...program, env: unattended(process, program.env), cwd: process.cwd }, options);
      return openOutsideEngine(setup, { run: runOutside }, start);
    },
  };
  return opened;
}

function findPrograms({ settings, platform }: Setup): Map<Bytes, Bytes> {
  const programs = new Map<Bytes, Bytes>();
  for (const name of settings.options.commands ?? []) {
    const file = findExecutable(encode(name), platform);
    if (!file) throw new OptionError(["commands"], `the host program "${name}" was not found on PATH`);
    programs.set(basename(platform.acceptPath(encode(name))), file);
  }
  return programs;
}

async function inWorkspace(setup: Setup, mounts: MountTable): Promise<Conditions> {
  const { confinement, obstacle, platform } = setup;
  const hasMounts = Boolean(setup.settings.options.filesystem?.mounts?.length);
  if (!confinement && !obstacle && !hasMounts) return {};
  const { acceptUnconfined, ConfinedWorkspace, ISOLATION_OFF, translate } = await import("../jail/isolation.ts");
  if (confinement instanceof ConfinedWorkspace) return confinement.isolate(setup, mounts);
  acceptUnconfined(setup, obstacle ?? ISOLATION_OFF);
  return hasMounts ? translate(mounts, platform, undefined) : {};
}

async function inSandbox(setup: Setup, mounts: MountTable, programs: ReadonlyMap<Bytes, Bytes>): Promise<Conditions> {
  const { platform, settings } = setup;
  const { program: shell } = settings.engine;
  const git = programs.get("git") ?? (shell && findExecutable("git", platform));
  const identity =
    git && platform.toVirtual(await writeGitIdentity(platform.toHost(git), (await setup.temporary()).path));

  const bash = shell && findExecutable(shell, platform);
  const { isolateSandbox } = await import("../jail/isolation.ts");
  const chosen = await isolateSandbox(setup, mounts, [...programs.values(), ...(bash ? [bash] : [])], identity);
  const homes = [...new Set([...programs.values()].map(dirname))];
  const adjustEnvironment = (env: Map<Bytes, Bytes>): void => {
    // One program may run another: `npm` is a script for the `node` on PATH.
    const path = env.get("PATH")?.split(":") ?? ["/usr/bin", "/bin"];
    env.set("PATH", [...homes.filter((home) => !path.includes(home)), ...path].join(":"));
    if (!chosen.jail && !env.has("TMPDIR")) env.set("TMPDIR", "/tmp");
    for (const [name, value] of chosen.variables ?? []) if (!env.has(name)) env.set(name, value);
  };
  return { launcher: chosen.launcher, jail: chosen.jail, adjustEnvironment };
}
