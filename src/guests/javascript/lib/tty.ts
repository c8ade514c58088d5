import { TERMINAL_SIZE } from "../../../kernel/terminal.ts";
import { call } from "./host.ts";
import { process } from "./process.ts";

export const isatty = (fd: number): boolean => Number.isInteger(fd) && fd >= 0 && call("isatty", fd);

/** Gives a standard stream `isTTY` and `members`, which are undefined unless its descriptor is a terminal. */
function onTerminal(stream: object, fd: number, members: object): void {
  for (const [name, value] of Object.entries({ isTTY: true, ...members })) {
    Object.defineProperty(stream, name, {
      get: () => (isatty(fd) ? value : undefined),
      set: (value) => Object.defineProperty(stream, name, { value, writable: true, configurable: true }),
      configurable: true,
    });
  }
}

export function asTerminalInput<Stream extends object>(stream: Stream): Stream {
  const restore = (): void => call("setRawMode", 0, false);
  onTerminal(stream, 0, {
    setRawMode(isRaw: unknown): Stream {
      call("setRawMode", 0, Boolean(isRaw));
      process.off("exit", restore);
      if (isRaw) process.on("exit", restore);
      return Object.assign(stream, { isRaw: Boolean(isRaw) });
    },
  });
  return stream;
}

export function asTerminalOutput<Stream extends { write(text: string): boolean }>(stream: Stream, fd: number): Stream {
  const { columns, rows } = TERMINAL_SIZE;
  const move = (by: number, back: string, forth: string): string =>
    by ? `\x1b[${Math.abs(by)}${by < 0 ? back : forth}` : "";
  onTerminal(stream, fd, {
    columns,
    rows,
    getWindowSize: () => [columns, rows],
    getColorDepth: () => 1,
    hasColors: () => false,
    clearLine: (direction = 0) => stream.write(`\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`),
    clearScreenDown: () => stream.write("\x1b[0J"),
    cursorTo: (x: number, y?: number) =>
      stream.write(typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`),
    moveCursor: (right: number, down: number) => stream.write(move(right, "D", "C") + move(down, "A", "B")),
  });
  return stream;
}
