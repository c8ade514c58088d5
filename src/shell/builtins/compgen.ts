import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { singleQuote } from "../../base/quoting.ts";
import { systemError } from "../../kernel/errno.ts";
import { SIGNALS } from "../../kernel/signals.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob, escapeGlob } from "../../pattern/glob.ts";
import { isName, parseWord } from "../../syntax/index.ts";
import { ShellError } from "../errors.ts";
import { invoke } from "../evaluation/invoke.ts";
import type { Shell } from "../evaluation/shell.ts";
import { BATCH_WORK, inBatches } from "../expansion/batches.ts";
import { compileFields } from "../expansion/fields.ts";
import { parseAtRunTime } from "../expansion/lookup.ts";
import { expandPathname } from "../expansion/pathname.ts";
import { SET_OPTIONS, SHOPT_OPTIONS } from "../state/options.ts";
import { ARRAY, EXPORTED, valuesOf } from "../state/variable.ts";
import { type Flags, parseFlags, printLines, USAGE_STATUS } from "./builtin.ts";
import { findBuiltin } from "./lookup.ts";
import { helpTopics } from "./synopses.ts";
import { KEYWORDS } from "./type.ts";

type Action = (shell: Shell, word: Bytes) => Maybe<readonly Bytes[]>;

const LIST_TOKEN = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|`[^`]*`|./gs;

const namesIn = (entries: [Bytes, unknown][]): Bytes[] => entries.map(([name]) => name);
const builtins = ({ state }: Shell): Bytes[] => [...state.builtins.keys()];
const none: Action = () => [];

function variablesWith(attributes: number): Action {
  return ({ state: { variables } }) =>
    variables.names().filter((name) => {
      const variable = variables.find(name);
      return (
        isName(name) && variables.valueOf(variable) !== undefined && (attributes === 0 || variable?.is(attributes))
      );
    });
}

async function namesInDirectory({ process }: Shell, directory: Bytes): Promise<Bytes[]> {
  const entries = await process.fs.list(directory || ".").catch((caught: unknown) => systemError(caught) && []);
  return entries.map(({ name }) => name);
}

async function files(shell: Shell, word: Bytes): Promise<Bytes[]> {
  const directory = word.slice(0, word.lastIndexOf("/") + 1);
  return (await namesInDirectory(shell, directory))
    .map((name) => directory + name)
    .filter((path) => path.startsWith(word));
}

async function directories(shell: Shell, word: Bytes): Promise<Bytes[]> {
  const found: Bytes[] = [];
  for (const path of await files(shell, word))
    if ((await shell.process.fs.tryStat(path))?.kind === "directory") found.push(path);
  return found;
}

async function commands(shell: Shell, word: Bytes): Promise<Bytes[]> {
  const { aliases, functions, variables } = shell.state;
  const found = [...namesIn(aliases.sorted()), ...KEYWORDS, ...namesIn(functions.sorted()), ...builtins(shell)];
  for (const directory of variables.text("PATH")?.split(":") ?? []) {
    for (const name of await namesInDirectory(shell, directory)) {
      if (name.startsWith(word) && (await shell.process.fs.allows(`${directory || "."}/${name}`, "execute")))
        found.push(name);
    }
  }
  return found;
}

/** In the order that their results come, each with its option letter if it has one. */
const ACTIONS: readonly (readonly [name: Bytes, letter: Bytes, action: Action])[] = [
  ["alias", "a", ({ state }) => namesIn(state.aliases.sorted())],
  ["arrayvar", "", variablesWith(ARRAY)],
  ["binding", "", none],
  ["builtin", "b", builtins],
  ["disabled", "", (shell) => builtins(shell).filter((name) => !findBuiltin(shell.state, name))],
  ["enabled", "", (shell) => builtins(shell).filter((name) => findBuiltin(shell.state, name))],
  ["export", "e", variablesWith(EXPORTED)],
  ["function", "", ({ state }) => namesIn(state.functions.sorted())],
  ["helptopic", "", helpTopics],
  ["hostname", "", ({ state }) => [state.system.identity.hostname]],
  ["job", "j", none],
  ["keyword", "k", () => KEYWORDS],
  ["running", "", none],
  ["setopt", "", () => SET_OPTIONS],
  ["shopt", "", () => SHOPT_OPTIONS],
  ["signal", "", () => ["EXIT", ...SIGNALS.map((name) => `SIG${name}`), "DEBUG", "ERR", "RETURN"]],
  ["stopped", "", none],
  ["variable", "v", variablesWith(0)],
  ["command", "c", commands],
  ["file", "f", files],
  ["user", "u", ({ state }) => [state.system.identity.user]],
  ["group", "g", ({ state }) => [state.system.identity.group]],
  ["service", "s", none],
  ["directory", "d", directories],
];

export async function compgen(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { flags, operands } = parseFlags(args, "abcdefgjksuvo:A:G:W:F:C:X:P:S:");
  if (flags.size === 0) return 0;
  const [word = ""] = operands;
  const valuesOfOption = (option: Bytes): Bytes[] => args.filter((_, at) => args[at - 1] === option);
  const named = [...valuesOfOption("-A"), flags.get("A")];
  const unknown = named.find((name) => name !== undefined && !ACTIONS.some(([known]) => known === name));
  if (unknown !== undefined) throw new Failure(`${unknown}: invalid action name`, USAGE_STATUS);

  await shell.process.tick(BATCH_WORK);
  let found: Bytes[] = [];
  for (const [name, letter, action] of ACTIONS) {
    if (named.includes(name) || flags.has(letter))
      found = found.concat((await action(shell, word)).filter((text) => text.startsWith(word)));
  }
  found = filtered(shell, found.concat(await generated(shell, flags, word)), flags.get("X"), word);
  found = found.map((text) => (flags.get("P") ?? "") + text + (flags.get("S") ?? ""));
  const fallbacks = valuesOfOption("-o");
  if (fallbacks.includes("plusdirs") || (found.length === 0 && fallbacks.includes("dirnames"))) {
    found = found.concat(await directories(shell, word));
  }
  if (found.length === 0 && fallbacks.includes("default")) found = await files(shell, word);
  return found.length === 0 ? 1 : printLines(shell, found);
}

/** What `-G`, `-W`, `-F` and `-C` give. */
async function generated(shell: Shell, flags: Flags["flags"], word: Bytes): Promise<Bytes[]> {
  const [pattern, list, functionName, command] = [..."GWFC"].map((letter) => flags.get(letter));
  const paths = pattern ? await expandPathname(shell, pattern) : [];
  const words = list ? await startingWith(shell, await expandList(shell, list), word) : [];
  const replies = functionName ? await askFunction(shell, functionName, word) : [];
  const source = `${command} compgen ${singleQuote(word)} ''`;
  const output = command ? await shell.captureOutput({ type: "deferred", source, line: 1 }) : "";
  return paths.concat(words, replies, output === "" ? [] : output.split("\n"));
}

function startingWith(shell: Shell, texts: readonly Bytes[], word: Bytes): Maybe<Bytes[]> {
  const found: Bytes[] = [];
  const searched = inBatches(shell, texts.length, (from, to) => {
    for (let at = from; at < to; at++) if (texts[at].startsWith(word)) found.push(texts[at]);
    return to;
  });
  return andThen(searched, () => found);
}

/** The list is split at IFS outside quotes, and each word is then expanded, but not globbed. */
async function expandList(shell: Shell, list: Bytes): Promise<Bytes[]> {
  const { state } = shell;
  const { options } = state;
  const words: Bytes[] = [];
  let text = "";
  const endWord = (): Maybe<void> => {
    const written = text;
    text = "";
    if (/[\\'"$`{~<>]/.test(written)) return compileFields(parseAtRunTime(() => parseWord(written)))(shell, words);
    if (written !== "") words.push(written);
  };
  const { ifs } = state;
  state.setOption("noglob", true);
  try {
    for (const [token] of list.matchAll(LIST_TOKEN)) {
      const isSeparator = token.length === 1 && ifs.includes(token);
      if (!isSeparator) text += token;
      const blocked = (isSeparator && endWord()) || shell.process.tick();
      if (blocked) await blocked;
    }
    await endWord();
    return words;
  } finally {
    state.options = options;
  }
}

function askFunction(shell: Shell, name: Bytes, word: Bytes): Maybe<readonly Bytes[]> {
  const { variables, functions } = shell.state;
  if (!functions.get(name)) throw new ShellError(`compgen: function \`${name}' not found`);
  const place = [
    ["COMP_CWORD", "-1"],
    ["COMP_LINE", ""],
    ["COMP_POINT", "0"],
  ] as const;
  return andThen(invoke(shell, [name, "compgen", word, ""], place, false), () => {
    const replies = valuesOf(variables.find("COMPREPLY")?.value).slice();
    variables.unset("COMPREPLY");
    return replies;
  });
}

/** `-X` removes what matches, or after `!` keeps only that. `&` stands for the word. */
function filtered({ state }: Shell, found: Bytes[], filter: Bytes | undefined, word: Bytes): Bytes[] {
  if (!filter) return found;
  const { extglob } = state.options;
  const keeps = filter.startsWith("!") && !(extglob && filter[1] === "(");
  const source = filter.slice(Number(keeps)).replace(/\\.|&/gs, (token) => (token === "&" ? escapeGlob(word) : token));
  const glob = compileGlob(source, { extglob });
  return found.filter((text) => glob.matches(text) === keeps);
}
