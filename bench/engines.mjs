// How each engine is loaded, given its inputs, and asked to run a script. Every limit is lifted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { filesOf, REPOSITORY } from "./inputs.mjs";
import { nacre } from "./nacre.mjs";
import { spawned } from "./spawned.mjs";

export const PEERS = fileURLToPath(new URL("../.cache/bench/peers", import.meta.url));
const HUGE = 2_000_000_000;
// biome-ignore format: a table
const JUST_BASH_LIMITS = [
  "CommandCount", "LoopIterations", "AwkIterations", "SedIterations", "JqIterations", "WorkUnits",
  "StringLength", "OutputSize", "ArrayElements", "QueryElements", "LiveBytes", "InputBytes",
];

/** Resolved before the clock starts. */
function peerEntry(name) {
  const directory = join(PEERS, "node_modules", name);
  let entry = JSON.parse(readFileSync(join(directory, "package.json"), "utf8")).exports["."];
  while (typeof entry !== "string") entry = entry.node ?? entry.import ?? entry.default;
  return pathToFileURL(join(directory, entry)).href;
}

/** `argvOf` gives the program and its arguments for a script. */
const program = (argvOf) => ({
  entry: () => "node:child_process",
  open: (_, workload) => (script) => {
    const [file, ...args] = argvOf(script);
    return spawned(file, args, workload);
  },
});

/** `open` gives what runs a script. */
export const ENGINES = {
  bash: program((script) => ["bash", "--noprofile", "--norc", "-c", script]),
  spawn: program((script) => script.split(" ")),
  git: program(() => ["git", "-C", REPOSITORY, "status", "--short"]),
  nacre,
  "just-bash": {
    entry: () => peerEntry("just-bash"),
    open({ Bash }, workload) {
      const executionLimits = Object.fromEntries(JUST_BASH_LIMITS.map((name) => [`max${name}`, HUGE]));
      const place = workload.session === "empty" ? {} : { cwd: "/work", files: filesOf(workload) };
      const bash = new Bash({ ...place, executionLimits });
      return (script) => bash.exec(script);
    },
  },
  bashkit: {
    entry: () => peerEntry("@everruns/bashkit"),
    // It limits the calls and commands of a whole session, and no option lifts that.
    sessionPerSample: true,
    open({ Bash }, workload) {
      const limits = { maxCommands: HUGE, maxLoopIterations: HUGE, maxTotalLoopIterations: HUGE };
      const bash = new Bash(workload.session === "empty" ? {} : { cwd: "/work", ...limits, files: filesOf(workload) });
      return (script) => bash.execute(script);
    },
  },
};
