import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { TERMINAL_SIZE, TERMINAL_TYPE } from "../../kernel/terminal.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireOperands } from "../shared/failures.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { answer } from "./machine.ts";

const OPTIONS = {
  terminal: value("-T TYPE", "the kind of terminal, in place of $TERM"),
  keepHistory: flag("-x", "when clearing, keep the scrollback"),
};
const FOLLOWS = "ncurses 6.4";
const DIFFERENCES = "Differences:\nEvery terminal but dumb is driven as an xterm.";
const ANSI_TERMINAL = /^(xterm|screen|tmux|rxvt|linux|ansi|vt\d+)\b/;

/** What follows the escape character. */
// biome-ignore format: a table
const SEQUENCES: ReadonlyMap<Bytes, Bytes> = new Map(Object.entries({
  bold: "[1m", dim: "[2m", sitm: "[3m", ritm: "[23m", smul: "[4m", rmul: "[24m", blink: "[5m", rev: "[7m", invis: "[8m",
  smso: "[7m", rmso: "[27m", op: "[39;49m", sgr0: "(B\x1b[m", el: "[K", el1: "[1K", ed: "[J", home: "[H", sc: "7", rc: "8",
  cuu1: "[A", cuf1: "[C", civis: "[?25l", cnorm: "[?12l\x1b[?25h", smam: "[?7h", rmam: "[?7l",
}));

type Motion = (first: number, second: number, colors: number) => Bytes;

const color =
  (layer: number): Motion =>
  (code, _, colors) => {
    if (code < 8 || colors === 8) return `[${layer}${code}m`;
    return code < 16 ? `[${layer + 6}${code - 8}m` : `[${layer}8;5;${code}m`;
  };

const WITH_PARAMETERS: ReadonlyMap<Bytes, Motion> = new Map<Bytes, Motion>([
  ["setaf", color(3)],
  ["setab", color(4)],
  ["cup", (row, column) => `[${row + 1};${column + 1}H`],
  ["hpa", (column) => `[${column + 1}G`],
  ["cuu", (count) => `[${count}A`],
  ["cud", (count) => `[${count}B`],
  ["cuf", (count) => `[${count}C`],
  ["cub", (count) => `[${count}D`],
]);

export const tput = utility({
  usage: "[-T TYPE] CAPABILITY [NUMBER]...",
  summary: "Print a terminal's size, or the sequence that makes it do something.",
  notes: `${DIFFERENCES}\nIt knows only cols lines colors clear bel ${[...SEQUENCES.keys(), ...WITH_PARAMETERS.keys()].join(" ")}.`,
  follows: FOLLOWS,
  usageStatus: 2,
  options: OPTIONS,
  async run(process, { options, operands }) {
    requireOperands(operands, 1);
    const colors = colorsOf(process, options.terminal);
    const [name, first, second] = operands;
    const size = (variable: Bytes): number => (options.terminal ? 0 : Number(process.env.get(variable)));
    const { columns, rows } = process.run.terminal ? TERMINAL_SIZE : { columns: 80, rows: 24 };
    if (name === "cols") return answer(process, String(size("COLUMNS") || columns));
    if (name === "lines") return answer(process, String(size("LINES") || rows));
    if (name === "colors") return answer(process, String(colors));
    if (name === "clear") return clearScreen(process, colors, options.keepHistory);
    if (name === "bel") return send(process, "\x07");
    const sequence =
      SEQUENCES.get(name) ?? WITH_PARAMETERS.get(name)?.(Number(first) || 0, Number(second) || 0, colors);
    if (sequence === undefined) throw new Failure(`unknown terminfo capability '${name}'`, 4);
    return colors < 0 ? 1 : send(process, `\x1b${sequence}`);
  },
});

export const clear = utility({
  usage: "[OPTION]...",
  summary: "Print the sequence that clears a terminal.",
  notes: DIFFERENCES,
  follows: FOLLOWS,
  options: OPTIONS,
  run(process, { options, operands }) {
    requireOperands(operands, 0, 0);
    if (!(options.terminal ?? typeOf(process))) throw new Failure("TERM environment variable not set.");
    return clearScreen(process, colorsOf(process, options.terminal), options.keepHistory);
  },
});

function typeOf({ env, run }: Process): Bytes | undefined {
  return env.get("TERM") ?? (run.terminal && TERMINAL_TYPE);
}

/** -1 for a dumb terminal, which has no sequences at all. */
function colorsOf(process: Process, terminal = typeOf(process)): number {
  if (!terminal) throw new Failure("No value for $TERM and no -T specified", 2);
  if (terminal === "dumb") return -1;
  if (!ANSI_TERMINAL.test(terminal)) throw new Failure(`unknown terminal "${terminal}"`, 3);
  return terminal.endsWith("256color") ? 256 : 8;
}

async function clearScreen(process: Process, colors: number, keepHistory: boolean): Promise<number> {
  return colors < 0 ? 1 : send(process, `\x1b[H\x1b[2J${keepHistory ? "" : "\x1b[3J"}`);
}

async function send(process: Process, sequence: Bytes): Promise<number> {
  await process.stdout.write(sequence);
  return 0;
}
