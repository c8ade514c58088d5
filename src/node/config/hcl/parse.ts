import { ConfigScanner, KEYWORDS } from "../scanner.ts";
import { type Field, type Fields, type List, Mistake, type Scalar } from "../tree.ts";

export type Expression = Scalar | List<Expression> | Fields<Expression> | Template | Call | Reference;

export interface Template {
  readonly kind: "template";
  readonly at: number;
  readonly parts: readonly (string | Expression)[];
}

export interface Call {
  readonly kind: "call";
  readonly at: number;
  readonly name: string;
  readonly args: readonly Expression[];
}

/** Such as `locals.hosts[0]`. */
export interface Reference {
  readonly kind: "reference";
  readonly at: number;
  readonly names: readonly string[];
}

const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

/** The subset of HCL that manifests use: no operators, conditionals or loops. A block's body is read as an object. */
export function parseHcl(text: string): Field<Expression>[] {
  return readFields(new ConfigScanner(text), "");
}

function readFields(scanner: ConfigScanner, closer: string): Field<Expression>[] {
  return scanner.sequence(closer, () => readField(scanner), true);
}

function readField(scanner: ConfigScanner): Field<Expression> {
  const { at } = scanner;
  const name = readName(scanner);
  if (name === undefined) throw scanner.unexpected("a name");
  const labels: string[] = [];
  for (;;) {
    const afterLast = scanner.at;
    const lineEnded = scanner.skipSpace();
    if (labels.length === 0 && (scanner.take("=") || scanner.take(":")))
      return { name, at, value: readExpression(scanner) };
    if (scanner.sees("{")) return { name, at, labels, value: readExpression(scanner) };
    const label = lineEnded ? undefined : readName(scanner);
    if (label === undefined) throw new Mistake(afterLast, `expected "=" or "{" after "${name}"`);
    labels.push(label);
  }
}

function readName(scanner: ConfigScanner): string | undefined {
  if (!scanner.sees('"')) return scanner.match(NAME)?.[0];
  const { at, parts } = readQuoted(scanner);
  if (parts.some((part) => typeof part !== "string")) throw new Mistake(at, "a name cannot hold ${…}");
  return parts.join("");
}

function readExpression(scanner: ConfigScanner): Expression {
  scanner.skipSpace();
  const { at } = scanner;
  if (scanner.take("{")) return { kind: "fields", at, fields: readFields(scanner, "}") };
  if (scanner.take("[")) return { kind: "list", at, items: scanner.sequence("]", () => readExpression(scanner)) };
  if (scanner.take("(")) return readEnclosed(scanner, ")");
  if (scanner.sees('"')) return readQuoted(scanner);
  if (scanner.sees("<<")) return readHeredoc(scanner);
  const name = scanner.match(NAME)?.[0];
  const value = name === undefined ? scanner.number() : KEYWORDS.get(name);
  if (value !== undefined) return { kind: "scalar", at, value };
  if (name === undefined) throw scanner.unexpected("a value");
  if (scanner.match(/[ \t]*\(/y))
    return { kind: "call", at, name, args: scanner.sequence(")", () => readExpression(scanner)) };
  const names = [name];
  for (;;) {
    const step = scanner.match(/\.([\p{ID_Continue}-]+)|\[(\d+)\]|\["([^"\\\n]*)"\]/uy);
    if (!step) return { kind: "reference", at, names };
    names.push(step.slice(1).join(""));
  }
}

function readEnclosed(scanner: ConfigScanner, closer: string): Expression {
  const expression = scanner.nested(() => readExpression(scanner));
  scanner.expect(closer);
  return expression;
}

function readQuoted(scanner: ConfigScanner): Template {
  const at = scanner.at++;
  const parts: (string | Expression)[] = [];
  while (!scanner.take('"')) {
    const part = scanner.sees("\\") ? scanner.escape() : readTemplatePart(scanner, /[^"\\\n$%]+|[$%]/y);
    if (part === undefined) throw new Mistake(at, "this string is never closed");
    parts.push(part);
  }
  return { kind: "template", at, parts };
}

function readTemplatePart(scanner: ConfigScanner, text: RegExp): string | Expression | undefined {
  if (scanner.take("${")) return readEnclosed(scanner, "}");
  return (
    scanner
      .match(/\$(\$\{)|%(%\{)/y)
      ?.slice(1)
      .join("") ?? scanner.match(text)?.[0]
  );
}

function readHeredoc(scanner: ConfigScanner): Template {
  const { at } = scanner;
  const [, dash, marker] = scanner.match(/<<(-?)([\w-]+)[ \t]*\n/y) ?? [];
  if (marker === undefined) throw new Mistake(at, "a heredoc starts with <<NAME at the end of a line");
  const closing = new RegExp(`[ \\t]*${marker}[ \\t]*(?=,?\\n|,?$)`, "y");
  const lines: { indent: string; parts: (string | Expression)[] }[] = [];
  while (!scanner.match(closing)) {
    const line: (typeof lines)[number] = { indent: scanner.match(/[ \t]*/y)?.[0] ?? "", parts: [] };
    while (!scanner.take("\n")) {
      const part = readTemplatePart(scanner, /[^\n$%]+|[$%]/y);
      if (part === undefined) throw new Mistake(at, `this heredoc is never closed by a line ${marker}`);
      line.parts.push(part);
    }
    lines.push(line);
  }
  const margin = lines.reduce(
    (least, { indent, parts }) => (parts.length > 0 ? Math.min(least, indent.length) : least),
    Infinity,
  );
  return {
    kind: "template",
    at,
    parts: lines.flatMap(({ indent, parts }) => [indent.slice(dash ? margin : 0), ...parts, "\n"]),
  };
}
