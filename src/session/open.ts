import { type Bytes, decode, encode, toBytes } from "../base/bytes.ts";
import { lazy, type Maybe } from "../base/maybe.ts";
import { dirname, joinPath, resolvePath } from "../base/path.ts";
import { OptionError } from "../base/shape.ts";
import { Files, type FileUser } from "../fs/files.ts";
import { DescriptorTable } from "../kernel/descriptors.ts";
import { systemError } from "../kernel/errno.ts";
import { type FileSystem, OVERWRITE, SANDBOX_UID } from "../kernel/filesystem.ts";
import { MemoryMeter } from "../kernel/memory.ts";
import { Pacer, WORK_PER_CHECK } from "../kernel/pacer.ts";
import { ProcessTable } from "../kernel/process-table.ts";
import type { Environment, Identity, System } from "../kernel/system.ts";
import { Halt } from "../kernel/unwind.ts";
import { checkUrlRules, createNetwork } from "../net/network.ts";
import { builtinEngine } from "./calls/builtin-engine.ts";
import { type Interpreter, Shells } from "./calls/shells.ts";
import { realDirectory } from "./calls/working-directory.ts";
import { SANDBOX_HOME, startingEnvironment } from "./environment.ts";
import { type Mounts, openMounts } from "./files/mounts.ts";
import type { Host } from "./host.ts";
import type { BashOptions } from "./options/options.ts";
import { type Settings, settle } from "./options/settings.ts";
import { Logs } from "./output/logs.ts";
import { CommandSet } from "./programs/command-set.ts";
import type { HostPrograms } from "./programs/host-programs.ts";
import { ProgramSearch } from "./programs/search.ts";
import { Session } from "./session.ts";
import type { Setup } from "./setup.ts";

const SANDBOX_IDENTITY: Identity = {
  user: "agent",
  group: "agent",
  uid: SANDBOX_UID,
  gid: SANDBOX_UID,
  hostname: "sandbox",
};
const SANDBOX_UMASK = 0o022;

/** Wires a session together. Whatever a plain sandbox does not need is not even loaded. */
export async function openSession(host: Host, options: BashOptions): Promise<Session> {
  const settings = settle(options);
  const cleanUps: (() => Maybe<void>)[] = [];
  const cleanUp = async (): Promise<void> => {
    for (let next = cleanUps.pop(); next; next = cleanUps.pop()) await next();
  };
  try {
    return await assemble(await prepare(host, settings, (next) => void cleanUps.push(next)), cleanUp);
  } catch (error) {
    await cleanUp();
    throw error instanceof Halt ? new Error(error.reason) : error;
  }
}

async function prepare(host: Host, settings: Settings, onClose: Setup["onClose"]): Promise<Setup> {
  const { workspace: directory, worktree } = settings.options;
  const { platform } = host;
  const workspace =
    directory === undefined
      ? undefined
      : await (await host.operatingSystem("workspace")).openWorkspace(directory, worktree, platform, onClose);
  const temporary = lazy(async () => {
    const made = (await host.operatingSystem("workspace")).temporaryDirectory(platform);
    onClose(() => made.close());
    return made;
  });
  return {
    host,
    settings,
    platform,
    memory: new MemoryMeter(settings.limits.maxMemorySize),
    workspace,
    temporary,
    onClose,
  };
}

