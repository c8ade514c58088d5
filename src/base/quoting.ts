/** Quotes text so that a POSIX shell reads it back as one word, unchanged. */
export function singleQuote(text: string): string {
  return `'${escapeSingleQuotes(text)}'`;
}

/** For text that will stand between single quotes: each of its own ends them, is escaped, and opens them again. */
export function escapeSingleQuotes(text: string): string {
  return text.replaceAll("'", "'\\''");
}
