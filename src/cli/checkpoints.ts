import { WorkspaceCheckpoints } from "../node/checkpoints/index.ts";
import { expandHome } from "../node/config/paths.ts";
import type { Checkpoint, Rollback } from "../session/checkpoints/checkpoints.ts";
import { parseFlags } from "./flags.ts";

const WORKSPACE = { workspace: { type: "string", default: "." } } as const;
const LONGEST_LABEL = 80;

export async function checkpointsCommand(args: string[]): Promise<number> {
  const { values } = parseFlags(args, { ...WORKSPACE, json: { type: "boolean" } });
  const all = (await WorkspaceCheckpoints.find(expandHome(values.workspace))?.list()) ?? [];
  if (values.json) console.log(JSON.stringify(all));
  else console.log(all.map(describe).join("\n") || "There are no checkpoints.");
  return 0;
}

export async function undoCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { ...WORKSPACE, all: { type: "boolean" } }, 1);
  const checkpoints = WorkspaceCheckpoints.find(expandHome(values.workspace));
  try {
    if (!checkpoints) throw new Error("there are no checkpoints here; name the workspace with --workspace DIR");
    const id = positionals[0] ?? checkpoints.lastUndoable()?.id;
    if (id === undefined) throw new Error("no call is left to undo");
    const target = (await checkpoints.list()).find((checkpoint) => checkpoint.id === id);
    const rollback = await checkpoints.rollback(id, { all: values.all });
    console.log([`Went back to ${target ? describe(target) : id}`, ...report(rollback, id)].join("\n"));
    for (const { path, reason } of rollback.failures)
      console.error(`nacre undo: cannot put back ${printable(path)}: ${reason}`);
    return rollback.failures.length > 0 ? 1 : 0;
  } catch (error) {
    console.error(`nacre undo: ${(error as Error).message}`);
    return 1;
  } finally {
    await checkpoints?.close();
  }
}

function report({ checkpoint, changes, kept, conflicts }: Rollback, id: string): string[] {
  const keptHeading = `Changes made outside those calls stay (nacre undo ${id} --all puts them back too):`;
  return [
    ...changes.map(({ path, change }) => `  ${change.padEnd(8)}  ${printable(path)}`),
    ...(kept.length > 0 ? [keptHeading, ...kept.map((path) => `  ${printable(path)}`)] : []),
    ...conflicts.map(({ path, copy }) => `Your edit of ${printable(path)} did not merge. It is in ${printable(copy)}`),
    `To take this back: nacre undo ${checkpoint.id}`,
  ];
}

function describe({ id, createdAt, label = "" }: Checkpoint): string {
  const line = printable(label.trim().replace(/\s+/g, " "));
  return `${id}  ${createdAt}  ${line.length > LONGEST_LABEL ? `${line.slice(0, LONGEST_LABEL - 1)}…` : line}`.trimEnd();
}

/** A script chose these words, and must not get to steer the terminal with them. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
