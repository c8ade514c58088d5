import type { Bytes } from "../../../base/bytes.ts";
import { compileRegex, escapeRegex, type Regex } from "../../../pattern/regex.ts";
import { command, type Options } from "../command.ts";
import { linesOf } from "../diff/patch.ts";
import { fatal } from "../errors.ts";
import { splitOperands } from "../history/ranges.ts";
import type { Repository } from "../repository.ts";
import { type Files, isRegular, NO_OID, REGULAR } from "../store/model.ts";
import { readFiles } from "../store/trees.ts";
import { isBinary } from "../text.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { findOthers, Scanner } from "../worktree/scan.ts";

const OPTIONS = {
  patterns: "-e=PATTERN...",
  and: "--and",
  or: "--or",
  ignoreCase: "-i, --ignore-case",
  words: "-w, --word-regexp",
  invert: "-v, --invert-match",
  extended: "-E, --extended-regexp",
  fixed: "-F, --fixed-strings",
  perl: "-P, --perl-regexp",
  numbers: "-n, --line-number",
  names: "-l, --files-with-matches, --name-only",
  namesWithout: "-L, --files-without-match",
  count: "-c, --count",
  only: "-o, --only-matching",
  quiet: "-q, --quiet",
  noName: "-h",
  after: "-A, --after-context=N",
  before: "-B, --before-context=N",
  context: "-C, -NUM, --context=N",
  most: "-m, --max-count=N",
  skipBinary: "-I",
  text: "-a, --text",
  cached: "--cached",
  untracked: "--untracked",
  fullName: "--full-name",
  heading: "--heading",
  nul: "-z, --null",
  color: "--color[=WHEN]",
  withoutEffect: "-H, -r, --no-color",
} as const;

/** Gives what to print for one file, or nothing if it does not count as found. */
async function search(
  repo: Repository,
  regexes: Regex[],
  name: Bytes,
  data: Bytes,
  options: Options<typeof OPTIONS>,
): Promise<Bytes | undefined> {
  const { process } = repo;
  const binary = !options.text && isBinary(data);
  if (binary && options.skipBinary) return undefined;
  const mayMatch = options.invert || (await regexes[0].test(process, data));
  const lines = mayMatch ? (await linesOf(process, data)).map((line) => line.replace(/\n$/, "")) : [];
  const hits = new Set<number>();
  for (let at = 0; at < lines.length && hits.size < Number(options.most ?? Infinity); at++) {
    let matches = true;
    for (const regex of regexes) matches &&= await regex.test(process, lines[at]);
    if (matches !== options.invert) hits.add(at);
  }
  if (hits.size > 0 === options.namesWithout) return undefined;
  if (options.names || options.namesWithout) return name + (options.nul ? "\0" : "\n");
  if (options.count) return `${options.noName ? "" : `${name}:`}${hits.size}\n`;
  if (binary) return `Binary file ${name} matches\n`;
  const [before, after] = [options.before, options.after].map((count) => Number(count ?? options.context ?? 0));
  let [text, next] = [options.heading ? `${name}\n` : "", 0];
  for (const hit of hits) {
    if (before + after > 0 && next > 0 && hit - before > next) text += "--\n";
    for (next = Math.max(next, hit - before); next <= hit + after && next < lines.length; next++) {
      const sign = options.nul ? "\0" : hits.has(next) ? ":" : "-";
      const start =
        (options.noName || options.heading ? "" : name + sign) + (options.numbers ? `${next + 1}${sign}` : "");
      const parts = options.only
        ? (await regexes[0].all(process, lines[next])).map((match) => match.group(0))
        : [lines[next]];
      for (const part of parts) text += `${start}${part}\n`;
    }
  }
  return text;
}

export const grep = command("repository", OPTIONS, async (repo, { options, operands, dashes }) => {
  const taken = options.patterns.length > 0 ? 0 : 1;
  const patterns = [...options.patterns, ...operands.slice(0, taken)].map((text) =>
    options.fixed ? escapeRegex(text) : text,
  );
  if (patterns.length === 0) throw fatal("no pattern given");
  const syntax = options.perl ? "perl" : options.extended || options.fixed ? "extended" : "basic";
  const regexes = (options.and ? patterns : [patterns]).map((source) =>
    compileRegex(source, { syntax, ignoreCase: options.ignoreCase, words: options.words, multiline: "\n" }),
  );
  const { revisions, paths } = await splitOperands(repo, {
    operands: operands.slice(taken),
    dashes: dashes && dashes - taken,
  });
  const pathspec = new Pathspec(repo, paths.length > 0 ? paths : ["."]);
  const index = await repo.index();
  const working: Files = new Map();
  if (revisions.length === 0 && !options.cached) {
    const scanner = new Scanner(repo);
    for (const path of [
      ...index.paths(),
      ...(options.untracked ? (await findOthers(repo, pathspec)).untracked : []),
    ].sort()) {
      if (pathspec.matches(path) && (await scanner.stat(path))?.kind === "file")
        working.set(path, { mode: REGULAR, oid: NO_OID, file: repo.pathOf(path) });
    }
  }
  const hasContext = Number(options.context ?? options.before ?? options.after) > 0 && !options.names && !options.count;
  let found = false;
  for (const end of revisions.length > 0 ? revisions.flat() : [undefined]) {
    for (const [path, entry] of end
      ? await readFiles(repo.objects, end.oid)
      : options.cached
        ? index.entries
        : working) {
      if (!isRegular(entry.mode) || !pathspec.matches(path)) continue;
      const name = (end ? `${end.name}:` : "") + repo.quote(options.fullName ? path : repo.relative(path));
      const text = await search(repo, regexes, name, await repo.objects.content(entry), options);
      if (text === undefined) continue;
      if (options.quiet) return 0;
      await repo.print(found && hasContext ? `--\n${text}` : text);
      found = true;
    }
  }
  return Number(!found);
});
