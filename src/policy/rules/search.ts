import { type CommandRule, uses } from "../effects.ts";
import { isKnown, type Operand, textsOf } from "../operand.ts";
import type { Arguments } from "../options.ts";
import { orHere, reader } from "./utilities.ts";

const SEARCH_PATTERNS = "-e --regexp -f --file";
const ONLY_NAMES = "-l --files-with-matches --files-without-match -c --count -q --quiet";

/** The first operand is the pattern, unless an option gave one. */
function searched(args: Arguments, patternless = ""): Operand[] {
  return args.has(`${SEARCH_PATTERNS} ${patternless}`) ? args.operands : args.operands.slice(1);
}

/** The patterns that a line must match to be shown, if there are such. */
export function patternsOf(args: Arguments): string[] | undefined {
  if (args.has("-v --invert-match --not -f --file --passthru --passthrough")) return undefined;
  const patterns = args.has("-e --regexp") ? args.values("-e --regexp") : args.operands.slice(0, 1);
  return patterns.every(isKnown) ? textsOf(patterns) : undefined;
}

const grep = reader(
  {
    text: `-e --regexp -m --max-count -A -B -C --after-context --before-context --context -d --directories -D --devices
      --include --exclude --exclude-dir --label --binary-files --group-separator -X`,
    reads: "-f --file --exclude-from",
    follows: "-R --dereference-recursive",
    flags: "--binary --files-with-matches --files-without-match",
  },
  (args) => {
    const roots = orHere(searched(args));
    const lists = args.has("-l -L --files-with-matches --files-without-match") && !args.has("--label");
    const names = args.has("--include") ? textsOf(args.values("--include")) : undefined;
    return {
      paths: uses(roots, "read", args.follows),
      lists: lists ? { roots, names, links: false, hidden: true } : undefined,
      showsNoContents: args.has(`${ONLY_NAMES} -L`),
      search: {
        patterns: patternsOf(args),
        only: names,
        except: textsOf(args.values("--exclude --exclude-dir")),
        shallow:
          !args.has("-r -R --recursive --dereference-recursive -d --directories") &&
          !args.options.some(({ name }) => name.startsWith("--rec")),
      },
    };
  },
);

const ripgrep = reader(
  {
    text: `-e --regexp -m --max-count -A -B -C --after-context --before-context --context -g --glob --iglob -t --type -T
      --type-not --type-add --type-clear -r --replace -E --encoding -j --threads -M --max-columns -d --max-depth
      --maxdepth --max-filesize --sort --sortr --color --colors --engine --context-separator --path-separator
      --field-context-separator --field-match-separator --dfa-size-limit --regex-size-limit --pre-glob --generate
      --hyperlink-format`,
    reads: "-f --file --ignore-file",
    unsafe: "--pre --hostname-bin -z --search-zip",
    follows: "-L --follow",
    flags: "--files --ignore",
  },
  (args) => {
    const roots = orHere(searched(args, "--files"));
    const lists =
      args.has("--files -l --files-with-matches --files-without-match") &&
      !args.has("--path-separator --json -c --count --passthru -o -r --replace");
    const hidden = args.has("-u --unrestricted --hidden -.");
    const globs = textsOf(args.values("-g --glob --iglob"));
    const wanted = globs.filter((glob) => !glob.startsWith("!"));
    // A glob or a type that matches a hidden file brings it back.
    const skipsHidden = !hidden && wanted.length === 0 && !args.has("-t --type");
    const only =
      wanted.length > 0 && !args.has("--iglob") && !wanted.some((glob) => /[{/]/.test(glob)) ? wanted : undefined;
    const except = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
    return {
      paths: uses(roots, "read", args.follows),
      lists: lists ? { roots, links: false, hidden, skipsHidden, names: only } : undefined,
      showsNoContents: args.has(`${ONLY_NAMES} --files`),
      search: { patterns: patternsOf(args), only, except, skipsHidden },
    };
  },
);

export const SEARCH_RULES: readonly CommandRule[] = [
  { names: "grep egrep fgrep", describe: grep },
  { names: "rg", describe: ripgrep },
];
