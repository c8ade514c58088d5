import type { Socket } from "node:net";
import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Run } from "../../kernel/run.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Caller, CallerHandle, ForwardedPort, SessionJail } from "../../session/programs/host-programs.ts";
import type { Setup } from "../../session/setup.ts";
import { EgressProxy } from "../http/egress-proxy.ts";
import type { Launch, Launcher } from "../programs/launch.ts";
import { REMOVED_DIRECTORY } from "../programs/removed-directory.ts";
import { findBounds } from "./bounds.ts";
import { Bridge, PASSES_SOCKETS } from "./bridge.ts";
import { type Bubblewrap, procArguments } from "./bubblewrap.ts";
import { Callers } from "./callers.ts";
import { explainFailure } from "./hints.ts";
import { Jail } from "./jail.ts";
import type { Layout } from "./layout.ts";
import { type MountMap, pathOperand, requireReachable } from "./operands.ts";
import { countTcpSockets, PortForwards, tcpSockets } from "./ports.ts";
import { holdsSocket } from "./processes.ts";
import type { View } from "./view.ts";

/** On the jail's own loopback, and above the ports that Linux hands out. */
export const PROXY_PORT = 61080;

export interface IsolatorOptions {
  readonly bubblewrap: Bubblewrap;
  readonly map: MountMap;
  /** A workspace's. */
  readonly layout: Layout | undefined;
  readonly hasProxy: boolean;
  /** The files as they are to be shown now. */
  view(): View;
  /** Names each mount by what it would be made of now. A running jail that lacks one must be replaced. */
  mounts(): readonly string[];
}

interface Running {
  readonly jail: Jail;
  readonly bridge: Bridge | undefined;
  readonly mounts: ReadonlySet<string>;
}

/** Keeps one jail for a session. It is started with the first program, and again if it has ended or is out of date. */
export class Isolator implements Launcher, SessionJail {
  readonly #setup: Setup;
  readonly #options: IsolatorOptions;
  readonly #callers: Callers;
  readonly #proxy: EgressProxy | undefined;
  readonly #forwards = new PortForwards((port) => this.#connect(port));
  /** The call that started each process group. */
  readonly #groups = new Map<number, Run>();
  #running: Running | undefined;
  #starting: Promise<Running> | undefined;
  #programs = 0;
  #isClosed = false;

