import { type Bytes, splitChars } from "../../base/bytes.ts";
import { singleQuote } from "../../base/quoting.ts";
import { quoteValue } from "./options.ts";
import { backslashed, quoteName } from "./quote.ts";
import { charWidth } from "./width.ts";

const SHELL_SPECIAL = /[ \t\n\r!"$&'()*;<=>?[\\^`|]|^[#~]|^[{}]?$/;

/** The ways to show a name that `--quoting-style` chooses from. */
export const QUOTING_STYLES = {
  literal: (name: Bytes): Bytes => name,
  shell: (name: Bytes): Bytes => (SHELL_SPECIAL.test(name) ? quoteForShell(name) : name),
  "shell-always": quoteForShell,
  "shell-escape": (name: Bytes): Bytes =>
    SHELL_SPECIAL.test(name) || hideUnprintable(name) !== name ? quoteName(name) : name,
  "shell-escape-always": quoteName,
  c: (name: Bytes): Bytes => `"${backslashed(name, '"')}"`,
  "c-maybe": (name: Bytes): Bytes =>
    name.includes('"') || hideUnprintable(name) !== name ? `"${backslashed(name, '"')}"` : name,
  escape: (name: Bytes): Bytes => backslashed(name, " "),
  locale: quoteValue,
  clocale: quoteValue,
};

export type QuotingStyle = keyof typeof QUOTING_STYLES;

function quoteForShell(name: Bytes): Bytes {
  return name.includes("'") && !/["$`\\!]/.test(name) ? `"${name}"` : singleQuote(name);
}

/** Percent-encodes all but slashes and what a URL leaves unreserved. */
export function escapeUrlPath(path: Bytes): Bytes {
  return path.replace(/[^\w~./-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export function hideUnprintable(name: Bytes, standIn: (char: Bytes) => Bytes = () => "?"): Bytes {
  if (!/[^ -~]/.test(name)) return name;
  return splitChars(name)
    .map((char) => (charWidth(char) < 0 ? standIn(char) : char))
    .join("");
}
