import { resolve } from "node:path";
import { expandHome } from "../node/config/paths.ts";
import type { Backend, BashOptions, MountOptions } from "../session/options/options.ts";
import { eventLog } from "./event-log.ts";
import type { parseFlags } from "./flags.ts";

const many = { type: "string", multiple: true } as const;

export const SESSION_FLAGS = {
  workspace: { type: "string" },
  worktree: { type: "boolean" },
  config: { type: "string" },
  tool: { type: "string" },
  bind: many,
  command: many,
  runtimes: { type: "string" },
  shared: { type: "boolean" },
  auto: { type: "boolean" },
  allow: many,
  "allow-edits": { type: "boolean" },
  "allow-localhost": { type: "boolean" },
  "allow-host": many,
  writable: many,
  readable: many,
  hide: many,
  trust: many,
  unban: many,
  env: many,
  isolation: { type: "string" },
  engine: { type: "string" },
  store: { type: "string" },
  session: { type: "string" },
  log: { type: "string" },
} as const;

type SessionFlags = ReturnType<typeof parseFlags<typeof SESSION_FLAGS>>["values"];

const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[\\:\\:1]"];

/** The configuration file's options, with the flags laid over them. Lists add up. */
export async function optionsFromFlags(flags: SessionFlags): Promise<BashOptions> {
  if (flags.tool !== undefined && flags.config === undefined) throw new Error("--tool needs --config");
  const options: BashOptions =
    flags.config === undefined
      ? {}
      : await (await import("../node/config/read.ts")).readConfigFile(flags.config, flags.tool, flags);
  if (flags.workspace !== undefined) options.workspace = hostPath(flags.workspace);
  if (flags.worktree) options.worktree ||= true;
  if (flags.store !== undefined) options.store = await (await import("../node/stores/address.ts")).storeAt(flags.store);
  if (flags.session !== undefined) options.session = flags.session;
  if (flags.shared) options.shared = true;
  // createBash checks these two, and names the choices.
  if (flags.isolation !== undefined) options.isolation = flags.isolation as BashOptions["isolation"];
  if (flags.engine !== undefined) options.engine = flags.engine as BashOptions["engine"];
  if (flags.runtimes !== undefined) options.runtimes = parseRuntimes(flags.runtimes);
  if (flags.command) options.commands = joined(options.commands, flags.command);
  if (flags.bind) options.filesystem = { mounts: joined(options.filesystem?.mounts, flags.bind.map(parseBind)) };
  if (flags.env) options.env = { ...options.env, set: { ...options.env?.set, ...parseVariables(flags.env) } };
  if (flags["allow-localhost"]) options.network = withLoopback(options.network);
  for (const pattern of flags["allow-host"] ?? []) options.network = withHost(options.network, pattern);
  const places = { writable: flags.writable, readable: flags.readable, hidden: flags.hide };
  for (const name of ["writable", "readable", "hidden"] as const) {
    const paths = places[name]?.map(hostPath);
    if (paths) options.confinement = { ...options.confinement, [name]: joined(options.confinement?.[name], paths) };
  }
  if (flags.auto || flags.allow || flags.trust || flags.unban || flags["allow-edits"])
    options.policy = withRules(options.policy, flags);
  if (flags.log !== undefined) {
    const log = hostPath(flags.log);
    options.onEvent = eventLog(log);
    // Otherwise a script in the jail could rewrite its own record.
    options.confinement = { ...options.confinement, readOnly: joined(options.confinement?.readOnly, [log]) };
  }
  return options;
}

/** An MCP client passes its arguments with no shell to expand `~`. */
function hostPath(path: string): string {
  return resolve(expandHome(path));
}

function joined<T>(first: readonly T[] = [], second: readonly T[] = []): T[] {
  return [...first, ...second];
}

function parseRuntimes(list: string): BashOptions["runtimes"] {
  return list === "none" ? false : (list.split(",") as BashOptions["runtimes"]);
}

function parseBind(spec: string): MountOptions {
  const [, root, path, mode] = /^(.+):(\/[^:]*)(?::(ro|rw))?$/s.exec(spec) ?? [];
  if (!root) throw new Error(`--bind needs HOST:VIRTUAL or HOST:VIRTUAL:ro with an absolute VIRTUAL, not "${spec}"`);
  const inner: Backend = { kind: "host", root: hostPath(root) };
  return { path, backend: mode === "ro" ? { kind: "read_only", inner } : inner };
}

function parseVariables(specs: string[]): Record<string, string> {
  const entries = specs.flatMap((spec) => {
    const equals = spec.indexOf("=");
    const [name, value] = equals < 0 ? [spec, process.env[spec]] : [spec.slice(0, equals), spec.slice(equals + 1)];
    return typeof value === "string" ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}

function withLoopback(network: BashOptions["network"]): BashOptions["network"] {
  const policy = network?.policy;
  const allow = joined(
    policy?.allow,
    LOOPBACK_HOSTS.map((hostname) => ({ hostname })),
  );
  return { ...network, policy: { ...policy, allow, addresses: { ...policy?.addresses, allowLoopback: true } } };
}

/** A pattern is a host, with a scheme and a port or without. Naming the loopback allows its addresses too. */
function withHost(network: BashOptions["network"], pattern: string): BashOptions["network"] {
  const [, protocol, hostname, port] = /^(?:(https?):\/\/)?(\[.*\]|[^/:]+)(?::(\d+|\*))?\/?$/.exec(pattern) ?? [];
  if (!hostname) throw new Error(`--allow-host needs HOST or HOST:PORT, such as "*.example.com", not "${pattern}"`);
  const policy = network?.policy;
  const allow = joined(policy?.allow, [{ ...(protocol && { protocol }), hostname, ...(port && { port }) }]);
  const isLoopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
  const addresses = isLoopback ? { ...policy?.addresses, allowLoopback: true } : policy?.addresses;
  return { ...network, policy: { ...policy, allow, ...(addresses && { addresses }) } };
}

function withRules(given: BashOptions["policy"], flags: SessionFlags): BashOptions["policy"] {
  const policy = typeof given === "object" ? given : {};
  return {
    ...policy,
    ...(flags.auto && { mode: "auto" }),
    allow: joined(policy.allow, flags.allow),
    unban: joined(policy.unban, flags.unban),
    trustedDirs: joined(policy.trustedDirs, flags.trust?.map(hostPath)),
    allowEdits: flags["allow-edits"] ?? policy.allowEdits,
  };
}
