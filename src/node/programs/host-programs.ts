import { type Bytes, encode } from "../../base/bytes.ts";
import { Condition } from "../../base/maybe.ts";
import { basename, dirname, isAbsolute, joinPath, resolvePath } from "../../base/path.ts";
import { OptionError } from "../../base/shape.ts";
import type { MountTable } from "../../fs/mount-table.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command, Environment } from "../../kernel/system.ts";
import { WRITABLE_TEMPORARY } from "../../session/host.ts";
import type { HostPrograms } from "../../session/programs/host-programs.ts";
import type { Setup } from "../../session/setup.ts";
import { findExecutable, isExecutable, runsNatively } from "../os/executables.ts";
import { writeGitIdentity } from "../os/git-identity.ts";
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
  readonly isolated?: boolean;
  readonly variables?: Environment;
  adjustEnvironment?(env: Map<Bytes, Bytes>): void;
}

/** For a workspace, a sandbox with `commands`, and the system engine. */
export async function openHostPrograms(setup: Setup, mounts: MountTable): Promise<HostPrograms> {
  const { platform, workspace } = setup;
  const programs = findPrograms(setup);
  const conditions = workspace ? await inWorkspace(setup, mounts) : await inSandbox(setup, mounts, programs);
  const { launcher, isolated = false, variables = new Map() } = conditions;
  const supervisor = new Supervisor(platform, await setup.temporary());
  setup.onClose(() => supervisor.release());
  const proxies = new PidProxies();
  setup.onClose(() => proxies.close());
  const showsPids = workspace !== undefined && !isolated;

  const run: NodePrograms["run"] = async (process, { file, argv, env: given }, options) => {
    const env = unattended(given);
    conditions.adjustEnvironment?.(env);
    const launch = { file, argv, env, cwd: process.directory?.hasMoved ? process.directory.link : process.cwd };
    await process.wait(proxies.ready());
    return supervisor.run(process, launcher ? await launcher.prepare(launch, process) : launch, options);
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
    return command(platform.posix && (isolated || file === real) ? path : file);
  };
  const registered = new Map([...programs].map(([name, file]) => [name, command(file)]));
  const opened: NodePrograms = {
    registered,
    isolated,
    variables,
    processes: showsPids ? hostProcesses(platform, proxies, !launcher) : undefined,
    isExecutable: launcher || !platform.posix ? undefined : (path) => isExecutable(path, platform),
    executable,
    run,
    openSystemEngine: async (start) =>
      (await import("../system-engine/system-engine.ts")).openSystemEngine(setup, opened, start),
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
  const { isolation, options } = setup.settings;
  const hasMounts = Boolean(options.filesystem?.mounts?.length);
  if (isolation === "off" && !hasMounts) return {};
  const { chooseLauncher } = await import("../jail/isolation.ts");
  const chosen = await chooseLauncher(setup, mounts, [], undefined);
  if (!chosen.isolated) return hasMounts ? chosen : {};
  const temporary = setup.platform.toVirtual((await setup.temporary()).subdirectory(WRITABLE_TEMPORARY));
  return { ...chosen, variables: new Map(options.env?.set?.TMPDIR ? [] : [["TMPDIR", temporary]]) };
}

async function inSandbox(setup: Setup, mounts: MountTable, programs: ReadonlyMap<Bytes, Bytes>): Promise<Conditions> {
  const { platform, settings } = setup;
  const { program: shell } = settings.engine;
  const git = programs.get("git") ?? (shell && findExecutable("git", platform));
  const identity =
    git && platform.toVirtual(await writeGitIdentity(platform.toHost(git), (await setup.temporary()).path));

  const bash = shell && findExecutable(shell, platform);
  const { chooseLauncher } = await import("../jail/isolation.ts");
  const chosen = await chooseLauncher(setup, mounts, [...programs.values(), ...(bash ? [bash] : [])], identity);
  const homes = [...new Set([...programs.values()].map(dirname))];
  const adjustEnvironment = (env: Map<Bytes, Bytes>): void => {
    // One program may run another: `npm` is a script for the `node` on PATH.
    const path = env.get("PATH")?.split(":") ?? ["/usr/bin", "/bin"];
    env.set("PATH", [...homes.filter((home) => !path.includes(home)), ...path].join(":"));
    if (!chosen.isolated && !env.has("TMPDIR")) env.set("TMPDIR", "/tmp");
  };
  return { ...chosen, adjustEnvironment };
}
