import { type Bytes, countChars } from "../../base/bytes.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import { read } from "../builtins/read.ts";
import { joinInBatches } from "../expansion/batches.ts";
import type { Shell } from "./shell.ts";

const TAB = 8;

/** One turn of `select`. Gives the chosen word, "" for a reply that names none, and undefined at the end of input. */
export async function askForChoice(
  shell: Shell,
  words: readonly Bytes[],
  withMenu: boolean,
): Promise<Bytes | undefined> {
  const { variables } = shell.state;
  for (let showsMenu = withMenu; ; showsMenu = true) {
    const screenWidth = Number(variables.text("COLUMNS")) || 80;
    const menu = showsMenu ? await joinInBatches(shell, layOut(words, screenWidth)) : "";
    shell.printError(menu + (variables.text("PS3") ?? "#? "));
    await shell.pace();
    if ((await read(shell, [])) !== 0) {
      await shell.print("\n");
      return undefined;
    }
    const reply = variables.text("REPLY");
    if (reply) return words[Number(parseDecimal(reply) ?? 0) - 1] ?? "";
  }
}

/** Down the columns, unless all would fit on one row. */
function* layOut(words: readonly Bytes[], screenWidth: number): Iterable<Bytes> {
  const digits = String(words.length).length;
  const width = words.reduce((widest, word) => Math.max(widest, countChars(word)), 0) + digits + 4;
  const rowsIfPacked = Math.ceil(words.length / Math.max(1, Math.floor(screenWidth / width)));
  const rows = rowsIfPacked === 1 ? words.length : rowsIfPacked;
  for (let row = 0; row < rows; row++) {
    for (let at = row, start = 0; at < words.length; at += rows, start += width) {
      const entry = `${String(at + 1).padStart(start === 0 ? String(rows).length : digits)}) ${words[at]}`;
      yield entry + (at + rows < words.length ? padding(start + countChars(entry), start + width) : "\n");
    }
  }
}

function padding(from: number, to: number): Bytes {
  const tabs = Math.floor(to / TAB) - Math.floor(from / TAB);
  return "\t".repeat(tabs) + " ".repeat(tabs > 0 ? to % TAB : to - from);
}
