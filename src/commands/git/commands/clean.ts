import { command } from "../command.ts";
import { fatal } from "../errors.ts";
import { removeAll } from "../store/files.ts";
import { directoriesOf, parentsOf } from "../store/trees.ts";
import { Ignores } from "../worktree/ignore.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { findOthers } from "../worktree/scan.ts";

const OPTIONS = {
  force: "-f, --force",
  dryRun: "-n, --dry-run",
  directories: "-d",
  ignoredToo: "-x",
  ignoredOnly: "-X",
  quiet: "-q, --quiet",
  exclude: "-e, --exclude=PATTERN...",
} as const;

export const clean = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  if (!options.force && !options.dryRun && repo.config.flag("clean.requireforce", true)) {
    throw fatal("clean.requireForce defaults to true and neither -i, -n, nor -f given; refusing to clean");
  }
  const ignores = new Ignores(repo, options.exclude, !options.ignoredToo);
  const pathspec = new Pathspec(repo, operands.length > 0 ? operands : ["."]);
  const found = await findOthers(repo, pathspec, {
    collapse: true,
    exact: true,
    withIgnored: options.ignoredOnly,
    ignores,
  });
  const tracked = directoriesOf((await repo.index()).paths());
  const entersDirectories = options.directories || operands.length > 0;
  for (const path of options.ignoredOnly ? found.ignored : found.untracked) {
    const parent = parentsOf(path).at(-1);
    const isLoose = parent === undefined || tracked.has(parent) || (options.ignoredOnly && !path.endsWith("/"));
    if (!entersDirectories && !isLoose) continue;
    if (!options.quiet)
      await repo.print(`${options.dryRun ? "Would remove" : "Removing"} ${repo.quote(repo.relative(path))}\n`);
    if (!options.dryRun) await removeAll(repo.fs, repo.pathOf(path.replace(/\/$/, "")));
  }
});
