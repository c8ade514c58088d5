import { type ParseArgsConfig, parseArgs } from "node:util";
import { nearest } from "../base/suggest.ts";

type Flags = NonNullable<ParseArgsConfig["options"]>;
type Parsed<Table extends Flags> = ReturnType<typeof parseArgs<{ options: Table; allowPositionals: true }>>;

/** Node's parser, with the nearest name for a flag that it does not know. */
export function parseFlags<const Table extends Flags>(args: string[], options: Table, operands = 0): Parsed<Table> {
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "option" && !Object.hasOwn(options, token.name)) {
      const guess = nearest(token.name, Object.keys(options));
      throw new Error(`unknown option ${token.rawName}; ${guess ? `did you mean --${guess}?` : "see nacre --help"}`);
    }
  }
  const parsed = parseArgs({ args, options, allowPositionals: true });
  const extra = parsed.positionals[operands];
  if (extra !== undefined) {
    throw new Error(`unexpected argument "${extra}"${operands > 0 ? "; put the whole script in quotes" : ""}`);
  }
  return parsed;
}

export function parsePort(flag: string, text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new Error(`${flag} needs a port number, not "${text}"`);
  return Number(text);
}

export function parseCount(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${flag} needs a whole number above 0, not "${text}"`);
  return Number(text);
}
