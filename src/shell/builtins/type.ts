import type { Bytes } from "../../base/bytes.ts";
import { quoteSingle } from "../../format/quoting.ts";
import { Failure } from "../../kernel/unwind.ts";
import { printFunction } from "../../syntax/index.ts";
import { findFileOnPath, locate } from "../evaluation/program.ts";
import type { Shell } from "../evaluation/shell.ts";
import { hashOf, inBucketOrder } from "../state/bucket-order.ts";
import { forEachOperand, lastOf, parseFlags, printLines } from "./builtin.ts";
import { findBuiltin, SPECIAL_BUILTINS } from "./lookup.ts";

// biome-ignore format: a table
export const KEYWORDS: readonly Bytes[] = [
  "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done", "in", "function",
  "time", "{", "}", "!", "[[", "]]", "coproc",
];

const HASH_BUCKETS = 256;

/** One thing that a name stands for. */
interface Meaning {
  readonly kind: "alias" | "keyword" | "function" | "builtin" | "file";
  /** What follows `NAME is `. */
  readonly description: Bytes;
  /** What `command -v` prints. */
  readonly reusable: Bytes;
}

function meaningsInShell({ state }: Shell, name: Bytes): Meaning[] {
  const meanings: Meaning[] = [];
  const add = (kind: Meaning["kind"], description: Bytes, reusable = name): unknown =>
    meanings.push({ kind, description, reusable });
  const alias = state.options.expand_aliases ? state.aliases.get(name) : undefined;
  const definition = state.functions.get(name);
  const special = state.options.posix && SPECIAL_BUILTINS.has(name) ? "special " : "";
  if (alias !== undefined) add("alias", `aliased to \`${alias}'`, `alias ${name}=${quoteSingle(alias)}`);
  if (KEYWORDS.includes(name)) add("keyword", "a shell keyword");
  if (definition) add("function", `a function\n${printFunction(name, definition.body)}`);
  if (findBuiltin(state, name)) add("builtin", `a ${special}shell builtin`);
  return meanings;
}

async function meaningsOnDisk(shell: Shell, name: Bytes, all: boolean, searchPath?: Bytes): Promise<Meaning[]> {
  const hashed = all || searchPath ? undefined : shell.state.hashed.get(name);
  const paths = hashed?.path ? [hashed.path] : name === "" ? [] : await locate(shell, name, searchPath);
  // Failing all else, bash names a file that it could not run.
  const unusable = paths.length > 0 || all || name.includes("/") ? undefined : await findFileOnPath(shell, name);
  return (unusable ? [unusable] : paths).map((path) => ({
    kind: "file",
    description: hashed ? `hashed (${path})` : path,
    reusable: path,
  }));
}

export async function type(shell: Shell, args: readonly Bytes[], builtin: Bytes): Promise<number> {
  const { flags, operands } = parseFlags(args, "afptP");
  const style = lastOf(flags, "ptP");
  const all = flags.has("a");
  return forEachOperand(shell, builtin, operands, async (name) => {
    let meanings = flags.has("P")
      ? []
      : meaningsInShell(shell, name).filter(({ kind }) => kind !== "function" || !flags.has("f"));
    if (all || meanings.length === 0) meanings = meanings.concat(await meaningsOnDisk(shell, name, all));
    if (meanings.length === 0) throw new Failure(style ? "" : `${name}: not found`);
    const lines = meanings.slice(0, all ? undefined : 1).flatMap(({ kind, description, reusable }) => {
      if (style === undefined) return [`${name} is ${description}`];
      return style === "t" ? [kind] : kind === "file" ? [reusable] : [];
    });
    await printLines(shell, lines);
  });
}

/** `command -v` and `command -V`, which succeed if any name is found. */
export async function describeCommands(
  shell: Shell,
  names: readonly Bytes[],
  verbose: boolean,
  searchPath?: Bytes,
): Promise<number> {
  let status = 1;
  for (const name of names) {
    const meaning = meaningsInShell(shell, name).at(0) ?? (await meaningsOnDisk(shell, name, false, searchPath)).at(0);
    if (meaning) status = await printLines(shell, [verbose ? `${name} is ${meaning.description}` : meaning.reusable]);
    else if (verbose) shell.warn(`command: ${name}: not found`);
  }
  return status;
}

export async function hash(shell: Shell, args: readonly Bytes[], builtin: Bytes): Promise<number> {
  const { state } = shell;
  const { flags, operands } = parseFlags(args, "dlp:rt");
  if (!state.options.hashall) throw new Failure("hashing disabled");
  if (flags.has("r")) state.hashed.clear();
  if (operands.length === 0) {
    const needsName = lastOf(flags, "dt");
    if (needsName) throw new Failure(`-${needsName}: option requires an argument`);
    return flags.has("r") ? 0 : listHashed(shell, flags.has("l"));
  }
  return forEachOperand(shell, builtin, operands, async (name) => {
    if (flags.has("d") || flags.has("t")) {
      if (!state.hashed.get(name)) throw new Failure(`${name}: not found`);
      if (flags.has("d")) return state.hashed.delete(name);
      const path = await hashedPath(shell, name);
      return printLines(shell, [
        flags.has("l") ? hashCommand(name, path) : operands.length > 1 ? `${name}\t${path}` : path,
      ]);
    }
    if (name.includes("/") || (!flags.has("p") && (state.functions.get(name) || findBuiltin(state, name)))) return;
    const path = flags.get("p") ?? (await locate(shell, name)).at(0);
    if (path === undefined) throw new Failure(`${name}: not found`);
    if ((await shell.process.fs.tryStat(path))?.kind === "directory") throw new Failure(`${path}: Is a directory`);
    state.rememberProgram(name, path);
  });
}

async function hashedPath(shell: Shell, name: Bytes): Promise<Bytes> {
  return shell.state.hashed.get(name)?.path ?? (await locate(shell, name)).at(0) ?? name;
}

function hashCommand(name: Bytes, path: Bytes): Bytes {
  return `builtin hash -p ${path} ${name}`;
}

async function listHashed(shell: Shell, reusable: boolean): Promise<number> {
  const programs = new Map(shell.state.hashed.entries());
  const lines = reusable ? [] : [programs.size === 0 ? "hash: hash table empty" : "hits\tcommand"];
  const names = [...programs.keys()];
  for (const name of Array.from(inBucketOrder(names.map(hashOf), HASH_BUCKETS), (index) => names[index])) {
    const path = await hashedPath(shell, name);
    lines.push(reusable ? hashCommand(name, path) : `${String(programs.get(name)?.hits).padStart(4)}\t${path}`);
  }
  return printLines(shell, lines);
}
