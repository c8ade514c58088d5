import type { Bytes } from "../../../base/bytes.ts";
import type { Engine } from "../wasm/engine.ts";
import { runDotCommand, runScript, setMode } from "./dot-commands.ts";
import { chunksOf } from "./files.ts";
import { MODES, quoted } from "./modes.ts";
import { Quit, Shell } from "./shell.ts";

const WITH_VALUE = ["separator", "newline", "nullvalue", "cmd", "init"];

/** Gives the exit status. */
export function runCommandLine(engine: Engine, args: Bytes[]): number {
  const shell = new Shell(engine);
  let status: number;
  try {
    status = run(shell, args);
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
    status = error.status;
  }
  shell.redirect();
  shell.closeDatabase();
  return status;
}

function run(shell: Shell, args: Bytes[]): number {
  const options: [name: string, value: Bytes][] = [];
  const operands: Bytes[] = [];
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    const name = /^--?(.*)$/s.exec(arg)?.[1];
    const value = name !== undefined && WITH_VALUE.includes(name) ? args.shift() : "";
    if (value === undefined) refuse(shell, `missing argument to ${arg}`);
    if (name === undefined) operands.push(arg);
    else options.push([name, value]);
  }
  const has = (wanted: string): boolean => options.some(([name]) => name === wanted);
  shell.path = operands.shift() ?? shell.path;
  shell.isReadOnly = has("readonly");
  shell.switches.bail = has("bail");
  for (const [name, value] of options) if (name === "init") runDotCommand(shell, `.read ${quoted(value)}`);
  for (const [name, value] of options) applyOption(shell, name, value);
  if (operands.length === 0) {
    const { kernel } = shell.engine;
    return Number(!runScript(shell, chunksOf(kernel, 0), 0, !has("batch") && kernel.call("isatty", 0)));
  }
  for (const operand of operands) {
    const status = runOperand(shell, operand);
    if (status !== 0) return status;
  }
  return 0;
}

function runOperand(shell: Shell, text: Bytes): number {
  return text.startsWith(".") ? runDotCommand(shell, text) : shell.runSql(text);
}

function applyOption(shell: Shell, name: string, value: Bytes): void {
  const { style, engine } = shell;
  if (name === "list") style.mode = name;
  else if (MODES.includes(name)) {
    setMode(shell, name);
    if (name === "csv") style.newline = "\n";
  } else if (/^(no)?headers?$/.test(name)) style.headers = !name.startsWith("no");
  else if (name === "separator" || name === "newline") style[name] = value;
  else if (name === "nullvalue") style.nullValue = value;
  else if (name === "echo") shell.switches.echo = true;
  else if (name === "cmd") {
    const status = runOperand(shell, value);
    if (status !== 0 && shell.switches.bail) throw new Quit(status);
  } else if (name === "version") {
    shell.print(`${engine.heap.string(engine.c.libversion())} ${engine.heap.string(engine.c.sourceid())}\n`);
    throw new Quit(0);
  } else if (!["bail", "batch", "init", "readonly"].includes(name))
    refuse(shell, `unknown option: -${name}\nUse -help for a list of options.`);
}

function refuse(shell: Shell, message: Bytes): never {
  shell.warn(`sqlite3: Error: ${message}`);
  throw new Quit(1);
}
