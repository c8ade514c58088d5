import type { Terminal as Emulator } from "@xterm/headless";
import { TERMINAL_SIZE } from "../../kernel/terminal.ts";

const { columns, rows } = TERMINAL_SIZE;

/** The emulator's inner parser. Its public one gives a handler only a copy of the parameters. */
interface Core {
  registerCsiHandler(id: { final: string }, handle: (sequence: { params: Int32Array }) => boolean): unknown;
}

/**
 * The emulator loops as often as a sequence such as `ESC [ 999999999 S` says, in one step. This cuts each such count
 * down to the most that can change the screen.
 */
export function limitRepeatCounts(emulator: Emulator): void {
  const core = (emulator as Emulator & { _core: Core })._core;
  const limit = (finals: string, most: () => number): void => {
    for (const final of finals) {
      // True says that the sequence has been dealt with, so the emulator skips it.
      core.registerCsiHandler({ final }, ({ params }) => {
        params[0] = Math.min(params[0] || 1, most());
        return params[0] === 0;
      });
    }
  };
  // Scrolling up and down, and inserting and deleting lines.
  limit("STLM", () => rows);
  // Moving by tab stops.
  limit("IZ", () => columns);
  // Repeating the last character, which may carry any number of combining marks.
  limit("b", () => Math.floor((rows * columns) / Math.max(1, lastCharacters(emulator).length)));
}

/** Those of the two columns before the cursor, since a character may be two wide. */
function lastCharacters({ buffer: { active } }: Emulator): string {
  const { baseY, cursorX, cursorY } = active;
  return active.getLine(baseY + cursorY)?.translateToString(true, Math.max(0, cursorX - 2), cursorX || 1) ?? "";
}
