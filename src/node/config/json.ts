import { ConfigScanner, KEYWORDS } from "./scanner.ts";
import { type Field, Mistake, type Value } from "./tree.ts";

/** JSON, with comments and trailing commas. `JSON.parse` would not say where anything stands. */
export function parseJson(text: string): Value {
  const scanner = new ConfigScanner(text);
  const value = readValue(scanner);
  scanner.skipSpace();
  if (!scanner.done) throw scanner.unexpected("the end of the file");
  return value;
}

function readValue(scanner: ConfigScanner): Value {
  scanner.skipSpace();
  const { at } = scanner;
  if (scanner.take("{")) return { kind: "fields", at, fields: scanner.sequence("}", () => readField(scanner)) };
  if (scanner.take("[")) return { kind: "list", at, items: scanner.sequence("]", () => readValue(scanner)) };
  if (scanner.sees('"')) return { kind: "scalar", at, value: readString(scanner) };
  const value = scanner.number() ?? KEYWORDS.get(scanner.match(/(?:true|false|null)\b/y)?.[0] ?? "");
  if (value === undefined) throw scanner.unexpected("a value");
  return { kind: "scalar", at, value };
}

function readField(scanner: ConfigScanner): Field {
  const { at } = scanner;
  if (!scanner.sees('"')) throw scanner.unexpected("a name in double quotes");
  const name = readString(scanner);
  scanner.expect(":");
  return { name, at, value: readValue(scanner) };
}

function readString(scanner: ConfigScanner): string {
  const opened = scanner.at++;
  let text = "";
  while (!scanner.take('"')) {
    const part = scanner.sees("\\") ? scanner.escape() : scanner.match(/[^"\\\n]+/y)?.[0];
    if (part === undefined) throw new Mistake(opened, "this string is never closed");
    text += part;
  }
  return text;
}
