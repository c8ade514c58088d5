import { type Bytes, splitChars } from "../../kernel/bytes.ts";
import { quoteValue } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { charWidth } from "../shared/width.ts";

const SHELL_SPECIAL = /[ \t\n\r!"$&'()*;<=>?[\\^`|]|^[#~]|^[{}]?$/;
const CONTROLS = "\x07\b\t\n\v\f\r";
const CONTROL_NAMES = "abtnvfr";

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
  locale: quoteForMessage,
  clocale: quoteForMessage,
};

export type QuotingStyle = keyof typeof QUOTING_STYLES;

/** A name in the curly quotes of a message, with what is not printable escaped. */
export function quoteForMessage(name: Bytes): Bytes {
  return quoteValue(backslashed(name, ""));
}

function quoteForShell(name: Bytes): Bytes {
  return name.includes("'") && !/["$`\\!]/.test(name) ? `"${name}"` : `'${name.replaceAll("'", "'\\''")}'`;
}

/** Escapes as C does, and the characters of `also` too. */
export function backslashed(name: Bytes, also: Bytes): Bytes {
  const chars = splitChars(name).map((char) => {
    if (char === "\\" || also.includes(char)) return `\\${char}`;
    if (CONTROLS.includes(char)) return `\\${CONTROL_NAMES[CONTROLS.indexOf(char)]}`;
    return charWidth(char) < 0 ? octalEscapes(char) : char;
  });
  return chars.join("");
}

export function octalEscapes(bytes: Bytes): Bytes {
  return bytes.replace(/./gs, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
}

export function hideUnprintable(name: Bytes, standIn: (char: Bytes) => Bytes = () => "?"): Bytes {
  if (!/[^ -~]/.test(name)) return name;
  return splitChars(name)
    .map((char) => (charWidth(char) < 0 ? standIn(char) : char))
    .join("");
}
