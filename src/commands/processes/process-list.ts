import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";

/** A process as ps and pgrep show it. */
export interface Row extends Pick<Process, "pid" | "system" | "argv" | "name"> {
  readonly ppid: number;
  /** The one that does the work, and is to get its signals. */
  readonly program: Process;
}

export function commandLine({ argv }: Row): Bytes {
  return argv.join(" ").replace(/[\0-\x1f]/g, " ");
}

/** A subshell whose last command is a program is shown as that program, which in bash would have replaced it. */
export function listProcesses({ system }: Process): Row[] {
  const all = system.processes.all();
  const isSubshell = ({ argv, parent }: Process): boolean => argv === parent?.argv;
  const replacements = new Map<Process | undefined, Process>();
  for (const process of all.filter(isSubshell)) {
    const children = all.filter(({ parent }) => parent === process);
    if (process.forwardSignal && children.length === 1 && !isSubshell(children[0]))
      replacements.set(process, children[0]);
  }
  return all
    .filter(({ parent }) => !replacements.has(parent))
    .map((process) => {
      const program = replacements.get(process) ?? process;
      const { argv, name } = program;
      const pid = system.processes.shownPid(process.pid, program);
      const ppid = process.parent ? system.processes.shownPid(process.parent.pid) : 0;
      return { pid, ppid, system, argv, name, program };
    });
}

export function items(lists: readonly Bytes[]): Bytes[] {
  return lists.flatMap((text) => text.split(/[ ,]+/));
}
