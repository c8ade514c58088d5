import type { Bytes } from "../base/bytes.ts";
import { lazy, type Maybe } from "../base/maybe.ts";
import { Files } from "../fs/files.ts";
import { SANDBOX_UID } from "../kernel/filesystem.ts";
import { MemoryMeter } from "../kernel/memory.ts";
import { Pacer, WORK_PER_CHECK } from "../kernel/pacer.ts";
import { ProcessTable } from "../kernel/process-table.ts";
import type { Environment, Identity, System } from "../kernel/system.ts";
import { Halt } from "../kernel/unwind.ts";
import { checkUrlRules, createNetwork } from "../net/network.ts";
import { builtinEngine } from "./calls/builtin-engine.ts";
import { type Interpreter, Shells } from "./calls/shells.ts";
import { startingEnvironment } from "./environment.ts";
import { openMounts } from "./files/mounts.ts";
import { openStartDirectory } from "./files/start-directory.ts";
import type { Host } from "./host.ts";
import type { BashOptions } from "./options/options.ts";
import { type Settings, settle } from "./options/settings.ts";
import { Logs } from "./output/logs.ts";
import { CommandSet } from "./programs/command-set.ts";
import type { HostPrograms } from "./programs/host-programs.ts";
import { isOnPath } from "./programs/on-path.ts";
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

const workspaceHistory = lazy(() => import("./checkpoints/workspace-history.ts"));
const jailedCall = lazy(() => import("./calls/jailed-call.ts"));
const callEvents = lazy(() => import("./events/call-events.ts"));

/** Wires a session together. Whatever a plain sandbox does not need is not even loaded. `fill` gives it its state. */
export async function openSession(host: Host, options: BashOptions, fill = loadState): Promise<Session> {
  const settings = settle(options);
  const cleanUps: (() => Maybe<void>)[] = [];
  const cleanUp = async (): Promise<void> => {
    for (let next = cleanUps.pop(); next; next = cleanUps.pop()) await next();
  };
  try {
    const session = await assemble(await prepare(host, settings, (next) => void cleanUps.push(next)), cleanUp);
    await fill(session);
    const script = typeof options.worktree === "object" && options.worktree.setup;
    if (script) await (await import("./worktree-setup.ts")).setUpWorktree(session, script);
    return session;
  } catch (error) {
    await cleanUp();
    throw error instanceof Halt ? new Error(error.reason) : error;
  }
}

function loadState(session: Session): Maybe<void> {
  const { store, session: name, restore } = session.parts.settings.options;
  if (store && name) return import("./durable/durable.ts").then(({ Durable }) => Durable.open(session, store, name));
  if (restore) return import("./snapshots/index.ts").then(({ restoreSnapshot }) => restoreSnapshot(session, restore));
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
  const setup = {
    host,
    settings,
    platform,
    caches: [],
    memories: new Map(),
    overlays: [],
    memory: new MemoryMeter(settings.limits.maxMemorySize),
    workspace,
    temporary,
    onClose,
  };
  if (!workspace || (settings.isolation === "off" && !settings.auto)) return setup;
  const found = await (await host.operatingSystem("workspace")).confine(setup, workspace);
  if ("problem" in found) return { ...setup, obstacle: found, settings: settle(settings.options, found) };
  if (found.hasBash || settings.options.engine) return { ...setup, confinement: found };
  return { ...setup, confinement: found, settings: settle({ ...settings.options, engine: "builtin" }) };
}

async function assemble(setup: Setup, cleanUp: () => Promise<void>): Promise<Session> {
  const { settings, workspace, memory, platform, caches } = setup;
  const { options } = settings;
  await checkUrlRules(options.network);
  // An app may open thousands of sessions at once, so the event loop gets a turn here when one is due.
  const turn = new Pacer().tick(WORK_PER_CHECK);
  if (turn) await turn;
  const { env, secrets } = startingEnvironment(setup);
  const commands = new CommandSet(options);
  const mounts = await openMounts(setup, commands);
  const os = settings.runsPrograms ? await setup.host.operatingSystem(settings.runsPrograms) : undefined;
  const host = await os?.openPrograms(setup, mounts.table);
  if (host) commands.register(host.registered);
  const outsideEnv = host?.jail ? new Map(env) : env;
  for (const [name, value] of host?.variables ?? []) env.set(name, value);

  const spelling = workspace ? platform.acceptPath : platform.acceptDevice;
  const machine = workspace && os?.describeUser();
  const system: System = {
    identity: machine?.identity ?? SANDBOX_IDENTITY,
    memory,
    processes: new ProcessTable(host?.processes),
    programs: new ProgramSearch(setup, commands, mounts.table, host, env.get("PATH") ?? ""),
    network: createNetwork(options.network ?? {}, setup.host.transport),
    syncMounts: () => caches.length > 0 && Promise.all(caches.map((cache) => cache.sync())),
    filesFor: (process) => new Files(mounts.table, process, spelling),
  };
  const umask = machine?.umask ?? SANDBOX_UMASK;
  const { cwd, files, restore } = await openStartDirectory(setup, { mounts, system, umask, spelling, env });

  const logs = new Logs(setup, files);
  const surroundings = {
    files,
    env,
    secrets,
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
    hasGit: commands.isChosen("git") || (workspace !== undefined && (await isOnPath("git", platform, files, env))),
    environment: env,
    secrets,
    umask,
    startDirectory: cwd,
    restoreStartDirectory: restore,
    files,
    logs,
    approvals,
    shells,
    outsideShells: workspace && host?.jail && lazy(() => host.openSystemEngine({ env: outsideEnv, cwd }, true)),
    history: workspace && new (await workspaceHistory()).WorkspaceHistory(setup, workspace, surroundings),
    useJail: host?.jail && (await jailedCall()).jailUser(host.jail, settings, secrets),
    reportCall: options.onEvent && (await callEvents()).callReporter(options.onEvent, options.session, secrets),
    memories: setup.memories,
    overlays: setup.overlays,
    runtime: setup.host,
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
  if (host && engine.program) return host.openSystemEngine({ env, cwd }, false);
  return builtinEngine({ env, cwd, expandAliases: shared, system }, shared);
}
