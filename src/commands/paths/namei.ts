import type { Bytes } from "../../base/bytes.ts";
import { dirname, isAbsolute, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { eachOperand } from "../shared/failures.ts";
import { modeString } from "../shared/modes.ts";
import { flag, type OptionValues, UsageError } from "../shared/options.ts";
import { groupName, userName } from "../shared/owners.ts";
import { utility } from "../shared/utility.ts";

const MAX_LINK_DEPTH = 20;
const OPTIONS = {
  long: flag("-l, --long", "the same as -m -o -v"),
  modes: flag("-m, --modes", "show modes"),
  noLinks: flag("-n, --nosymlinks", "do not follow links"),
  owners: flag("-o, --owners", "show owners and groups"),
  vertical: flag("-v, --vertical", "indent the names, and not the details"),
  mounts: flag("-x, --mountpoints", "mark mount points with D"),
};
type Options = OptionValues<typeof OPTIONS>;

interface Step {
  /** How many links led to it. */
  readonly level: number;
  readonly label: Bytes;
  /** Missing where the path ends in an error. */
  readonly stat?: Stat;
  readonly isMount?: boolean;
}

export const namei = utility({
  usage: "[OPTION]... PATH...",
  summary: "Show each step of following a path, through its links.",
  follows: "util-linux 2.38",
  options: OPTIONS,
  run(process, { options: given, operands }) {
    if (operands.length === 0) throw new UsageError("pathname argument is missing");
    const options = given.long ? { ...given, modes: true, owners: true, vertical: true } : given;
    return eachOperand(process, operands, async (path) => {
      const steps: Step[] = [];
      const arrived = await follow(process, options, "", path, 0, steps);
      await process.stdout.write(`f: ${path}\n${describe(process, options, steps)}`);
      return arrived;
    });
  },
});

/** Adds the steps along `path` from the directory `start`. Gives false at the first that fails. */
async function follow(
  process: Process,
  options: Options,
  start: Bytes,
  path: Bytes,
  level: number,
  steps: Step[],
): Promise<boolean> {
  const { fs } = process;
  let reached = isAbsolute(path) ? "" : start;
  for (const name of path.match(/^\/|[^/]+/g) ?? []) {
    reached = joinPath(reached, name);
    try {
      if (level > MAX_LINK_DEPTH) throw new SystemError("ELOOP");
      const stat = await fs.lstat(reached);
      const target = stat.kind === "symlink" ? await fs.readlink(reached) : undefined;
      const above = options.mounts && stat.kind === "directory" ? await fs.stat(joinPath(reached, "..")) : undefined;
      const isMount = above && (above.dev !== stat.dev || above.ino === stat.ino);
      steps.push({ level, label: target ? `${name} -> ${target}` : name, stat, isMount });
      if (target && !options.noLinks && !(await follow(process, options, dirname(reached), target, level + 1, steps)))
        return false;
    } catch (caught) {
      steps.push({ level, label: `${name} - ${systemError(caught).message}` });
      return false;
    }
  }
  return true;
}

function describe({ system: { identity } }: Process, options: Options, steps: readonly Step[]): Bytes {
  const users = aligned(steps.map(({ stat }) => (stat ? (userName(identity, stat.uid) ?? String(stat.uid)) : "")));
  const groups = aligned(steps.map(({ stat }) => (stat ? (groupName(identity, stat.gid) ?? String(stat.gid)) : "")));
  const lines = steps.map(({ level, label, stat, isMount }, at) => {
    const mode = stat ? modeString(stat).replace(/^d/, isMount ? "D" : "d") : " ".repeat(10);
    const details = (options.modes ? mode : mode[0]) + (options.owners ? ` ${users[at]} ${groups[at]}` : "");
    const indent = "  ".repeat(level);
    return options.vertical ? `${details} ${indent}${label}\n` : ` ${indent}${details} ${label}\n`;
  });
  return lines.join("");
}

function aligned(cells: readonly Bytes[]): Bytes[] {
  const width = cells.reduce((widest, { length }) => Math.max(widest, length), 0);
  return cells.map((cell) => cell.padEnd(width));
}
