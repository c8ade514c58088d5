import type { Bytes } from "../../kernel/bytes.ts";
import { countOccurrences } from "../../kernel/bytes.ts";
import { ParseError } from "../../syntax/index.ts";
import { interpret, parserFor, SYNTAX_STATUS } from "./script.ts";
import type { Shell } from "./shell.ts";

/** Runs a script from stdin. What follows the present command stays there, for that command to read. */
export async function interpretInput(shell: Shell): Promise<number> {
  let status = 0;
  for (let line = 1; ; ) {
    const { text, isValid } = await nextCommand(shell);
    if (text === "") return status;
    const ran = await interpret(shell, text, { line });
    if (!isValid) return SYNTAX_STATUS;
    if (!/^\s*(#.*\s*)*$/.test(text)) status = ran;
    line += countOccurrences(text, "\n");
  }
}

/** Reads ahead until there is a complete command, and hands back the rest. Doubling keeps the parsing linear. */
async function nextCommand(shell: Shell): Promise<{ text: Bytes; isValid: boolean }> {
  const { process } = shell;
  if (!process.fds.find(0)) return { text: "", isValid: true };
  const { stdin } = process;
  let text = "";
  for (let atEnd = false; ; ) {
    const wanted = text.length * 2;
    do {
      const line = await stdin.readLine();
      atEnd = line === "";
      text += line.replaceAll("\0", "");
    } while (!atEnd && text.length < wanted && stdin.file.ready);
    const { length, isValid } = await measure(shell, text);
    if (length === undefined && !atEnd) continue;
    stdin.unread(text.slice(length ?? text.length));
    return { text: text.slice(0, length), isValid };
  }
}

/** The length of the first command, or undefined if more text could still belong to it. */
async function measure(shell: Shell, text: Bytes): Promise<{ length: number | undefined; isValid: boolean }> {
  let lacksHeredocEnd = false;
  const parser = parserFor(shell, text, 1, () => {
    lacksHeredocEnd = true;
  });
  try {
    await parser.next();
    const isCut = lacksHeredocEnd || (parser.offset >= text.length && text.endsWith("\\\n"));
    return { length: isCut ? undefined : parser.offset, isValid: true };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return { length: error.incomplete ? undefined : text.length, isValid: false };
  }
}
