import type { Bytes } from "../base/bytes.ts";
import { isKnown, type Operand, programOf, textsOf, wordsOf } from "./operand.ts";

/** Tools whose first operand says what they are to do. */
const HAS_SUBCOMMANDS: ReadonlySet<string> = new Set(
  wordsOf(`git gh glab hg svn jj npm npx pnpm pnpx yarn bun bunx deno cargo rustup go pip pip3 pipx uv uvx poetry pdm
    conda gem bundle rails rake composer mvn mvnw gradle gradlew dotnet swift mix make just task docker podman kubectl
    helm terraform aws gcloud az brew apt apt-get systemctl`),
);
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

/** The leading words that name one task, such as `npm run build` or `python -m pytest`, if there are such. */
export function namingWords(argv: readonly Operand[]): Bytes[] | undefined {
  const words = textsOf(argv);
  const program = programOf(words[0]);
  if (!HAS_SUBCOMMANDS.has(program) && !INTERPRETERS.test(program)) return undefined;
  let last = TWO_LEVELS.has(program) ? 2 : 1;
  while (OPENERS.has(words[last])) last++;
  const naming = argv.slice(0, last + 1);
  const open = (word: Bytes, at: number): boolean =>
    at > 0 &&
    ((/^[-+]/.test(word) && word !== "-m") || word.startsWith("/dev/") || INLINE.test(word) || INTERPRETERS.test(word));
  return naming.length > last && naming.every(isKnown) && !textsOf(naming).some(open) ? textsOf(naming) : undefined;
}
