import { check, evaluate } from "./host.ts";
import { process } from "./process.ts";
import { createInterface } from "./readline.ts";
import { util } from "./util.ts";

const NAME = "REPL";
const HELP = ".break    Drop the unfinished input\n.exit     Exit the REPL\n.help     Print this help message";

/** Reads, evaluates and prints, until the input ends. */
export async function runRepl(input: NodeJS.ReadableStream, output: NodeJS.WritableStream): Promise<void> {
  const lines = createInterface({ input, output });
  let code = "";
  const prompt = (): void => void output.write(code === "" ? "> " : "... ");
  const cancel = (): void => {
    code = "";
    output.write("\n> ");
  };
  process.on("uncaughtException", report).on("SIGINT", cancel);
  console.log(`Welcome to Node.js ${process.version}.\nType ".help" for more information.`);
  prompt();
  for await (const line of lines as AsyncIterable<string>) {
    const command = line.trim();
    if (command === ".exit") break;
    if (command === ".help") console.log(HELP);
    else code = command === ".break" ? "" : `${code}${line}\n`;
    if (!isUnfinished(code)) {
      // Running code cannot be interrupted, so meanwhile Ctrl-C ends the program.
      process.off("SIGINT", cancel);
      if (code.trim() !== "") await print(code).catch(report);
      process.on("SIGINT", cancel);
      code = "";
    }
    prompt();
  }
  process.exit();
}

async function print(code: string): Promise<void> {
  const source = readings(code).find((source) => syntaxError(source) === undefined) ?? code;
  const result = evaluate(source, NAME);
  const value = source.startsWith("(async () => ") && source !== code ? await result : result;
  Object.defineProperty(globalThis, "_", { value, writable: true, configurable: true });
  console.log(util.inspect(value));
}

/** The ways to take some input, best first: an object, a script, and three forms with a top-level `await`. */
function readings(code: string): string[] {
  const declared = /^\s*(?:const|let|var)\b(.*?);?\s*$/s.exec(code)?.[1];
  return [
    ...(/^\s*\{/.test(code) ? [`(${code})`] : []),
    ...(/^\s*await\b/.test(code) ? [] : [code]),
    ...(declared ? [`(async () => void (${declared}\n))()`] : []),
    `(async () => (${code.replace(/;\s*$/, "")}\n))()`,
    `(async () => {${code}})()`,
  ].filter((source) => !source.startsWith("(async () => ") || /\bawait\b/.test(code) || source === code);
}

function syntaxError(source: string): Error | undefined {
  try {
    check(source, NAME);
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

/** The parser met the end if its complaint lies past the last line, or is about a template or comment left open. */
function isUnfinished(code: string): boolean {
  if (readings(code).some((source) => syntaxError(source) === undefined)) return false;
  const error = syntaxError(/\bawait\b/.test(code) ? `async () => {${code}` : code);
  if (!error) return false;
  if (error.message.startsWith("unexpected end")) return /`|\/\*/.test(code);
  return Number(/REPL:(\d+)/.exec(String(error.stack))?.[1]) >= code.split("\n").length;
}

function report(error: unknown): void {
  console.log(`Uncaught ${error instanceof Error ? String(error) : util.inspect(error)}`);
}
