import {
  type CommandRule,
  type Describe,
  type Effects,
  type Input,
  type TrackedContents,
  UNEXPLAINED,
  unexplained,
  uses,
} from "../effects.ts";
import { isKnown, known, type Operand, textsOf, wordsOf } from "../operand.ts";
import { type Arguments, type OptionSpec, optionReader } from "../options.ts";
import { patternsOf } from "./search.ts";
import { HERE, orHere, reader } from "./utilities.ts";

const HARMLESS_GLOBALS = "-C --no-pager -P --no-optional-locks --literal-pathspecs --no-replace-objects --version";
const readGlobals = optionReader({
  text: "-C -c --config-env --namespace",
  reads: "--git-dir --work-tree",
  ordered: true,
});

/** Revisions and paths look alike, so operands are only mentions. */
function subcommand(spec: OptionSpec, reads: (args: Arguments) => boolean = () => true, listsWith?: string): Describe {
  return reader(spec, (args) => ({
    paths: uses(args.operands, args.has("--no-index") ? "read" : "mention"),
    search: args.has("--no-index") ? {} : undefined,
    showsNoContents:
      args.has("--stat --name-only --name-status") &&
      !args.has("-p -u -U --patch --unified") &&
      listsWith !== undefined,
    beyond: reads(args) ? undefined : UNEXPLAINED,
    lists:
      listsWith !== undefined && listsNames(args, listsWith)
        ? { roots: [HERE], links: true, hidden: false, tracked: !args.has("-o --others") }
        : undefined,
  }));
}

function listsNames(args: Arguments, flags: string): boolean {
  const filters = "-z --cached --staged --others -o -m --modified -c --exclude-standard --diff-filter --relative";
  return (flags === "" || args.has(flags)) && args.hasOnly(`${flags} ${filters}`);
}

// Only options that take a value in every subcommand of the group may be `text`: another would hide the next word.
const HISTORY: OptionSpec = {
  text: "-S -G --grep --author --committer --since --until --after --before",
  attached: "--format --pretty --date --src-prefix --dst-prefix --word-diff-regex -L -I",
  reads: "-O --contents --ignore-revs-file --exclude-from",
  writes: "--output",
  unsafe: "--ext-diff --show-signature",
  flags: "--exclude --ignore-rev",
};

const REF_FILTERS = "--contains --no-contains --merged --no-merged --points-at";
const REF_LISTING = `-l --list ${REF_FILTERS} --sort --format --color --no-color --column --no-column -i --ignore-case`;

/** `branch` and `tag` list when they get no name, or a flag that makes the name a pattern. */
function refListing(flags: string): Describe {
  return subcommand(
    { text: "--sort --format", attached: "-n" },
    (args) =>
      args.hasOnly(`${REF_LISTING} ${flags}`) && (args.operands.length === 0 || args.has(`-l --list ${REF_FILTERS}`)),
  );
}

/** A subcommand that reads when its own first word is one of `verbs`. "-" stands for none. */
function withVerb(verbs: string, spec: OptionSpec = {}): Describe {
  const describe = subcommand(spec);
  return (args, input) => {
    const verb = args.find(({ text }) => !/^(?:-v|--verbose)$/.test(text))?.text ?? "-";
    return wordsOf(verbs).includes(verb) ? describe(args, input) : unexplained(args);
  };
}

const CONFIG_QUERIES = "--get --get-all --get-regexp -l --list";
const config = subcommand({ ordered: true }, (args) => {
  const [first, second] = textsOf(args.operands);
  const queries =
    args.has(CONFIG_QUERIES) || first === "get" || first === "list" || (first?.includes(".") && second === undefined);
  const plain = args.hasOnly(
    `${CONFIG_QUERIES} --local --global --system --show-origin --show-scope --name-only --bool -z`,
  );
  const listsUsersOwn = args.has("--global --system") && (args.has("-l --list --get-regexp") || first === "list");
  return Boolean(queries) && plain && !listsUsersOwn && args.operands.every(isKnown);
});

/** These never only read, but their messages are no paths. */
const withMessage = subcommand({ text: "-m --message", reads: "-F --file" }, () => false);

