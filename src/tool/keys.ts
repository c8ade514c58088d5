const ESCAPE = /\\(?:u00([01][\da-f]|7f)|x([01][\da-f]|7f))/gi;

/**
 * A model often escapes twice, and sends the six characters `\u0003` for Ctrl-C. Input that is nothing but such escapes,
 * with the letters of arrow keys, is taken for the keys. In any other text they may be meant, as in a Python string.
 */
export function decodeKeys(input: string): string {
  const keys = input.replace(ESCAPE, (_, long, short) => String.fromCharCode(Number.parseInt(long ?? short, 16)));
  return /^(?:\x1b[[O][\d;]*[A-Z~]|[\0-\x1f\x7f])+$/.test(keys) ? keys : input;
}
