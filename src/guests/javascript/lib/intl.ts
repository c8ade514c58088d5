import { lacking } from "./errors.ts";
import { call } from "./host.ts";
import { process } from "./process.ts";

// QuickJS has no Intl, so the worker's own does the formatting.

type Options = Record<string, unknown> | undefined;

const DATE = { year: "numeric", month: "numeric", day: "numeric" };
const TIME = { hour: "numeric", minute: "numeric", second: "numeric" };
const DATE_FIELDS = [...Object.keys(DATE), "weekday", "dateStyle"];
const TIME_FIELDS = [...Object.keys(TIME), "dayPeriod", "fractionalSecondDigits", "timeStyle"];
const WORD = /^[a-zA-Z0-9 ]*$/;

function ask(kind: string, locale: unknown, options: Options, method: string, args: unknown[]): unknown {
  const zone = kind === "DateTimeFormat" && { timeZone: options?.timeZone ?? (process.env.TZ || "UTC") };
  const values = args.map((value) => {
    if (kind === "DateTimeFormat") return Number(value ?? Date.now());
    return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
  });
  return call("intl", kind, (locale ?? "en-US") as string, { ...options, ...zone } as object, method, values);
}

function formatter(kind: string, ...methods: string[]) {
  return function Formatter(locale?: unknown, options?: Options) {
    const bound =
      (method: string) =>
      (...args: unknown[]) =>
        ask(kind, locale, options, method, kind === "RelativeTimeFormat" || method === "compare" ? args : [args[0]]);
    return Object.fromEntries([...methods, "resolvedOptions"].map((method) => [method, bound(method)]));
  };
}

function dateMethod(defaults: object, fields: string[]) {
  return function (this: Date, locale?: unknown, options?: Options) {
    if (Number.isNaN(this.getTime())) return "Invalid Date";
    const isChosen = fields.some((field) => options?.[field] !== undefined);
    const text = ask("DateTimeFormat", locale, isChosen ? options : { ...defaults, ...options }, "format", [this]);
    return String(text).replaceAll("\u202f", " ");
  };
}

function formatNumber(this: number | bigint, locale?: unknown, options?: Options): unknown {
  return ask("NumberFormat", locale, options, "format", [this.valueOf()]);
}

Object.assign(Number.prototype, { toLocaleString: formatNumber });
Object.assign(BigInt.prototype, { toLocaleString: formatNumber });
Object.defineProperty(BigInt.prototype, "toLocaleString", { enumerable: false });
Object.assign(Date.prototype, {
  toLocaleString: dateMethod({ ...DATE, ...TIME }, [...DATE_FIELDS, ...TIME_FIELDS]),
  toLocaleDateString: dateMethod(DATE, DATE_FIELDS),
  toLocaleTimeString: dateMethod(TIME, TIME_FIELDS),
});
for (const method of ["toString", "toTimeString"] as const) {
  const plain = Date.prototype[method];
  Date.prototype[method] = function () {
    if (Number.isNaN(this.getTime())) return plain.call(this);
    const parts = ask("DateTimeFormat", "en-US", { timeZoneName: "long" }, "formatToParts", [this]);
    return `${plain.call(this)} (${(parts as { value: string }[]).at(-1)?.value})`;
  };
}
String.prototype.localeCompare = function (this: string, other: string, locale?: unknown, options?: object): number {
  const [left, right] = [String(this), String(other)];
  // Sorting calls this often, and plain words need no collator.
  if (!locale && !options && WORD.test(left) && WORD.test(right)) {
    const [a, b] = [left.toLowerCase(), right.toLowerCase()];
    if (a !== b) return a < b ? -1 : 1;
  }
  return ask("Collator", locale, options as Options, "compare", [left, right]) as number;
};

function Segmenter(locale = "en-US", options = {}) {
  return { segment: (text: string) => call("segment", text, locale, options) };
}

const formatters = {
  Segmenter,
  NumberFormat: formatter("NumberFormat", "format", "formatToParts"),
  DateTimeFormat: formatter("DateTimeFormat", "format", "formatToParts"),
  RelativeTimeFormat: formatter("RelativeTimeFormat", "format", "formatToParts"),
  ListFormat: formatter("ListFormat", "format", "formatToParts"),
  Collator: formatter("Collator", "compare"),
  PluralRules: formatter("PluralRules", "select"),
};
Object.assign(globalThis, { Intl: lacking(formatters, "Intl.", "DisplayNames Locale") });