const SUBCOMMANDS = new Map(
  Object.entries<Describe>({
    [`status log show whatchanged shortlog rev-list rev-parse describe merge-base name-rev show-ref show-branch cherry
      for-each-ref ls-tree cat-file diff-tree diff-index diff-files range-diff check-ignore check-attr count-objects
      version`]: subcommand(HISTORY),
    "blame annotate": subcommand({ ...HISTORY, text: "-L", attached: "", reads: `${HISTORY.reads} -S` }),
    diff: subcommand(HISTORY, undefined, "--name-only"),
    "ls-files": subcommand({ text: "-x --exclude", reads: "-X --exclude-from" }, undefined, ""),
    grep: reader({ text: "-e -A -B -C -m", reads: "-f", unsafe: "-O --open-files-in-pager" }, (args) => ({
      paths: uses(orHere(args.operands.slice(args.has("-e -f") ? 0 : 1)), "mention"),
      search: { patterns: patternsOf(args), tracked: !args.has("--no-index --untracked") },
      showsTracked: {
        operands: args.operands.slice(args.has("-e -f") ? 0 : 1),
        patterns: patternsOf(args),
        staysInCwd: true,
      },
      showsNoContents: args.has("-l -L -c -q --name-only --files-with-matches --count"),
      lists: args.has("-l --name-only --files-with-matches")
        ? { roots: [HERE], links: false, hidden: false, tracked: !args.has("--no-index --untracked") }
        : undefined,
    })),
    branch: refListing("-a --all -r --remotes -v --verbose --show-current --abbrev --no-abbrev"),
    tag: refListing("-n"),
    remote: withVerb("- get-url"),
    stash: withVerb("list show", HISTORY),
    worktree: withVerb("list"),
    submodule: withVerb("- status"),
    reflog: subcommand(HISTORY, ({ operands }) =>
      operands.every((word) => isKnown(word) && !/^(?:expire|delete|drop|write)$/.test(word.text)),
    ),
    "symbolic-ref": subcommand({}, (args) => args.hasOnly("--short -q --quiet") && args.operands.length === 1),
    config,
    "commit merge notes": withMessage,
  }).flatMap(([names, describe]) => wordsOf(names).map((name) => [name, describe] as const)),
);

/** The words from the subcommand on, if the options before it only choose a directory or a manner of output. */
export function withoutGitGlobals(args: readonly Operand[]): readonly Operand[] {
  const globals = readGlobals(args);
  return globals.hasOnly(HARMLESS_GLOBALS) ? globals.operands : args;
}

const ASKS_FOR_PATCH =
  /^(?:-[a-zA-Z]*[pucU]\d*|--(?:patch.*|unified.*|cc|dd|binary|word-diff.*|color-words.*|remerge-diff|diff-merges.*))$/;
const REPLACES_PATCH =
  /^(?:-s|--(?:no-patch|quiet|raw|summary|compact-summary|name-only|name-status|(?:num|short|dir)?stat(?:=.*)?))$/;
/** One file of one revision, as in `HEAD:README.md`. It is judged by its own name. */
const BLOB = /^[^:]*:[^/!^(]/;
const readHistory = optionReader(HISTORY);

/** What a subcommand prints of files that it was not given by name. */
function patchesOf(name: string, args: readonly Operand[]): TrackedContents | undefined {
  const has = (pattern: RegExp): boolean => args.some(({ text }) => pattern.test(text));
  const operands = [...readHistory(args).operands];
  // A pathspec then only chooses the commits.
  if (has(/^--full-diff$/)) operands.length = 0;
  // `-L1,9:FILE` prints the history of those lines.
  const traced = args.filter(({ text }) => /^-L.*:/.test(text)).map(({ text }) => known(text.replace(/.*:/, "")));
  if (name === "log" && traced.length > 0) return { operands: traced };
  const printsPatch = has(ASKS_FOR_PATCH) || !has(REPLACES_PATCH);
  switch (name) {
    case "diff":
      return printsPatch && !has(/^--no-index$/) ? { operands, unstaged: !has(/^--(?:cached|staged)$/) } : undefined;
    case "show":
    case "range-diff":
      return printsPatch && !(operands.length > 0 && operands.every(({ text }) => BLOB.test(text)))
        ? { operands }
        : undefined;
    case "cat-file":
      return has(/^(?:--batch(?!-check)|[\da-f]{4,}$)/) && !has(/^-[tse]$/) ? { operands: [] } : undefined;
    case "status":
      return has(/^(?:-[a-z]*v|--verbose)/) ? { operands: [] } : undefined;
    case "stash":
    case "reflog":
      return has(ASKS_FOR_PATCH) ? { operands: [] } : undefined;
    default:
      return /^(?:log|whatchanged|diff-\w+)$/.test(name) && has(ASKS_FOR_PATCH) ? { operands } : undefined;
  }
}

/** Git has too many options to list, and one that takes a value could hide a flag from the reader. */
function describeSubcommand(name: Operand, args: Operand[], input: Input): Effects {
  const described = SUBCOMMANDS.get(name.text)?.(args, input) ?? unexplained(args);
  const effects = described.beyond ? described : { showsTracked: patchesOf(name.text, args), ...described };
  const outputs = args.filter(({ text }) => /^--output(?:=|$)/.test(text)).length;
  const seen = effects.paths?.filter(({ access }) => access === "write").length ?? 0;
  const hides =
    outputs > seen ||
    args.some(({ text }) => /^--(?:ext-diff$|open-files)/.test(text) || (name.text === "grep" && /^-\w*O/.test(text)));
  return hides
    ? { ...effects, beyond: effects.beyond ?? "has an option that may write a file or run a program" }
    : effects;
}

const describe: Describe = (args, input): Effects => {
  const globals = readGlobals(args);
  const [name, ...rest] = globals.operands;
  const directories = globals.values("-C");
  const own = name && describeSubcommand(name, rest, input);
  if (globals.hasOnly(HARMLESS_GLOBALS)) {
    return { ...own, directories, usesRepository: true, lists: directories.length === 0 ? own?.lists : undefined };
  }
  const { paths } = globals.effects(own?.paths);
  return { beyond: "has options that can make git run other programs", paths, directories };
};

export const GIT_RULE: CommandRule = {
  names: "git",
  describe,
};
