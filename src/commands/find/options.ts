import { Failure } from "../../kernel/unwind.ts";
import type { RegexSyntax } from "../../pattern/regex.ts";
import { parseTime } from "../attributes/times.ts";
import { quoteValue } from "../shared/options.ts";
import type { Primary, Search, Words } from "./search.ts";

const REGEX_TYPES: ReadonlyMap<string, RegexSyntax> = new Map([
  ["findutils-default", "emacs"],
  ["ed", "basic"],
  ["emacs", "emacs"],
  ["gnu-awk", "egrep"],
  ["grep", "basic"],
  ["posix-awk", "extended"],
  ["awk", "awk"],
  ["posix-basic", "basic"],
  ["posix-egrep", "egrep"],
  ["egrep", "egrep"],
  ["posix-extended", "egrep"],
  ["posix-minimal-basic", "basic"],
  ["sed", "basic"],
]);

type Settings = Partial<Search>;

/** An option stands in the expression like a test that is always true. */
function option(read: (words: Words, search: Search) => Settings): Primary {
  return (words, search) => {
    Object.assign(search, read(words, search));
    return () => true;
  };
}

export const OPTIONS: Readonly<Record<string, Primary>> = {
  maxdepth: option((words) => ({ maxDepth: readDepth(words) })),
  mindepth: option((words) => ({ minDepth: readDepth(words) })),
  depth: option(() => ({ depthFirst: true })),
  d: option(() => ({ depthFirst: true })),
  follow: option(() => ({ follow: "always" })),
  mount: option(() => ({ oneFileSystem: true })),
  xdev: option(() => ({ oneFileSystem: true })),
  daystart: option((_, { process }) => ({ originMs: parseTime(process, "tomorrow 00:00") })),
  regextype: option((words) => ({ regexSyntax: readRegexType(words) })),
  "files0-from": option((words) => ({ rootsFile: words.take() })),
  ignore_readdir_race: option(() => ({ ignoresVanished: true })),
  noignore_readdir_race: option(() => ({ ignoresVanished: false })),
  noleaf: option(() => ({})),
  warn: option(() => ({})),
  nowarn: option(() => ({})),
};

function readDepth(words: Words): number {
  const text = words.take();
  if (/^\d+$/.test(text)) return Number(text);
  throw new Failure(`Expected a positive decimal integer argument to ${words.name}, but got ${quoteValue(text)}`);
}

function readRegexType(words: Words): RegexSyntax {
  const name = words.take();
  const syntax = REGEX_TYPES.get(name);
  if (syntax) return syntax;
  const valid = [...REGEX_TYPES.keys()].map(quoteValue).join(", ");
  throw new Failure(`Unknown regular expression type ${quoteValue(name)}; valid types are ${valid}.`);
}
