import paths from "path-browserify";
import { BUILTINS } from "./builtins.ts";
import { coded } from "./errors.ts";
import { files } from "./files.ts";
import { check, evaluate } from "./host.ts";
import { declaredType, resolve } from "./resolve.ts";
import { sources, WRAPPER } from "./stack-traces.ts";
import { fileHref, fileURLToPath } from "./url.ts";

interface Module {
  id: string;
  filename: string;
  exports: unknown;
  loaded: boolean;
}

/** The text of an ES module reaches `require` and the resolver through this global. */
const LOADER = 'globalThis[Symbol.for("loader")]';
/** The engine does not parse an import's attributes, and a JSON file is known by its name. */
const ATTRIBUTES = /(?<=\.json["'])\s*(?:with|assert)\s*\{\s*type\s*:\s*["']json["']\s*\}/g;
const MODULE_SYNTAX = /\b(import|export|await)\b/;

const cache: Record<string, Module> = Object.create(null);
let unresolved: unknown;
let main: Module | undefined;

/** The engine takes C strings, so a NUL is written as its escape. */
export function prepared(file: string, text: string): string {
  sources.set(file, text);
  return text
    .replace(/^\ufeff/, "")
    .replace(/^#!/, "//")
    .replaceAll("\0", "\\x00");
}

export const sourceOf = (file: string): string => prepared(file, files.readFile(file, "utf8") as string);
export const wrapped = (source: string): string => `${WRAPPER}${source}\n})`;

/** As in Node, code of no declared type is an ES module if only that makes sense of it. */
export function isModule(file: string, source: string, type = declaredType(file)): boolean {
  if (type || !MODULE_SYNTAX.test(source)) return type === "module";
  try {
    check(wrapped(source), file);
    return false;
  } catch {
    return /^\s*(import|export)\b|[;}]\s*(import|export)\b|\bawait\b|\bimport\.meta\b/m.test(source);
  }
}

function load(file: string, isMain = false): unknown {
  if (file.startsWith("node:")) return BUILTINS[file.slice("node:".length)];
  if (cache[file]) return cache[file].exports;
  const source = sourceOf(file);
  if (!isMain && isModule(file, source))
    throw coded(
      new Error(`require() of ES Module ${file} is not available in this sandbox. Use import().`),
      "ERR_REQUIRE_ESM",
    );
  const require = createRequire(file);
  const module = {
    id: isMain ? "." : file,
    path: paths.dirname(file),
    exports: {},
    filename: file,
    loaded: false,
    require,
  };
  if (isMain) main = module;
  cache[file] = module;
  try {
    if (file.endsWith(".json")) module.exports = JSON.parse(source);
    else {
      const body = evaluate(wrapped(source), file) as (...args: unknown[]) => void;
      body.call(module.exports, module.exports, require, module, file, module.path);
    }
    module.loaded = true;
  } finally {
    if (!module.loaded) delete cache[file];
  }
  return module.exports;
}

export function createRequire(from: string | URL) {
  const file = String(from).startsWith("file:") ? fileURLToPath(from) : String(from);
  const find = (name: string): string => resolve(name, file.endsWith("/") ? `${file}index.js` : file, "require");
  const require = Object.assign((name: string) => load(find(name)), { resolve: find, cache });
  return Object.defineProperty(require, "main", { get: () => main, enumerable: true });
}

export function withMeta(file: string, source: string): string {
  const text = source.replace(ATTRIBUTES, "");
  return text.includes("import.meta")
    ? `Object.assign(import.meta, ${LOADER}.meta(${JSON.stringify(file)}));${text}`
    : text;
}

/** The engine cannot be told that a name leads nowhere. So it gets an empty one, and loading that throws. */
export function resolveImport(name: string, from: string): string {
  try {
    return resolve(name, from, "import");
  } catch (error) {
    unresolved = error;
    return "";
  }
}

/** The text that the engine imports as `file`. Any other kind of module is loaded now, to learn its names. */
export function moduleText(file: string): string {
  if (file === "") throw unresolved;
  if (!file.startsWith("node:")) {
    const source = sourceOf(file);
    if (isModule(file, source)) return withMeta(file, source);
  }
  const names = file.endsWith(".json") ? [] : Object.keys(Object(load(file))).filter((name) => name !== "default");
  const exported = names.map((name, index) => {
    const quoted = JSON.stringify(name);
    return `const $${index} = all[${quoted}]; export { $${index} as ${quoted} };`;
  });
  return `const all = ${LOADER}.load(${JSON.stringify(file)}); export default all; ${exported.join("")}`;
}

/** Gives a promise if the file is an ES module. */
export function runFile(file: string): Promise<unknown> | undefined {
  if (isModule(file, sourceOf(file))) return evaluate(`import(${JSON.stringify(file)})`, file) as Promise<unknown>;
  load(file, true);
  return undefined;
}

const meta = (filename: string) => ({
  dirname: paths.dirname(filename),
  filename,
  url: fileHref(filename),
  resolve: (name: string) => resolve(name, filename, "import").replace(/^\/.*/s, (path) => fileHref(path)),
});
Object.defineProperty(globalThis, Symbol.for("loader"), { value: { load, meta } });
BUILTINS.module = {
  createRequire,
  builtinModules: Object.keys(BUILTINS),
  isBuiltin: (name: string) => Object.hasOwn(BUILTINS, name.replace(/^node:/, "")),
};
