// The commands that look at the index and the ignore rules directly.

import type { Bytes } from "../../../base/bytes.ts";
import { command } from "../command.ts";
import { failure, fatal } from "../errors.ts";
import { ASSUME_UNCHANGED, SKIP_WORKTREE } from "../store/index-file.ts";
import { formatMode, sameEntry } from "../store/model.ts";
import { Ignores } from "../worktree/ignore.ts";
import { fromTop, Pathspec } from "../worktree/pathspec.ts";
import { findOthers, Scanner, scanTracked } from "../worktree/scan.ts";
import { withExecutableBit } from "./add.ts";
import { requireKnown } from "./restore.ts";

const OPTIONS = {
  cached: "-c, --cached",
  deleted: "-d, --deleted",
  modified: "-m, --modified",
  others: "-o, --others",
  ignored: "-i, --ignored",
  stage: "-s, --stage",
  unmerged: "-u, --unmerged",
  standard: "--exclude-standard",
  exclude: "-x, --exclude=PATTERN...",
  directory: "--directory",
  errorUnmatch: "--error-unmatch",
  fullName: "--full-name",
  tags: "-t, -v",
  nul: "-z",
} as const;

export const lsFiles = command("repository", OPTIONS, async (repo, { options, operands }) => {
  const index = await repo.index();
  const pathspec = new Pathspec(repo, operands.length > 0 ? operands : ["."]);
  const ignores = new Ignores(repo, options.exclude, options.standard);
  const shown: Bytes[] = [];
  const show = async (tag: string, path: Bytes, fields = ""): Promise<void> => {
    const name = options.fullName ? path : repo.relative(path);
    shown.push(path);
    await repo.print(`${options.tags ? `${tag} ` : ""}${fields}${options.nul ? `${name}\0` : `${repo.quote(name)}\n`}`);
  };
  if (options.ignored && !options.others && !options.cached)
    throw fatal("ls-files -i must be used with either -o or -c");
  if (options.others) {
    const found = await findOthers(repo, pathspec, {
      ignores,
      collapse: options.directory,
      withIgnored: options.ignored,
    });
    for (const path of options.ignored ? found.ignored : found.untracked) await show("?", path);
  }
  const working = options.deleted || options.modified ? await scanTracked(repo, pathspec) : undefined;
  const listsAll = options.cached || options.stage || options.unmerged || !(options.others || working);
  for (const path of index.paths()) {
    if (!pathspec.matches(path) || (options.ignored && !(await ignores.ignores(path, false)))) continue;
    const flags = index.entries.get(path)?.flags ?? 0;
    for (const [stage, entry] of [index.entries.get(path), ...(index.conflicts.get(path) ?? [])].entries()) {
      if (!entry || (options.unmerged && stage === 0)) continue;
      const fields = options.stage || options.unmerged ? `${formatMode(entry.mode)} ${entry.oid} ${stage}\t` : "";
      if (listsAll)
        await show(stage ? "M" : flags & SKIP_WORKTREE ? "S" : flags & ASSUME_UNCHANGED ? "h" : "H", path, fields);
      if (options.deleted && !working?.has(path)) await show("R", path, fields);
      if (options.modified && !sameEntry(working?.get(path), entry)) await show("C", path, fields);
    }
  }
  if (options.errorUnmatch && pathspec.unmatched(shown).length > 0) {
    throw failure(
      `pathspec '${pathspec.unmatched(shown)[0].source}' did not match any file(s) known to git\nDid you forget to 'git add'?`,
    );
  }
});

const IGNORE_OPTIONS = {
  verbose: "-v, --verbose",
  quiet: "-q, --quiet",
  others: "-n, --non-matching",
  stdin: "--stdin",
  noIndex: "--no-index",
} as const;

export const checkIgnore = command("work tree", IGNORE_OPTIONS, async (repo, { options, operands }) => {
  const names = options.stdin ? ((await repo.readOperand("-")).match(/.+/g) ?? []) : operands;
  if (!options.stdin && names.length === 0) throw fatal("no path specified");
  const [index, ignores] = [await repo.index(), new Ignores(repo)];
  let status = 1;
  for (const name of names) {
    const path = fromTop(repo, name);
    const isDirectory = name.endsWith("/") || (await repo.fs.tryLstat(name))?.kind === "directory";
    const reason = index.has(path) && !options.noIndex ? undefined : await ignores.explain(path, isDirectory);
    const counts = reason && (options.verbose || !reason.rule.negated);
    if (counts) status = 0;
    if (!options.quiet && (counts || options.others))
      await repo.print(`${options.verbose ? `${reason?.origin ?? "::"}\t` : ""}${repo.quote(name)}\n`);
  }
  return status;
});

const UPDATE_OPTIONS = {
  add: "--add",
  remove: "--remove",
  refresh: "-q, --refresh",
  chmod: "--chmod=+x|-x",
  assume: "--assume-unchanged",
  noAssume: "--no-assume-unchanged",
  skip: "--skip-worktree",
  noSkip: "--no-skip-worktree",
} as const;

export const updateIndex = command("work tree", UPDATE_OPTIONS, async (repo, { options, operands }) => {
  const index = await repo.index();
  const [on, off] = [
    [options.assume, options.skip],
    [options.noAssume, options.noSkip],
  ].map(([assume, skip]) => (assume ? ASSUME_UNCHANGED : 0) | (skip ? SKIP_WORKTREE : 0));
  if (options.refresh) await scanTracked(repo);
  if (!options.add) requireKnown(new Pathspec(repo, operands), index.paths());
  for (const path of operands.map((name) => fromTop(repo, name))) {
    const staged = index.entries.get(path);
    const entry =
      staged && (on || off)
        ? { ...staged, flags: ((staged.flags ?? 0) | on) & ~off }
        : await new Scanner(repo).read(path, staged, true);
    if (!entry && !options.remove) throw fatal(`Unable to process path ${path}`);
    index.set(path, entry && options.chmod ? withExecutableBit(entry, options.chmod) : entry);
  }
  await index.save();
});
