import paths from "path-browserify";
import { BUILTINS, standard } from "./builtins.ts";
import { files, kindOf } from "./files.ts";
import { check, evaluate } from "./host.ts";
import { createRequire, isModule, prepared, runFile, sourceOf, withMeta, wrapped } from "./modules.ts";
import { process } from "./process.ts";
import { runRepl } from "./repl.ts";
import { resolve } from "./resolve.ts";
import { startTests } from "./test-runner.ts";
import { isatty } from "./tty.ts";

const BAD_OPTION_STATUS = 9;
/** Options that tune what this engine does not have. */
const IGNORED =
  /^--(no-warnings|no-deprecation|trace-.*|experimental-.*|enable-source-maps|max[-_]old[-_]space[-_]size|stack-size|expose-gc)$/;
const TEST_FILE = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?js$/;

function refuse(message: string): never {
  console.error(`node: ${message}`);
  return process.exit(BAD_OPTION_STATUS);
}

function parse(args: string[]) {
  const options = { code: undefined as string | undefined, type: "", prints: false, checks: false, tests: false };
  const preloads: string[] = [];
  while (/^-./.test(args[0] ?? "")) {
    const arg = args.shift() as string;
    if (arg === "--") break;
    const [, name, attached] = /^(--[^=]*)=(.*)$/s.exec(arg) ?? [arg, arg, undefined];
    const value = (): string => attached ?? args.shift() ?? refuse(`${name} requires an argument`);
    if (name === "-v" || name === "--version") {
      console.log(process.version);
      process.exit(0);
    } else if (name === "-e" || name === "--eval") options.code = value();
    else if (name === "-p" || name === "--print" || name === "-pe") {
      options.prints = true;
      if (attached ?? (args.length > 0 && !/^(-e|--eval)$/.test(args[0]))) options.code = value();
    } else if (name === "-c" || name === "--check") options.checks = true;
    else if (name === "-r" || name === "--require") preloads.push(value());
    else if (name === "--input-type") options.type = value();
    else if (name === "--env-file") readVariables(value());
    else if (name === "--test") options.tests = true;
    else if (!IGNORED.test(String(name))) refuse(`bad option: ${arg}`);
  }
  return { ...options, preloads };
}

function readVariables(file: string): void {
  if (!kindOf(file)) refuse(`${file}: not found`);
  const text = files.readFile(file, "utf8") as string;
  for (const [, name, , quoted, bare] of text.matchAll(
    /^\s*(?:export )?([\w.]+) *= *(?:(["'`])([\s\S]*?)\2|([^#\n]*))/gm,
  ))
    process.env[name] ??= quoted ?? bare.trim();
}

async function runTests(operands: string[]): Promise<void> {
  const within = (directory: string) =>
    (files.readdir(directory, { recursive: true }) as string[])
      .map((name) => paths.join(directory, name))
      .filter((name) => TEST_FILE.test(name) && !name.includes("node_modules/"))
      .sort();
  startTests();
  for (const operand of operands.length > 0 ? operands : ["."])
    for (const file of kindOf(operand) === "directory" ? within(operand) : [operand])
      await runFile(files.realpath(file));
}

/** Code that is not in a file has the built-in modules as globals. */
function exposeModules(name: string, require: unknown): void {
  const module = { id: name, exports: {} };
  for (const [key, value] of Object.entries(BUILTINS))
    if (/^\w+$/.test(key) && key !== "test")
      Object.defineProperty(globalThis, key, { value, writable: true, configurable: true });
  Object.assign(globalThis, { require, module, exports: module.exports, __filename: name, __dirname: "." });
}

/** Does what the command line asks. For an ES module, it gives the promise of its end. */
export function runCommandLine(given: string[]): unknown {
  const args = [...given];
  const { code, type, prints, checks, tests, preloads } = parse(args);
  process.execArgv = given.slice(0, given.length - args.length);
  process.argv = [process.execPath, ...args];
  const name = code === undefined ? "[stdin]" : "[eval]";
  const place = paths.resolve(name);
  const require = createRequire(place);
  for (const preload of preloads) require(preload);
  if (tests) return runTests(args);

  if (code === undefined && args.length > 0 && args[0] !== "-") {
    process.argv[1] = paths.resolve(args[0]);
    const file = resolve(process.argv[1], "/", "require");
    if (!checks) return runFile(file);
    const source = sourceOf(file);
    return void (isModule(file, source) ? check(withMeta(file, source), file, true) : check(wrapped(source), file));
  }

  if (code === undefined && !checks && isatty(0)) {
    exposeModules("<repl>", require);
    return void runRepl(standard.stdin, standard.stdout);
  }

  const source = prepared(name, code ?? (files.readFile(0, "utf8") as string));
  if (isModule(place, source, type)) {
    prepared(place, source);
    return checks ? void check(source, place, true) : evaluate(withMeta(place, source), place, true);
  }
  if (checks) return void check(source, name);
  exposeModules(name, require);
  const value = evaluate(source, name);
  if (prints) process.once("exit", () => console.log(value));
  return undefined;
}
