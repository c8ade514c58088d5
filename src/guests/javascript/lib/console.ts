import { elapsed } from "./process.ts";
import { util } from "./util.ts";

interface Output {
  write(text: string): unknown;
}

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/gu;
const width = (text: string): number => [...text.replace(WIDE, "  ")].length;
const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** QuickJS gives a match its `groups` first, and V8 last, which shows when it is printed. */
function orderMatches(value: unknown, depth = 2): void {
  if (!Array.isArray(value)) return;
  const groups = Object.hasOwn(value, "input") && Object.getOwnPropertyDescriptor(value, "groups");
  if (groups && Reflect.deleteProperty(value, "groups")) Reflect.defineProperty(value, "groups", groups);
  if (depth > 0) for (const item of value.slice(0, 100)) orderMatches(item, depth - 1);
}

/** Whether a value prints as `String` gives it. */
function isPlain(value: unknown): boolean {
  const type = typeof value;
  return type === "string" || type === "boolean" || (type === "number" && !Object.is(value, -0));
}

/** `util.format` is slow in QuickJS, so it is used only where there is something to inspect or to fill in. */
function format(args: unknown[]): string {
  const isTemplate = args.length > 1 && typeof args[0] === "string" && args[0].includes("%");
  if (!isTemplate && args.every(isPlain)) return args.join(" ");
  orderMatches(args);
  return util.format(...args);
}

function cell(value: unknown): string {
  const depth = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2 ? -1 : 0;
  return util.inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity });
}

function columnsOf(data: object, chosen?: string[]): string[][] {
  if (data instanceof Map || data instanceof Set) {
    const values = [...data.values()].map(cell);
    const keys = data instanceof Map ? [["Key", ...[...data.keys()].map(cell)]] : [];
    return [["(iteration index)", ...Object.keys(values)], ...keys, ["Values", ...values]];
  }
  const rows: unknown[] = Object.values(data);
  const names = chosen ?? Object.keys(Object.assign({}, ...rows.filter(isObject)));
  return [
    ["(index)", ...Object.keys(data)],
    ...names.map((name) => [
      name,
      ...rows.map((row) => (isObject(row) && Object.hasOwn(row, name) ? cell(row[name]) : "")),
    ]),
    ...(chosen || rows.every(isObject) ? [] : [["Values", ...rows.map((row) => (isObject(row) ? "" : cell(row)))]]),
  ];
}

function table(columns: string[][]): string {
  const widths = columns.map((column) => column.reduce((most, text) => Math.max(most, width(text)), 0));
  const rule = ([left, middle, right]: string): string =>
    left + widths.map((size) => "─".repeat(size + 2)).join(middle) + right;
  const [head, ...body] = columns[0].map(
    (_, row) =>
      `│ ${columns.map((column, at) => column[row] + " ".repeat(widths[at] - width(column[row]))).join(" │ ")} │`,
  );
  return [rule("┌┬┐"), head, rule("├┼┤"), ...body, rule("└┴┘")].join("\n");
}

export function Console(first: Output | { stdout: Output; stderr?: Output }, second?: Output) {
  const { stdout, stderr = stdout } = "write" in first ? { stdout: first, stderr: second } : first;
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();
  let indent = "";
  const printer =
    (output: Output) =>
    (...args: unknown[]): void => {
      const text = format(args);
      output.write(`${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`);
    };
  const [log, error] = [printer(stdout), printer(stderr)];
  const group = (...label: unknown[]): void => {
    if (label.length > 0) log(...label);
    indent += "  ";
  };
  const timeLog = (label = "default", ...rest: unknown[]): void =>
    log("%s: %sms", label, Number((elapsed() - (starts.get(label) ?? 0)).toFixed(3)), ...rest);
  return {
    log,
    info: log,
    debug: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd(): void {
      indent = indent.slice(2);
    },
    dir: (value: unknown, options?: object) => log(util.inspect(value, options)),
    table: (data: unknown, chosen?: string[]) => log(isObject(data) ? table(columnsOf(data, chosen)) : data),
    trace: (...args: unknown[]) => error(new Error(util.format(...args)).stack?.replace("Error", "Trace")),
    assert(holds: unknown, ...args: unknown[]): void {
      if (!holds) error(`Assertion failed${args.length > 0 ? `: ${util.format(...args)}` : ""}`);
    },
    count(label = "default"): void {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log(`${label}: ${counts.get(label)}`);
    },
    countReset: (label = "default") => void counts.delete(label),
    time: (label = "default") => void starts.set(label, elapsed()),
    timeLog,
    timeEnd: (label?: string) => timeLog(label),
    clear(): void {},
    Console,
  };
}