async function assemble(setup: Setup, cleanUp: () => Promise<void>): Promise<Session> {
  const { settings, workspace, memory, platform } = setup;
  const { options } = settings;
  await checkUrlRules(options.network);
  // Sessions that are opened together come here in step. Each looks at the clock after the work of the one before.
  const turn = new Pacer().tick(WORK_PER_CHECK);
  if (turn) await turn;
  const { env, secrets } = startingEnvironment(setup);
  const commands = new CommandSet(options);
  const mounts = await openMounts(setup, commands);
  const os = settings.runsPrograms ? await setup.host.operatingSystem(settings.runsPrograms) : undefined;
  const host = await os?.openPrograms(setup, mounts.table);
  if (host) commands.register(host.registered);
  for (const [name, value] of host?.variables ?? []) env.set(name, value);

  const spelling = workspace ? platform.acceptPath : platform.acceptDevice;
  const machine = workspace && os?.describeUser();
  const system: System = {
    identity: machine?.identity ?? SANDBOX_IDENTITY,
    memory,
    processes: new ProcessTable(host?.processes),
    programs: new ProgramSearch(setup, commands, mounts.table, host, env.get("PATH") ?? ""),
    network: createNetwork(options.network ?? {}, setup.host.transport),
    filesFor: (process) => new Files(mounts.table, process, spelling),
  };
  const umask = machine?.umask ?? SANDBOX_UMASK;
  const base =
    workspace?.path ?? (await sandboxStart(mounts, new Files(mounts.table, appAsUser(system, "/", umask), spelling)));
  const cwd = resolvePath(base, platform.acceptPath(encode(options.cwd ?? ".")));
  const files = new Files(mounts.table, appAsUser(system, cwd, umask), spelling);
  const makeIfInMemory = (path: Bytes): Promise<void> => makeInMemory(mounts, files, path);
  await furnish(options, files, cwd, env, makeIfInMemory);

  const logs = new Logs(setup, files);
  const surroundings = {
    files,
    env,
    root: workspace?.path ?? cwd,
    ownDirectories: () => (logs.directory ? [logs.directory] : []),
  };
  const approvals =
    settings.policy &&
    (await (await import("./calls/approval.ts")).openApprovals(setup, settings.policy, surroundings));
  const shells = new Shells(await chooseEngine(setup, system, host, env, cwd));
  return new Session({
    settings,
    platform,
    workspace,
    system,
    mounts,
    commands,
    host,
    hasGit: commands.has("git") || (workspace !== undefined && (await isOnPath("git", setup, files, env))),
    environment: env,
    secrets: secrets.and(options.env?.masked),
    umask,
    startDirectory: cwd,
    restoreStartDirectory: () => makeIfInMemory(cwd),
    files,
    logs,
    approvals,
    shells,
    cleanUp,
  });
}

async function chooseEngine(
  setup: Setup,
  system: System,
  host: HostPrograms | undefined,
  env: Environment,
  cwd: Bytes,
): Promise<() => Interpreter> {
  const { engine, shared } = setup.settings;
  if (host && engine.program) return host.openSystemEngine({ env, cwd });
  return builtinEngine({ env, cwd, expandAliases: shared, system }, shared);
}

async function isOnPath(name: Bytes, { platform }: Setup, files: FileSystem, env: Environment): Promise<boolean> {
  for (const directory of env.get("PATH")?.split(":") ?? []) {
    for (const file of platform.executableNames(name)) if (await files.tryStat(joinPath(directory, file))) return true;
  }
  return false;
}

/** The app has no descriptors, and nothing stops it. It still lets the event loop have its turns. */
function appAsUser(system: System, cwd: Bytes, umask: number): FileUser {
  const pacer = new Pacer();
  const tick = (work: number): Maybe<void> => pacer.tick(work);
  return { cwd, umask, system, fds: new DescriptorTable(), tick, wait: (promise) => promise };
}

/** Only a directory that is the session's own is made unasked. If that fails, whoever uses it says so. */
async function makeInMemory(mounts: Mounts, files: FileSystem, path: Bytes): Promise<void> {
  if (mounts.isInMemory(mounts.table.mountOf(path).store)) await files.mkdirAll(path).catch(systemError);
}

/** A mount may hide the home directory, and not be ours to make it in. */
async function sandboxStart(mounts: Mounts, files: FileSystem): Promise<Bytes> {
  const { path, store } = mounts.table.mountOf(SANDBOX_HOME);
  return mounts.isInMemory(store) || (await files.tryStat(SANDBOX_HOME)) ? SANDBOX_HOME : path;
}

async function furnish(
  options: BashOptions,
  files: FileSystem,
  cwd: Bytes,
  env: Environment,
  makeIfInMemory: (path: Bytes) => Promise<void>,
): Promise<void> {
  const expected = ["HOME", "TMPDIR"].map((name) => resolvePath(cwd, env.get(name) || "."));
  for (const directory of new Set([cwd, ...expected])) await makeIfInMemory(directory);
  for (const [name, data] of Object.entries(options.files ?? {})) {
    const path = encode(name);
    await asOption(["files", name], `cannot write "${name}"`, async () => {
      await files.mkdirAll(dirname(path));
      await files.writeFile(path, toBytes(data), { ...OVERWRITE, mode: 0o644 });
    });
  }
  await asOption(["cwd"], `cannot start in "${decode(cwd)}"`, () => realDirectory(files, cwd));
}

async function asOption(path: string[], problem: string, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
  } catch (error) {
    throw new OptionError(path, `${problem}: ${decode(systemError(error).message)}`);
  }
}
