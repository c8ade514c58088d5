import type { Bytes } from "../../base/bytes.ts";
import { expandEscapesInPieces } from "../../format/escapes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { flag } from "../shared/options.ts";
import { helpText, versionText } from "../shared/utility.ts";

const HELP = {
  usage: "[OPTION]... [STRING]...",
  summary: "Print the strings. The shell has a builtin of this name; env, xargs and find run this program.",
  options: {
    noNewline: flag("-n", "print no newline at the end"),
    escapes: flag("-e", "expand backslash escapes"),
    plain: flag("-E", "do not expand them (the default)"),
  },
};

/** Whatever is not one of its options is text, so it cannot use the usual parser. */
export const echo: Command = async (process) => {
  const { stdout } = process;
  const words = process.argv.slice(1);
  const isPosix = process.env.has("POSIXLY_CORRECT");
  if (!isPosix && (await answersLoneOption(process, HELP))) return 0;
  let letters = "";
  if (!isPosix || words[0] === "-n") while (/^-[neE]+$/.test(words[0] ?? "")) letters += words.shift();
  const escapes = isPosix || letters.lastIndexOf("e") > letters.lastIndexOf("E");
  for (const [index, word] of words.entries()) {
    const blocked = stdout.write((index > 0 ? " " : "") + (escapes ? "" : word));
    if (blocked) await blocked;
    for (const { text, stopped } of escapes ? expandEscapesInPieces(word, "coreutils-echo") : []) {
      await stdout.write(text);
      if (stopped) return 0;
    }
  }
  if (!letters.includes("n")) await stdout.write("\n");
  return 0;
};

/** For echo and printf, `--help` and `--version` are options only when they stand alone. */
export async function answersLoneOption(process: Process, help: Parameters<typeof helpText>[1]): Promise<boolean> {
  const word: Bytes = process.argv.length === 2 ? process.argv[1] : "";
  if (word !== "--help" && word !== "--version") return false;
  await process.stdout.write(word === "--help" ? helpText(process.name, help) : versionText(process.name));
  return true;
}
