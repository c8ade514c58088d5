import { type CommandRule, type Effects, type Listing, type PathUse, uses } from "../effects.ts";
import { isKnown, type Operand, textsOf, wordsOf } from "../operand.ts";
import { orHere } from "./utilities.ts";

const TAKES_TEXT = new Set(
  wordsOf(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype -size -perm -user
    -group -uid -gid -inum -links -used -atime -ctime -mtime -amin -cmin -mmin -maxdepth -mindepth -regextype -fstype
    -context -printf -D -newerat -newerct -newermt -newerBt`),
);
const FLAGS = new Set(
  wordsOf(`( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -readable -writable
    -executable -nouser -nogroup -depth -d -xdev -mount -noleaf -daystart -follow -nowarn -warn -ignore_readdir_race
    -noignore_readdir_race -H -L -P -E -s -x --help --version`),
);
const READS_FILE = /^-(?:[ac]?newer|newer[aBcm]{2}|samefile)$/;
const WRITES_FILE = /^-(?:fprint[0f]?|fls)$/;
const EXECUTES = /^-(?:exec|ok)(?:dir)?$/;

/** The words that stand for what a listing names. There are two, since a second operand may be an output. */
export function listedOperands({ roots }: Listing): Operand[] {
  const operands = roots.map(({ kind, text }): Operand => ({ kind: kind === "known" ? "listed" : "hidden", text }));
  return operands.concat(operands.slice(0, 1));
}

/** Puts the names of a listing in the place of `marker`. Inside a longer word they could make any path. */
export function substitute(argv: readonly Operand[], marker: string, names: readonly Operand[]): Operand[] {
  return argv.flatMap((word): readonly Operand[] => {
    if (word.text === marker) return names;
    return [word.text.includes(marker) ? { kind: "hidden", text: word.text } : word];
  });
}

function describe(args: readonly Operand[]): Effects {
  const words = textsOf(args);
  let at = 0;
  while (/^-(?:[HLPEsx]|O\d|-)$/.test(words[at] ?? "")) at++;
  const first = at;
  while (at < words.length && !/^(?:-.|[(!]$)/.test(words[at])) at++;
  const roots = orHere(args.slice(first, at));
  const paths: PathUse[] = uses(roots, "read", words.includes("-L") || words.includes("-follow"));
  const commands: { argv: Operand[]; many: boolean }[] = [];
  const tests: string[][] = [];
  let beyond: string | undefined;
  for (; at < words.length; at++) {
    const word = words[at];
    if (EXECUTES.test(word)) {
      const start = ++at;
      while (at < words.length && words[at] !== ";" && !(words[at] === "+" && words[at - 1] === "{}")) at++;
      commands.push({ argv: args.slice(start, at), many: words[at] === "+" });
      if (word !== "-exec") beyond = `runs commands with ${word}`;
    } else if (TAKES_TEXT.has(word)) {
      at++;
      if (commands.length === 0) tests.push([word, words[at] ?? "", words[at - 2]]);
    } else if (READS_FILE.test(word) || WRITES_FILE.test(word)) {
      paths.push(...uses(args.slice(++at, at + 1), READS_FILE.test(word) ? "read" : "write"));
      if (word === "-fprintf") at++;
    } else if (!FLAGS.has(word) && args[at].kind !== "deferred") {
      beyond = `may change or reach other files, through ${word}`;
    }
  }
  const listing = narrow(roots, words, tests);
  const names = listedOperands(listing);
  const runs = commands.map(({ argv, many }) => ({
    argv: substitute(argv, "{}", many || roots.length > 1 ? names : names.slice(0, 1)),
    listing,
  }));
  const printsNames = runs.length === 0 && !words.some((word) => /^-(?:f?printf|f?ls|fprint0?)$/.test(word));
  return { beyond, paths, runs, lists: printsNames && args.every(isKnown) ? listing : undefined };
}

/** What the tests say about every file that is found. Each is given with its value and the word before it. */
function narrow(roots: Operand[], words: string[], tests: string[][]): Listing {
  const branches = words.some(
    (word, at) => /^(?:-o|-or|,)$/.test(word) || (word === "(" && /^(?:!|-not)$/.test(words[at - 1])),
  );
  const certain = branches ? [] : tests.filter(([, , before]) => before !== "!" && before !== "-not");
  const name = certain.find(([test]) => test === "-name" || test === "-iname");
  const links = !certain.some(([test, value]) => test === "-type" && /^[fd]$/.test(value));
  const skipsGit = /(?:!|-not) -path [.*]\/\.git\/?\*|\.git -prune -o/.test(words.join(" "));
  return { roots, links, hidden: !skipsGit, names: name && [name[1]] };
}

export const FIND_RULE: CommandRule = {
  names: "find",
  describe,
};
