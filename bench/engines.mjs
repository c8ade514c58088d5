// How each engine is loaded, given its inputs, and asked to run a script.
// Files go into an engine's memory, and the tree stays on the host. Every limit is lifted.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const PEERS = fileURLToPath(new URL("../.cache/bench/peers", import.meta.url));
export const INPUTS = fileURLToPath(new URL("../.cache/bench/inputs", import.meta.url));
export const REPOSITORY = fileURLToPath(new URL("../.cache/bench/repository", import.meta.url));
const STATE = fileURLToPath(new URL("../.cache/bench/state", import.meta.url));
const HUGE = 2_000_000_000;

const filesOf = (names) =>
  Object.fromEntries(
    names.filter((name) => name !== "tree").map((name) => [`/work/${name}`, readFileSync(join(INPUTS, name), "utf8")]),
  );

/** Resolved before the clock starts. */
function peerEntry(name) {
  const directory = join(PEERS, "node_modules", name);
  let entry = JSON.parse(readFileSync(join(directory, "package.json"), "utf8")).exports["."];
  while (typeof entry !== "string") entry = entry.node ?? entry.import ?? entry.default;
  return pathToFileURL(join(directory, entry)).href;
}

function spawned(file, args) {
  return new Promise((resolve) => {
    const child = spawn(file, args, {
      cwd: INPUTS,
      env: { PATH: "/usr/bin:/bin", LC_ALL: "C.UTF-8" },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.on("close", () => resolve({ stdout: Buffer.concat(chunks).toString() }));
  });
}

/** A whole call in auto mode, with its checkpoint. It gives its changes as `git status --short` would. */
async function inAutoMode(createBash) {
  process.env.XDG_STATE_HOME = STATE;
  const bash = await createBash({ workspace: REPOSITORY, policy: { mode: "auto", allowEdits: true } });
  const run = async (script) => {
    const { changes } = await bash.exec(script);
    return { stdout: changes.map(({ path }) => ` M ${relative(REPOSITORY, path)}\n`).join("") };
  };
  return Object.assign(run, { close: () => bash.close() });
}

/** A whole call in auto mode that only reads, in a repository: the policy, git's mirror, and the host's bash in the jail. */
async function inJail(createBash) {
  process.env.XDG_STATE_HOME = STATE;
  const bash = await createBash({ workspace: REPOSITORY, policy: { mode: "auto" }, isolation: "required" });
  return Object.assign((script) => bash.exec(script), { close: () => bash.close() });
}

/** `open` gives what runs a script. An engine passes over a mode that means nothing for it. */
export const ENGINES = {
  bash: {
    entry: () => "node:child_process",
    modes: ["warm", "new-session", "host", "checkpoint", "confined"],
    open(_, { mode }) {
      if (mode === "checkpoint") return () => spawned("git", ["-C", REPOSITORY, "status", "--short"]);
      if (mode === "host") return (script) => spawned(script.split(" ")[0], script.split(" ").slice(1));
      return (script) => spawned("bash", ["--noprofile", "--norc", "-c", script]);
    },
  },
  nacre: {
    entry: () => new URL("../dist/index.js", import.meta.url).href,
    modes: ["warm", "new-session", "cold", "memory", "host", "checkpoint", "confined"],
    async open({ createBash }, { input, mode }) {
      if (mode === "checkpoint") return inAutoMode(createBash);
      if (mode === "confined") return inJail(createBash);
      const mounts = input.includes("tree") ? [{ path: "/work", backend: { kind: "host", root: INPUTS } }] : [];
      const limits = { maxCommandCount: Infinity, maxLoopIterations: Infinity };
      const sandbox = mode === "warm" ? { cwd: "/work", files: filesOf(input), filesystem: { mounts }, limits } : {};
      const bash = await createBash(mode === "host" ? { workspace: INPUTS } : sandbox);
      return Object.assign((script) => bash.exec(script), { close: () => bash.close() });
    },
  },
  "just-bash": {
    entry: () => peerEntry("just-bash"),
    modes: ["warm", "new-session", "cold", "memory"],
    open({ Bash, ReadWriteFs }, { input }) {
      const names = [
        "CommandCount",
        "LoopIterations",
        "AwkIterations",
        "SedIterations",
        "JqIterations",
        "WorkUnits",
        "StringLength",
        "OutputSize",
      ];
      const executionLimits = Object.fromEntries(
        [...names, "ArrayElements", "QueryElements", "LiveBytes", "InputBytes"].map((name) => [`max${name}`, HUGE]),
      );
      const place = input.includes("tree")
        ? { cwd: "/", fs: new ReadWriteFs({ root: INPUTS }) }
        : { cwd: "/work", files: filesOf(input) };
      const bash = new Bash({ ...place, executionLimits });
      return (script) => bash.exec(script);
    },
  },
  bashkit: {
    entry: () => peerEntry("@everruns/bashkit"),
    // It limits the calls and commands of a whole session, and no option lifts that.
    sessionPerSample: true,
    modes: ["warm", "new-session", "cold", "memory"],
    open({ Bash }, { input, mode }) {
      const limits = { maxCommands: HUGE, maxLoopIterations: HUGE, maxTotalLoopIterations: HUGE };
      // Its memory refuses a file of 20 MB, so it reads those from the host too.
      const onHost = input.includes("tree") || input.includes("big.log");
      const place = onHost
        ? { mounts: [{ path: "/work", root: INPUTS }], allowedMountPaths: [INPUTS] }
        : { files: filesOf(input) };
      const bash = new Bash(mode === "warm" ? { cwd: "/work", ...limits, ...place } : {});
      return (script) => bash.execute(script);
    },
  },
};
