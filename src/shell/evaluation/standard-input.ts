import type { Bytes } from "../../base/bytes.ts";
import { countOccurrences } from "../../base/bytes.ts";
import { parseError } from "../../syntax/index.ts";
import { interpret, parserFor } from "./script.ts";
import type { Shell } from "./shell.ts";

/** Runs a script from stdin. What follows the present command stays there, for that command to read. */
export async function interpretInput(shell: Shell): Promise<number> {
  for (let line = 1; ; ) {
    const text = await nextCommand(shell);
    if (text === "") return shell.state.status;
    await interpret(shell, text, { line, isWholeScript: true, goesOn: true });
    line += countOccurrences(text, "\n");
  }
}

/** Reads ahead until there is a complete command, and hands back the rest. Doubling keeps the parsing linear. */
async function nextCommand(shell: Shell): Promise<Bytes> {
  const { process } = shell;
  if (!process.fds.find(0)) return "";
  const { stdin } = process;
  let text = "";
  for (let atEnd = false; ; ) {
    const wanted = text.length * 2;
    do {
      const line = await stdin.readLine();
      atEnd = line === "";
      text += line.replaceAll("\0", "");
    } while (!atEnd && text.length < wanted && stdin.file.ready);
    const length = await measure(shell, text);
    if (length === undefined && !atEnd) continue;
    stdin.unread(text.slice(length ?? text.length));
    return text.slice(0, length);
  }
}

/** The length of the first command, or undefined if more text could still belong to it. */
async function measure(shell: Shell, text: Bytes): Promise<number | undefined> {
  let lacksHeredocEnd = false;
  const parser = parserFor(shell, text, 1, () => {
    lacksHeredocEnd = true;
  });
  try {
    await parser.next();
    const isCut = lacksHeredocEnd || (parser.offset >= text.length && text.endsWith("\\\n"));
    return isCut ? undefined : parser.offset;
  } catch (error) {
    return parseError(error).incomplete ? undefined : text.length;
  }
}
