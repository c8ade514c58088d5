/** The text of each file that has been run. */
export const sources = new Map<string, string>();
/** What comes before a CommonJS module's first line. */
export const WRAPPER = "(function (exports, require, module, __filename, __dirname) {";

/** QuickJS's words for the commonest errors, and V8's, which scripts print and match. */
const WORDINGS: readonly (readonly [RegExp, string])[] = [
  [/^cannot read property '(.*)' of (undefined|null)$/s, "Cannot read properties of $2 (reading '$1')"],
  [/^cannot read property of (undefined|null)$/, "Cannot read properties of $1"],
  [/^cannot set property '(.*)' of (undefined|null)$/s, "Cannot set properties of $2 (setting '$1')"],
  [/^'(.*)' is read-only$/, "Cannot assign to read only property '$1' of object '#<Object>'"],
  [/^(\S+) is not initialized$/, "Cannot access '$1' before initialization"],
  [/^circular reference$/, "Converting circular structure to JSON"],
  [/^invalid array length$/, "Invalid array length"],
  [/^Date value is NaN$/, "Invalid time value"],
  [/^empty array$/, "Reduce of empty array with no initial value"],
  [/^BigInt are forbidden in JSON.stringify$/, "Do not know how to serialize a BigInt"],
  [/^cannot convert bigint to number$/i, "Cannot mix BigInt and other types, use explicit conversions"],
];

/** The messages in which V8 says what only the source can tell. */
function fromSource(message: string, site: NodeJS.CallSite | undefined): string | undefined {
  const file = site?.getFileName() ?? "";
  const source = sources.get(file);
  if (source === undefined) return undefined;
  if (message === "require is not defined") return `${message} in ES module scope, you can use import instead`;
  const name = /^'(\w+)' is read-only$/.exec(message)?.[1];
  if (name && new RegExp(`\\bconst ${name}\\b`).test(source)) return "Assignment to constant variable.";
  if (message !== "not a function") return undefined;
  const row = site?.getLineNumber() ?? 1;
  const column = (site?.getColumnNumber() ?? 1) - 1 - (row === 1 && file.startsWith("/") ? WRAPPER.length : 0);
  const calls = [...(source.split("\n")[row - 1] ?? "").matchAll(/[\w$.]*[\w$](?=\()/g)];
  const callee = calls.findLast(({ index }) => index <= column)?.[0];
  return callee && `${callee.replace(/^\./, "(...).")} is not a function`;
}

/** QuickJS calls this as each error is made, which is also the chance to reword it. */
Error.prepareStackTrace = (error, sites) => {
  const { message } = error;
  if (error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError) {
    const wording = WORDINGS.find(([pattern]) => pattern.test(message));
    const reworded = fromSource(message, sites[0]) ?? (wording && message.replace(...wording));
    if (reworded) error.message = reworded;
  }
  const frames = sites
    .filter((site) => site.getFileName() && site.getFileName() !== "node:internal")
    .map((site) => {
      const place = `${site.getFileName()}:${site.getLineNumber()}:${site.getColumnNumber()}`;
      return site.getFunctionName() ? `${site.getFunctionName()} (${place})` : place;
    });
  return [Error.prototype.toString.call(error), ...frames, "node:internal"].join("\n    at ");
};
Error.stackTraceLimit = 16;

// V8 writes a stack when it is first read, so the name that a constructor sets is in it.
Object.defineProperty(Error.prototype, "name", {
  configurable: true,
  get: () => "Error",
  set(this: Error, value: string) {
    Object.defineProperty(this, "name", { value, writable: true, enumerable: true, configurable: true });
    if (typeof this.stack === "string") this.stack = this.stack.replace(/^Error\b/, () => value);
  },
});

const { any } = Promise;
Promise.any = function (this: PromiseConstructor, values: Iterable<unknown>) {
  return any.call(this, values as unknown[]).catch((error) => {
    throw error instanceof AggregateError ? new AggregateError(error.errors, "All promises were rejected") : error;
  });
};
