// The kinds of session that Nacre is measured in, and the ways in to one.
import { randomUUID } from "node:crypto";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { directoryOf, filesOf, REPOSITORY, STATE } from "./inputs.mjs";
import { spawned } from "./spawned.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

const sandbox = ({ locale }) => ({
  cwd: "/work",
  env: { set: { LC_ALL: locale } },
  limits: { maxCommandCount: Infinity, maxLoopIterations: Infinity },
});

/** The options of each kind. */
const SESSIONS = {
  empty: () => ({}),
  memory: (workload) => ({ ...sandbox(workload), files: filesOf(workload) }),
  mount: (workload) => ({
    ...sandbox(workload),
    filesystem: { mounts: [{ path: "/work", backend: { kind: "host", root: directoryOf(workload) } }] },
  }),
  durable: async () => ({
    store: (await import("../dist/store.js")).directoryStore(join(STATE, "store")),
    session: randomUUID(),
  }),
  workspace: (workload) => ({ workspace: directoryOf(workload) }),
  // The policy, git's mirror, and the host's bash in the jail.
  jail: () => ({ workspace: REPOSITORY, policy: { mode: "auto" }, isolation: "required" }),
  checkpoint: () => ({ workspace: REPOSITORY, policy: { mode: "auto", allowEdits: true } }),
};

/** The flags that open the same session, and what a script must begin with to be in its directory. */
const commandLine = (workload) =>
  workload.session === "workspace"
    ? { flags: ["--workspace", directoryOf(workload)], prefix: "" }
    : { flags: ["--bind", `${directoryOf(workload)}:/work`], prefix: "cd /work; " };

const inProcess = (call) => async (module, workload) => {
  const bash = await module.createBash(await SESSIONS[workload.session](workload));
  return Object.assign((script) => call(bash, script, workload), { close: () => bash.close() });
};

/** A checkpoint's changes are given as `git status --short` would. */
async function exec(bash, script, { session }) {
  const result = await bash.exec(script);
  if (session !== "checkpoint") return result;
  return { stdout: result.changes.map(({ path }) => ` M ${relative(REPOSITORY, path)}\n`).join("") };
}

async function overMcp(_, workload) {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const { flags, prefix } = commandLine(workload);
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", ...flags] }));
  const run = async (script) => {
    const { content } = await client.callTool({ name: "bash", arguments: { command: prefix + script } });
    // The text ends with a blank line and the working directory.
    return { stdout: content[0].text.replace(/\n.*$/, "") };
  };
  return Object.assign(run, { close: () => client.close() });
}

const WAYS = {
  exec: inProcess(exec),
  tool: inProcess(async (bash, command) => (await bash.tools[0].call({ command })).result),
  terminal: inProcess(async (bash, script) => ({
    stdout: (await bash.start(script, { tty: true }).done).stdout.replaceAll("\r\n", "\n"),
  })),
  mcp: overMcp,
  cli(_, workload) {
    const { flags, prefix } = commandLine(workload);
    return (script) => spawned(process.execPath, [CLI, "run", ...flags, prefix + script], workload);
  },
};

export const nacre = {
  entry: () => new URL("../dist/index.js", import.meta.url).href,
  open: (module, workload) => WAYS[workload.way](module, workload),
};