  constructor(setup: Setup, options: IsolatorOptions) {
    this.#setup = setup;
    this.#options = options;
    this.#callers = new Callers({
      guard: options.layout?.guard,
      hasStrays: () => this.#hasProcesses(),
      onPoll: () => void (setup.settings.auto && this.ports()),
    });
    if (!options.hasProxy) return;
    this.#proxy = new EgressProxy({
      network: setup.settings.options.network ?? {},
      mirrors: options.layout?.mirrors ?? [],
      variables: setup.host.variables,
      clientOf: async (socket) =>
        this.#callers.clientOf(this.#callers.count > 1 ? await this.#ownerOf(socket) : undefined),
      findLocal: async (port) =>
        (await this.#connect(port)) ??
        ((await tcpSockets("self")).some((socket) => socket.listens && socket.port === port) ? "host" : undefined),
    });
  }

  get approvedHosts(): Set<string> | undefined {
    return this.#proxy?.approvedHosts;
  }

  refresh(): Promise<void> | undefined {
    return this.#options.layout?.guard.refresh();
  }

  enter(caller: Caller): CallerHandle {
    const { layout } = this.#options;
    const { settle, leave } = this.#callers.enter(caller);
    return {
      settle,
      explain: (output) => layout && explainFailure(output, layout),
      leave: () => {
        for (const [group, run] of this.#groups) if (run === caller.run) this.#groups.delete(group);
        leave();
      },
    };
  }

  async ports(): Promise<ForwardedPort[]> {
    const running = this.#running;
    const listeners = await this.#listeners();
    return running === this.#running ? this.#forwards.update(listeners.map(({ port }) => port)) : [];
  }

  async launch(program: Launch, process: Process, run: (launch: Launch) => Promise<number>): Promise<number> {
    const { map } = this.#options;
    requireReachable(program.cwd, map, true);
    if (!(await process.fs.tryStat(program.cwd))) throw new Failure(REMOVED_DIRECTORY, 126);
    if (map.mounts.some(({ store }) => !store.onHost)) {
      for (const word of program.argv.slice(1)) {
        const operand = await pathOperand(word, process, map);
        if (operand) requireReachable(operand.target, map, true);
      }
    }
    const { jail } = this.#usable() ?? (await process.wait(this.#start()));
    const start: Jail["start"] = async (...args) => {
      const started = await jail.start(...args);
      this.#groups.set(started.group, process.run);
      return started;
    };
    this.#programs++;
    return run({ ...program, jail: { pipes: jail.pipes, start } }).finally(() => this.#programs--);
  }

  async root(process: Process): Promise<string> {
    const { jail } = this.#usable() ?? (await process.wait(this.#start()));
    return `/proc/${jail.pid}/root`;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#callers.close();
    await this.#starting?.catch(() => undefined);
    await this.#stop();
  }

  #usable(): Running | undefined {
    const running = this.#running;
    if (!running || running.jail.isOver || this.#starting) return undefined;
    if (this.#options.mounts().every((mount) => running.mounts.has(mount))) return running;
    if (this.#programs === 0 && !this.#hasProcesses()) return undefined;
    // A sandbox's view can wait. A workspace's has lost a guard: a mount comes off a file that is replaced from outside.
    if (!this.#options.layout) return running;
    const notice = "a file that the jail guards has been replaced, so the jail was started anew, which ended its jobs";
    this.#callers.clientOf(undefined).notice(notice);
    return undefined;
  }

  #start(): Promise<Running> {
    this.#starting ??= this.#replace().finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  async #replace(): Promise<Running> {
    const { bubblewrap, layout, view } = this.#options;
    const { platform, settings } = this.#setup;
    if (this.#isClosed) throw new Failure("the jail has been closed", 126);
    await this.#stop();
    const { wrapper, setup } = await findBounds(platform, settings.options.confinement);
    const sharesNetwork = settings.options.network?.hostPrograms ?? false;
    const hasChannel = PASSES_SOCKETS && !sharesNetwork && (this.#proxy !== undefined || layout !== undefined);
    const mounts = new Set(this.#options.mounts());
    const plan = { view: view().arguments(procArguments(bubblewrap)), sharesNetwork, hasChannel, wrapper };
    const jail = await Jail.open(bubblewrap, plan, setup);
    const bridge = hasChannel ? new Bridge(jail) : undefined;
    this.#running = { jail, bridge, mounts };
    const listener = this.#proxy && (await bridge?.listen(PROXY_PORT));
    if (listener) this.#proxy?.serve(listener);
    else if (this.#proxy)
      this.#callers.clientOf(undefined).notice("the jail's proxy did not start, so it has no network");
    return this.#running;
  }

  async #stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    this.#groups.clear();
    this.#proxy?.disconnect();
    await Promise.all([running?.jail.close(), this.#forwards.close()]);
  }

  #hasProcesses(): boolean {
    return Boolean(this.#running?.jail.listPrograms().length);
  }

  async #listeners(): Promise<{ host: string; port: number }[]> {
    const running = this.#running;
    if (!running?.bridge || running.jail.isOver) return [];
    if (countTcpSockets(running.jail.pid) <= (this.#proxy ? 1 : 0)) return [];
    return (await tcpSockets(running.jail.pid)).filter(({ listens, port }) => listens && port !== PROXY_PORT);
  }

  async #connect(port: number): Promise<Socket | undefined> {
    const host = (await this.#listeners()).find((listener) => listener.port === port)?.host;
    if (host === undefined) return undefined;
    // Whether a server on every IPv6 address takes IPv4 too cannot be seen.
    return (await this.#running?.bridge?.connect(host, port)) ?? this.#running?.bridge?.connect("::1", port);
  }

  /** The call whose program holds the other end of a connection to the proxy. */
  async #ownerOf({ remotePort }: Socket): Promise<Run | undefined> {
    const jail = this.#running?.jail;
    const inode =
      jail && (await tcpSockets(jail.pid)).find(({ port, inode }) => port === remotePort && inode !== 0)?.inode;
    const all = (inode && jail.list()) || [];
    let holder = all.find((process) => holdsSocket(process, inode ?? 0));
    for (let steps = all.length; holder && steps > 0 && !this.#groups.has(holder.group); steps--) {
      const { parent } = holder;
      holder = all.find(({ pid }) => pid === parent);
    }
    return holder && this.#groups.get(holder.group);
  }
}

/** What makes programs use a proxy, for the jail's own servers too: it knows which loopback a port is on. */
export function proxyVariables(port: number): Map<Bytes, Bytes> {
  const inBothCases = (name: Bytes, value: Bytes): [Bytes, Bytes][] => [
    [name, value],
    [name.toLowerCase(), value],
  ];
  return new Map([
    ...["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY"].flatMap((name) =>
      inBothCases(name, `http://127.0.0.1:${port}`),
    ),
    ...inBothCases("NO_PROXY", ""),
    ["NODE_USE_ENV_PROXY", "1"],
  ]);
}
