import type { Bytes } from "../../base/bytes.ts";
import { complete, type Steps } from "../../base/steps.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { flag } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { Lexer, SyntaxFault } from "./lexer.ts";
import { MATH_LIBRARY } from "./library.ts";
import { Machine, Quit } from "./machine.ts";
import { MOST_DIGITS } from "./numbers.ts";
import { compileItem } from "./statements.ts";

const USUAL_LINE_LENGTH = 70;
/** The memory that a byte of a program takes once it is compiled. */
const COMPILED_BYTES = 32;

export const bc = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Calculate with numbers of any precision. The files are read first, and then the input.",
  follows: "GNU bc 1.07",
  options: {
    library: flag("-l, --mathlib", "define s, c, a, l, e and j, and set scale to 20"),
    quiet: flag("-q, --quiet", "print no greeting, as is the default"),
  },
  notes: `Differences:
- A number may have ${MOST_DIGITS} digits.
- There is no limits or warranty statement, and no -i, -s or -w.
- The address in the message of a runtime error may differ, and a syntax error within braces may be reported twice.
- The functions of -l use more guard digits, so the last digit of a result may differ.`,
  rewrite: (args) => args.map((arg) => (arg === "-v" ? "--version" : arg === "-h" ? "--help" : arg)),
  async run(process, { options, operands }) {
    const machine = new Machine(process, lineLength(process.env.get("BC_LINE_LENGTH")));
    if (options.library) await complete(process, loadLibrary(machine));
    try {
      for (const name of operands) {
        const input = await process.openInput(name).catch((error) => void systemError(error));
        if (!input) {
          await process.printError(`File ${name} is unavailable.\n`);
          return 1;
        }
        await interpret(process, machine, input, name);
      }
      await interpret(process, machine, process.stdin, "(standard_in)");
    } catch (error) {
      if (!(error instanceof Quit)) throw error;
    }
    return 0;
  },
});

function lineLength(setting: Bytes | undefined): number {
  const length = setting === undefined ? USUAL_LINE_LENGTH : Number.parseInt(setting, 10) || 0;
  return length < 3 && length !== 0 ? USUAL_LINE_LENGTH : length;
}

function* loadLibrary(machine: Machine): Steps {
  const lexer = new Lexer();
  lexer.append(MATH_LIBRARY);
  while (lexer.kind !== "end") {
    const { code, defines } = yield* compileItem(lexer, 10);
    if (defines) machine.functions.set(code.name, code);
  }
  machine.settings.scale = 20;
}

/** Runs each line as soon as it is complete. */
async function interpret(process: Process, machine: Machine, input: Input, name: Bytes): Promise<void> {
  const lexer = new Lexer();
  while (lexer.open || lexer.kind !== "end") {
    try {
      const { code, defines } = await complete(process, compileItem(lexer));
      if (defines) machine.functions.set(code.name, code);
      else await machine.run(code);
    } catch (fault) {
      if (!(fault instanceof SyntaxFault)) throw fault;
      if (lexer.open && lexer.kind === "end") {
        if (lexer.size > process.budget.limits.maxScriptSize) process.budget.exceed("maxScriptSize");
        lexer.append(await input.readLines());
        process.system.memory.require(lexer.size * COMPILED_BYTES);
        continue;
      }
      await skipFaultyLine(process, lexer, fault, name);
    }
    lexer.beginItem();
    await process.tick();
  }
}

/** Reports the fault, and each illegal character on the rest of its line. */
async function skipFaultyLine(process: Process, lexer: Lexer, fault: SyntaxFault, name: Bytes): Promise<void> {
  let unreported: Bytes | undefined = fault.message;
  for (let kind = ""; kind !== "\n" && kind !== "end"; ) {
    kind = lexer.kind;
    const text = lexer.take();
    const message: Bytes | undefined = kind === "illegal" ? `illegal character: ${visible(text)}` : unreported;
    const blocked = message ? process.printError(`${name} ${lexer.line}: ${message}\n`) : process.tick();
    if (blocked) await blocked;
    if (kind !== "illegal" || lexer.kind === "\n" || lexer.kind === "end") unreported = undefined;
  }
}

function visible(char: Bytes): Bytes {
  const code = char.charCodeAt(0);
  return code < 0x20 ? `^${String.fromCharCode(code + 0x40)}` : code > 0x7e ? `\\${code.toString(8)}` : char;
}
