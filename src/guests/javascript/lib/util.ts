import { format, formatWithOptions, inspect, stripVTControlCharacters } from "node-inspect-extracted";
import base from "util/util.js";
import { TextDecoder, TextEncoder } from "./buffer.ts";
import { coded } from "./errors.ts";
import { promiseResult, promiseState } from "./host.ts";
import { process } from "./process.ts";

interface OptionSpec {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

function parseArgs({
  args = process.argv.slice(process.execArgv.some((arg) => /^(-[ep]+|--eval|--print)$/.test(arg)) ? 1 : 2),
  options = {} as Record<string, OptionSpec>,
  strict = true,
  allowPositionals = undefined as boolean | undefined,
} = {}) {
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  const rest = [...args];
  const refuse = (code: string, message: string) => coded(new TypeError(message), `ERR_PARSE_ARGS_${code}`);
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === "--") positionals.push(...rest.splice(0));
    else if (!/^-./.test(arg)) positionals.push(arg);
    else {
      const isLong = arg.startsWith("--");
      const [, typed, attached] = (isLong ? /^(--[^=]*)(?:=(.*))?$/s : /^(-.)(.+)?$/s).exec(arg) as (
        | string
        | undefined
      )[];
      const bare = String(typed).slice(isLong ? 2 : 1);
      const name = (!isLong && Object.keys(options).find((key) => options[key].short === bare)) || bare;
      const spec = Object.hasOwn(options, name) ? options[name] : undefined;
      if (!spec && strict) {
        const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- "${typed}"`;
        throw refuse("UNKNOWN_OPTION", `Unknown option '${typed}'${allowPositionals ? hint : ""}`);
      }
      const takesValue = spec?.type === "string";
      if (!isLong && !takesValue && attached) rest.unshift(`-${attached}`);
      const value = takesValue ? (attached ?? rest.shift()) : (isLong && attached) || true;
      if (value === undefined && strict)
        throw refuse("INVALID_OPTION_VALUE", `Option '${typed} <value>' argument missing`);
      values[name] = spec?.multiple ? [...((values[name] as unknown[]) ?? []), value] : value;
    }
  }
  if (positionals.length > 0 && !(allowPositionals ?? !strict)) {
    const message = `Unexpected argument '${positionals[0]}'. This command does not take positional arguments`;
    throw refuse("UNEXPECTED_POSITIONAL", message);
  }
  for (const [name, spec] of Object.entries(options)) if (spec.default !== undefined) values[name] ??= spec.default;
  return { values, positionals };
}

/** Says how `inspect` shows the instances of a class: as a name, and a value that stands for their contents. */
export function showAs<T extends object>(
  prototype: T,
  show: (value: T, inner: (value: unknown) => string) => string,
): void {
  Object.defineProperty(prototype, inspect.custom, {
    configurable: true,
    writable: true,
    value(this: T, depth: number, options: object) {
      return show(this, (value) => inspect(value, { ...options, depth }));
    },
  });
}

showAs(Promise.prototype, (promise, inner) => {
  const state = promiseState(promise);
  if (state !== "1" && state !== "2") return "Promise { <pending> }";
  return `Promise { ${state === "2" ? "<rejected> " : ""}${inner(promiseResult(promise))} }`;
});

// An iterator shows its items only by giving them up, so it is then made to give them again.
for (const [name, sample] of Object.entries({ Map: new Map().keys(), Set: new Set().keys() })) {
  showAs<IterableIterator<unknown>>(Object.getPrototypeOf(sample), (iterator, inner) => {
    const items = [...iterator];
    const again = items.values();
    Object.defineProperty(iterator, "next", { value: () => again.next(), configurable: true });
    const isEntries =
      name === "Map" && items.length > 0 && items.every((item) => Array.isArray(item) && item.length === 2);
    return `[${name} ${isEntries ? "Entries" : "Iterator"}] { ${items.map(inner).join(", ")} }`;
  });
}

function styleText(styles: string | string[], text: string): string {
  return [styles].flat().reduceRight((inner, style) => {
    const codes = Reflect.get(inspect.colors, style);
    if (!codes)
      throw coded(new TypeError(`The argument 'format' is invalid. Received '${style}'`), "ERR_INVALID_ARG_VALUE");
    return `\x1b[${codes[0]}m${inner}\x1b[${codes[1]}m`;
  }, text);
}

export const util = Object.assign(base as Omit<typeof base, "inspect">, {
  format,
  formatWithOptions,
  inspect,
  stripVTControlCharacters,
  parseArgs,
  styleText,
  TextDecoder,
  TextEncoder,
});
Object.assign(util.promisify, { custom: Symbol.for("nodejs.util.promisify.custom") });

/** The package looks for a symbol of its own, where Node and other packages use a shared one. */
const { promisify } = util;
Object.assign(util, {
  promisify: Object.assign(
    (original: () => void) => Reflect.get(Object(original), promisify.custom) ?? promisify(original),
    { custom: promisify.custom },
  ),
});
