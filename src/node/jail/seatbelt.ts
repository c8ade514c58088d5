import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Bytes, decode, encode } from "../../base/bytes.ts";
import { dirname } from "../../base/path.ts";
import type { Process } from "../../kernel/process.ts";
import type { Obstacle } from "../../session/host.ts";
import type { Caller, CallerHandle, ForwardedPort, SessionJail } from "../../session/programs/host-programs.ts";
import type { Setup } from "../../session/setup.ts";
import { EgressProxy } from "../http/egress-proxy.ts";
import { ask } from "../os/helper.ts";
import type { Launch, Launcher } from "../programs/launch.ts";
import type { HostBind } from "./binds.ts";
import { Callers } from "./callers.ts";
import { explainFailure } from "./hints.ts";
import type { Layout } from "./layout.ts";

/** By its whole path, so that nothing on PATH can stand in for it. */
const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
/** For users and groups, logging, preferences and certificates. Any other service could act outside the profile. */
const SERVICES = `system.opendirectoryd.libinfo system.opendirectoryd.membership system.notification_center system.logger logd
  bsd.dirhelper cfprefsd.daemon cfprefsd.agent trustd.agent PowerManagement.control`;
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup ${SERVICES.split(/\s+/)
  .map((name) => `(global-name "com.apple.${name}")`)
  .join(" ")})`;
const DEVICES = `(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|fd/[0-9]+|std(out|err))$"))`;

/** In a profile the last rule that matches decides, as the innermost bind does. `network` is the proxy's port, or all. */
export function seatbeltProfile(
  binds: readonly HostBind[],
  guarded: readonly Bytes[],
  network: number | boolean,
): Bytes {
  const quote = (path: Bytes): Bytes => `"${path.replace(/["\\]/g, "\\$&")}"`;
  const files = binds.flatMap(({ path, writable, hides }) => [
    `(${hides ? "deny" : "allow"} file-read* (subpath ${quote(path)}))`,
    `(${writable && !hides ? "allow" : "deny"} file-write* (subpath ${quote(path)}))`,
  ]);
  const waysTo = (paths: readonly Bytes[]): Bytes[] => [...new Set(paths.flatMap(ancestors))].map(quote);
  const closed = [...guarded, ...binds.filter(({ writable, hides }) => hides || !writable).map(({ path }) => path)];
  const shown = binds.filter(({ hides }) => !hides).map(({ path }) => path);
  return [
    BASE,
    ...files,
    ...guarded.map((path) => `(deny file-write* (subpath ${quote(path)}))`),
    // Renaming a directory would take what lies in it out from under its rule.
    ...waysTo(closed).map((path) => `(deny file-write-unlink (literal ${path}))`),
    ...waysTo(shown).map((path) => `(allow file-read-metadata (literal ${path}))`),
    DEVICES,
    ...(network === true ? ["(allow system-socket)", "(allow network* (local ip) (remote ip))"] : []),
    ...(typeof network === "number" ? [`(allow network-outbound (remote ip "localhost:${network}"))`] : []),
    '(allow network-bind network-inbound (local ip "localhost:*"))',
  ].join("\n");
}

function ancestors(path: Bytes): Bytes[] {
  return path === "/" ? [] : [dirname(path), ...ancestors(dirname(path))];
}

/**
 * Shows on this machine that a profile holds: a program must run and write where it may, and a write elsewhere, a hidden
 * read and a connection must each fail. Each of those must work without the profile, or its failure proves nothing.
 */
export async function trySeatbelt(program = SANDBOX_EXEC): Promise<Obstacle | undefined> {
  const remedy = "Run Nacre where it is not itself sandboxed, or in a Linux virtual machine";
  if (!existsSync(program)) return { problem: "sandbox-exec is missing", remedy };
  const root = realpathSync(mkdtempSync(join(tmpdir(), "nacre-trial-")));
  const server = await listenOnLoopback();
  try {
    server.on("connection", (socket) => socket.destroy());
    for (const name of ["open", "closed", "hidden"]) writeFileSync(join(root, name), "text");
    const bind = (path: Bytes, writable: boolean, hides: boolean): HostBind => ({
      path,
      source: path,
      writable,
      hides,
    });
    const binds = [
      bind("/", false, false),
      bind(encode(`${root}/open`), true, false),
      bind(encode(`${root}/hidden`), false, true),
    ];
    const confined = [program, "-p", decode(seatbeltProfile(binds, [], false))];
    const works = async (prefix: readonly string[], script: string): Promise<boolean> => {
      const [file, ...args] = [...prefix, "/bin/bash", "--norc", "-c", script, root];
      return (await ask(file, args, {})) !== undefined;
    };
    if (!(await works(confined, ': > "$0/open"'))) return { problem: "Seatbelt runs no program here", remedy };
    const forbidden = {
      "a write outside": ': > "$0/closed"',
      "a hidden read": ': < "$0/hidden"',
      "a connection": `: <> /dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}`,
    };
    for (const [what, script] of Object.entries(forbidden)) {
      if (!(await works([], script)) || (await works(confined, script)))
        return { problem: `Seatbelt was not seen to stop ${what}`, remedy };
    }
    return undefined;
  } finally {
    server.close();
    rmSync(root, { recursive: true, force: true });
  }
}

/** Confines each program of a workspace on macOS, which has no namespaces: the loopback and the processes are the host's. */
export class Seatbelt implements Launcher, SessionJail {
  approvedHosts: Set<string> | undefined;
  readonly #layout: Layout;
  readonly #callers: Callers;
  #network: number | boolean;

  constructor(setup: Setup, layout: Layout) {
    this.#layout = layout;
    this.#network = setup.settings.options.network?.hostPrograms ?? false;
    this.#callers = new Callers({ guard: layout.guard, hasStrays: () => false, onPoll: () => undefined });
    setup.onClose(() => this.#callers.close());
  }

  /** Gives the proxy's port. */
  async openProxy({ settings, host, onClose }: Setup): Promise<number> {
    const proxy = new EgressProxy({
      network: settings.options.network ?? {},
      mirrors: this.#layout.mirrors,
      variables: host.variables,
      clientOf: async () => this.#callers.clientOf(undefined),
      findLocal: async () => "host",
    });
    const server = await listenOnLoopback();
    proxy.serve(server);
    this.approvedHosts = proxy.approvedHosts;
    onClose(() => proxy.disconnect());
    this.#network = (server.address() as AddressInfo).port;
    return this.#network;
  }

  refresh(): Promise<void> {
    return this.#layout.guard.refresh();
  }

  enter(caller: Caller): CallerHandle {
    return { ...this.#callers.enter(caller), explain: (output) => explainFailure(output, this.#layout) };
  }

  async ports(): Promise<ForwardedPort[]> {
    return [];
  }

  launch(program: Launch, _process: Process, run: (launch: Launch) => Promise<number>): Promise<number> {
    const { binds, guard } = this.#layout;
    const profile = seatbeltProfile(binds, guard.paths, this.#network);
    const argv = ["sandbox-exec", "-p", profile, "--", program.file, ...program.argv.slice(1)];
    return run({ ...program, file: SANDBOX_EXEC, argv });
  }
}

async function listenOnLoopback(): Promise<Server> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}
