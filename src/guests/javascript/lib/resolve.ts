import paths from "path-browserify";
import { ABSENT_MODULES, BUILTINS } from "./builtins.ts";
import { absent, coded } from "./errors.ts";
import { files, kindOf } from "./files.ts";
import { fileURLToPath } from "./url.ts";

export type Condition = "import" | "require";

interface Manifest {
  type?: string;
  main?: string;
  exports?: unknown;
  imports?: unknown;
}

function manifestIn(directory: string): Manifest | undefined {
  const path = paths.join(directory, "package.json");
  return kindOf(path) === "file" ? JSON.parse(files.readFile(path, "utf8") as string) : undefined;
}

function ancestors(directory: string): string[] {
  return directory === "/" ? ["/"] : [directory, ...ancestors(paths.dirname(directory))];
}

function enclosingPackage(file: string): { directory: string; manifest: Manifest } | undefined {
  for (const directory of ancestors(paths.dirname(file))) {
    if (paths.basename(directory) === "node_modules") break;
    const manifest = manifestIn(directory);
    if (manifest) return { directory, manifest };
  }
  return undefined;
}

/** The kind of module that a file is declared to be, if it is. */
export function declaredType(file: string): string | undefined {
  if (file.endsWith(".mjs")) return "module";
  return /\.(cjs|json)$/.test(file) ? "commonjs" : enclosingPackage(file)?.manifest.type;
}

function asFile(path: string): string | undefined {
  return ["", ".js", ".json"].map((suffix) => path + suffix).find((path) => kindOf(path) === "file");
}

function asFileOrDirectory(path: string): string | undefined {
  const file = asFile(path);
  if (file) return file;
  const main = paths.join(path, manifestIn(path)?.main ?? "index");
  return asFile(main) ?? asFile(`${main}/index`) ?? asFile(`${path}/index`);
}

function choose(target: unknown, condition: Condition): string | undefined {
  if (typeof target === "string") return target;
  return Object.entries(target ?? {})
    .filter(([key]) => Array.isArray(target) || ["node", "default", condition].includes(key))
    .map(([, inner]) => choose(inner, condition))
    .find((path) => path !== undefined);
}

/** Looks `key` up in a package's "exports" or "imports". */
function mapped(map: unknown, key: string, condition: Condition): string | undefined {
  const hasPaths = typeof map === "object" && /^[.#]/.test(Object.keys(map ?? {})[0]);
  const entries: Record<string, unknown> = hasPaths ? (map as Record<string, unknown>) : { ".": map };
  if (Object.hasOwn(entries, key)) return choose(entries[key], condition);
  for (const pattern of Object.keys(entries).sort((a, b) => b.indexOf("*") - a.indexOf("*"))) {
    const [before, after] = pattern.split("*");
    if (after !== undefined && key.startsWith(before) && key.endsWith(after))
      return choose(entries[pattern], condition)?.replaceAll("*", key.slice(before.length, key.length - after.length));
  }
  return undefined;
}

function inPackages(name: string, from: string, condition: Condition): string | undefined {
  const [, root, rest] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(name) as string[];
  for (const directory of ancestors(paths.dirname(from))) {
    const home = paths.join(directory, "node_modules", root);
    const exports = manifestIn(home)?.exports;
    if (exports) {
      const target = mapped(exports, `.${rest}`, condition);
      if (target) return asFile(paths.join(home, target));
      const message = `Package subpath '.${rest}' is not defined by "exports" in ${home}/package.json`;
      throw coded(new Error(message), "ERR_PACKAGE_PATH_NOT_EXPORTED");
    }
    const found = asFileOrDirectory(home + rest);
    if (found) return found;
  }
  return undefined;
}

/** Gives the real path of the module that the file `from` calls `name`, or "node:" and a built-in one's name. */
export function resolve(name: string, from: string, condition: Condition): string {
  const bare = name.replace(/^node:/, "");
  if (Object.hasOwn(BUILTINS, bare) && name !== "test") return `node:${bare}`;
  if (ABSENT_MODULES.includes(bare)) throw absent(`The module node:${bare}`);
  if (bare !== name) throw coded(new Error(`No such built-in module: ${name}`), "ERR_UNKNOWN_BUILTIN_MODULE");

  const isPath = /^(\.\.?(\/|$)|\/|file:)/.test(name);
  const path = name.startsWith("file:") ? fileURLToPath(name) : paths.resolve(from, "..", name);
  let found: string | undefined;
  if (name.startsWith("#")) {
    const scope = enclosingPackage(from);
    const target = mapped(scope?.manifest.imports, name, condition);
    if (scope && target) return resolve(target, `${scope.directory}/package.json`, condition);
  } else if (!isPath) found = inPackages(name, from, condition);
  else if (condition === "require") found = asFileOrDirectory(name.endsWith("/") ? `${path}/` : path);
  else if (kindOf(path) === "file") found = path;
  if (found) return files.realpath(found);

  if (condition === "import") {
    const what = isPath ? `module '${path}'` : `package '${name}'`;
    throw coded(new Error(`Cannot find ${what} imported from ${from}`), "ERR_MODULE_NOT_FOUND");
  }
  const requireStack = from === "/" ? [] : [from];
  const message = `Cannot find module '${name}'${requireStack.map((file) => `\nRequire stack:\n- ${file}`)}`;
  throw Object.assign(coded(new Error(message), "MODULE_NOT_FOUND"), { requireStack });
}
