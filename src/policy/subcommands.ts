import type { Bytes } from "../base/bytes.ts";
import { isStandardName, type Operand, programOf, textsOf, wordsOf } from "./operand.ts";
import { withoutGitGlobals } from "./rules/git.ts";

/** Tools whose first operand says what they are to do. */
const HAS_SUBCOMMANDS: ReadonlySet<string> = new Set(
  wordsOf(`git gh glab hg svn jj npm npx pnpm pnpx yarn bun bunx deno cargo rustup go pip pip3 pipx uv uvx poetry pdm
    conda gem bundle rails rake composer mvn mvnw gradle gradlew dotnet swift mix make just task docker podman kubectl
    helm terraform aws gcloud az brew apt apt-get systemctl`),
);
/** Test runners and checkers, whose name is the task. */
const ONE_TASK: ReadonlySet<string> = new Set(
  wordsOf(`pytest py.test jest vitest mocha ava rspec phpunit ctest tsc eslint prettier mypy pyright pylint flake8 shellcheck
    rubocop stylelint`),
);
/** Each of their operands is a task of its own. */
const MANY_TASKS: ReadonlySet<string> = new Set(wordsOf("make just task rake rails mvn mvnw gradle gradlew"));
/** Their operands are code, or name it. */
export const INTERPRETERS =
  /^(?:node|tsx|ts-node|deno|bun|py(?:thon|py)?[\d.]*|ruby|perl|php|lua|rscript|(?:ba|da|[akz])?sh|fish|source|\.|psql|mysql|sqlite3)$/;
/** Subcommands that say little until the next word. */
const OPENERS = new Set(
  wordsOf("run run-script exec x dlx tool compose pip stash remote submodule worktree config -m"),
);
const TWO_LEVELS = new Set(wordsOf("gh glab aws gcloud az"));
/** After these come code, or a command that may be anything. */
const INLINE = /^(?:eval|foreach|bisect|rebase|workspace)$/;

/** Without what makes no difference to a rule: the standard path of the program, and git's `-C` and `--no-pager`. */
export function canonicalWords(argv: readonly Operand[]): Bytes[] {
  const [name, ...args] = argv;
  if (!isStandardName(name.text)) return textsOf(argv);
  const program = programOf(name.text);
  return [program, ...textsOf(program === "git" ? withoutGitGlobals(args) : args)];
}

/** `make test clean` is more than `make test` with an argument. */
export function namesMoreTasks(words: readonly Bytes[], approved: readonly Bytes[]): boolean {
  const isTask = (word: Bytes, at: number): boolean =>
    /^[a-z:][\w:-]*$/i.test(word) && !words[at - 1]?.startsWith("--tests");
  return MANY_TASKS.has(programOf(words[0])) && words.some((word, at) => isTask(word, at) && !approved.includes(word));
}

/** The leading words that name one task, such as `npm run build` or `python -m pytest`, if there are such. */
export function namingWords(words: readonly Bytes[]): Bytes[] | undefined {
  const program = programOf(words[0]);
  if (ONE_TASK.has(program)) return [words[0]];
  if (!HAS_SUBCOMMANDS.has(program) && !INTERPRETERS.test(program)) return undefined;
  let last = TWO_LEVELS.has(program) ? 2 : 1;
  while (OPENERS.has(words[last])) last++;
  const naming = words.slice(0, last + 1);
  const open = (word: Bytes, at: number): boolean =>
    at > 0 &&
    ((/^[-+]/.test(word) && word !== "-m") || word.startsWith("/dev/") || INLINE.test(word) || INTERPRETERS.test(word));
  return naming.length > last && !naming.some(open) ? naming : undefined;
}
