import type { IBuffer, IBufferCell } from "@xterm/headless";
import { TERMINAL_SIZE } from "../../kernel/terminal.ts";

/** A screen's rows, down to the last that holds text or the cursor. Their only escape codes are for colour and style. */
export function pictureOf(buffer: IBuffer): string[] {
  const rows = Array.from({ length: TERMINAL_SIZE.rows }, (_, row) => rowOf(buffer, row));
  return rows.slice(0, rows.findLastIndex((row) => row !== "") + 1);
}

function rowOf(buffer: IBuffer, row: number): string {
  const line = buffer.getLine(buffer.baseY + row);
  const cursor = row === buffer.cursorY ? Math.min(buffer.cursorX, TERMINAL_SIZE.columns - 1) : -1;
  const cell = buffer.getNullCell();
  let [text, style] = ["", ""];
  for (let column = 0; line?.getCell(column, cell); column++) {
    // A wide character's second cell is empty.
    if (cell.getWidth() === 0) continue;
    const next = styleOf(cell, column === cursor);
    if (next !== style) text += `\x1b[0${next}m`;
    text += (!cell.isInvisible() && cell.getChars()) || " ";
    style = next;
  }
  return style === "" ? text.trimEnd() : `${text}\x1b[0m`;
}

function styleOf(cell: IBufferCell, hasCursor: boolean): string {
  return [
    cell.isBold() ? ";1" : "",
    cell.isDim() ? ";2" : "",
    cell.isItalic() ? ";3" : "",
    cell.isUnderline() ? ";4" : "",
    Boolean(cell.isInverse()) !== hasCursor ? ";7" : "",
    cell.isFgDefault() ? "" : `;38;${colorOf(cell.getFgColor(), cell.isFgRGB())}`,
    cell.isBgDefault() ? "" : `;48;${colorOf(cell.getBgColor(), cell.isBgRGB())}`,
  ].join("");
}

function colorOf(color: number, isRgb: boolean): string {
  return isRgb ? `2;${color >> 16};${(color >> 8) & 255};${color & 255}` : `5;${color}`;
}
