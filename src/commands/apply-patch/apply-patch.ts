import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { utility } from "../shared/utility.ts";
import { Edits } from "./edits.ts";
import { type Change, parsePatch } from "./parse.ts";
import { updated } from "./update.ts";

const LETTERS = { "Add File": "A", "Update File": "M", "Delete File": "D" } as const;

export const applyPatch = utility({
  usage: "[PATCH]",
  summary: "Apply a patch in the format of OpenAI's Codex, from the argument or standard input: all of it, or none.",
  options: {},
  async run(process, { operands }) {
    const patch = operands[0] ?? (await process.stdin.readAll());
    if (operands.length > 1 || patch === "")
      throw new Failure("give the patch as one argument, or on standard input", 2);
    const changes = parsePatch(patch);
    const edits = new Edits(process);
    try {
      for (const change of changes) await plan(process, edits, change);
      await edits.commit();
    } catch (error) {
      if (!(error instanceof Failure || error instanceof SystemError)) throw error;
      const place = error instanceof SystemError && error.path ? `${error.path}: ` : "";
      throw new Failure(`${place}${error.message}\nNo file was changed.`);
    }
    await process.stdout.write(`Success. Updated the following files:\n${summary(changes)}`);
    return 0;
  },
});

async function plan(process: Process, edits: Edits, change: Change): Promise<void> {
  const { path } = change;
  if (change.kind === "Delete File") return edits.remove(path);
  if (change.kind === "Add File")
    return edits.write(path, { text: change.lines.map((line) => `${line}\n`).join(""), mode: undefined });
  const { text, mode } = await edits.read(path);
  if (change.moveTo) await edits.remove(path);
  await edits.write(change.moveTo ?? path, { text: await updated(process, path, text, change.chunks), mode });
}

function summary(changes: readonly Change[]): Bytes {
  const line = (change: Change): Bytes =>
    `${LETTERS[change.kind]} ${(change.kind === "Update File" && change.moveTo) || change.path}\n`;
  return Object.keys(LETTERS)
    .flatMap((kind) => changes.filter((change) => change.kind === kind).map(line))
    .join("");
}
