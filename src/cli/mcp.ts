import { once } from "node:events";
import type { Bash } from "../bash.ts";
import type { Board } from "../console/board.ts";
import { createBash } from "../index.ts";
import type { ShellSource } from "../mcp/clients.ts";
import type { Serving } from "../mcp/server.ts";
import { DEADLINE_SECS, type RegisterOptions } from "../mcp/tools.ts";
import { newToken } from "../node/http/guarded-server.ts";
import type { BashOptions } from "../session/options/options.ts";
import { APPROVED } from "../tool/integration.ts";
import { parseCount, parseFlags, parsePort } from "./flags.ts";
import { optionsFromFlags, SESSION_FLAGS } from "./session-flags.ts";
import { stopSignal } from "./signals.ts";

const FLAGS = {
  ...SESSION_FLAGS,
  http: { type: "string" },
  host: { type: "string" },
  "public-host": { type: "string", multiple: true },
  "drain-secs": { type: "string" },
  thread: { type: "string" },
  ui: { type: "boolean" },
  yes: { type: "boolean" },
  "max-sessions": { type: "string", default: "64" },
  "idle-secs": { type: "string", default: "1800" },
} as const;

const LOOPBACK = ["127.0.0.1", "::1", "localhost"];
/** Kubernetes and its kin send KILL 30 s after TERM. */
const DRAIN_SECS = 25;

/** Opens a shell with the options of the command line, and any more. The console watches it by default. */
type Opener = (more?: BashOptions, isWatched?: boolean) => Promise<Bash>;
type Flags = ReturnType<typeof parseFlags<typeof FLAGS>>["values"];

export async function mcpCommand(args: string[]): Promise<number> {
  const { values: flags } = parseFlags(args, FLAGS);
  const options: BashOptions = { autoBackgroundSecs: DEADLINE_SECS, ...(await optionsFromFlags(flags)) };
  // createBash checks it, and names the choices.
  options.thread =
    (flags.thread as BashOptions["thread"]) ?? options.thread ?? (flags.http === undefined ? "main" : "worker");
  // Whoever configures a longer wait has a client that allows it.
  const serve = {
    app: true,
    elicit: !flags.yes,
    deadlineSecs: Math.max(DEADLINE_SECS, options.autoBackgroundSecs ?? 0),
  };
  const stopped = once(stopSignal(), "abort");
  const ui = flags.ui ? await (await import("../console/console.ts")).openConsole(0) : undefined;
  const open: Opener = (more, isWatched = true) => {
    const asked = { ...options, approve: flags.yes ? APPROVED : undefined, ...more };
    return ui && isWatched ? ui.board.open(asked) : createBash(asked);
  };
  try {
    const serving = await (flags.http === undefined
      ? overStdio(open, serve)
      : overHttp(open, options, serve, flags, flags.http, ui?.board));
    if (ui) console.error(`Console: ${ui.url}`);
    await Promise.race([stopped, serving.ended]);
    await serving.close();
    return 0;
  } finally {
    await ui?.close();
  }
}

async function overStdio(open: Opener, serve: RegisterOptions): Promise<Serving> {
  const { serveOverStdio } = await import("../mcp/stdio.ts");
  return serveOverStdio(await open(), serve);
}

async function overHttp(
  open: Opener,
  { store, session }: BashOptions,
  serve: RegisterOptions,
  flags: Flags,
  port: string,
  board: Board | undefined,
): Promise<Serving> {
  const { serveOverHttp } = await import("../mcp/http.ts");
  const given = process.env.NACRE_TOKEN;
  // A script that inherits the environment must not be able to drive other clients' shells.
  delete process.env.NACRE_TOKEN;
  if (session !== undefined) throw new Error("over HTTP each client has a session of its own, so leave out --session");
  const source: ShellSource = {
    open: (name) => open(store && { session: name }),
    isStored: store && ((name) => store.has(name)),
    onPresence: board && ((bash, presence) => board.setPresence(bash, presence)),
  };
  const { host = "127.0.0.1", "public-host": publicHosts = [], "drain-secs": drain } = flags;
  if (!LOOPBACK.includes(host) && (!given || publicHosts.length === 0)) {
    throw new Error(`--host ${host} needs a token in NACRE_TOKEN, and --public-host with the name that clients use`);
  }
  const settings = {
    port: parsePort("--http", port),
    address: host,
    publicHosts,
    token: given || newToken(),
    ...serve,
    maxSessions: parseCount("--max-sessions", flags["max-sessions"]),
    idleMs: 1000 * parseCount("--idle-secs", flags["idle-secs"]),
    drainMs: 1000 * (drain === undefined ? (source.isStored ? DRAIN_SECS : 0) : parseCount("--drain-secs", drain)),
  };
  // Wrong options should stop the server now, and not fail each client later.
  const trial = await open({ store: undefined }, false);
  const tools = (await import("../mcp/handles.ts")).listTools(trial);
  await trial.close();
  const serving = await serveOverHttp(source, { ...settings, tools });
  console.error(`Serving MCP at ${serving.url}${given ? "" : `\nBearer token: ${settings.token}`}`);
  return serving;
}
