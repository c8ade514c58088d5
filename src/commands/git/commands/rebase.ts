import { command } from "../command.ts";
import { failure, fatal, GitError, unsupported } from "../errors.ts";
import { resolve } from "../history/revisions.ts";
import { between, isAncestor } from "../history/walk.ts";
import { edit, editorOf } from "../programs.ts";
import { upstreamOf } from "../remote/tracking.ts";
import { HEADS } from "../store/refs.ts";
import { readFiles } from "../store/trees.ts";
import { joinLines } from "../text.ts";
import { rebaseState, stepsOf } from "../worktree/operations.ts";
import { readStatus } from "../worktree/status.ts";
import { resetFiles, switchFiles } from "../worktree/update.ts";
import { checkout } from "./checkout.ts";
import { finish, parseStep, planSteps, popAutostash, resume, runSteps, stepCommit } from "./rebase-steps.ts";
import { stash } from "./stash.ts";

const OPTIONS = {
  onto: "--onto=COMMIT",
  root: "--root",
  interactive: "-i, --interactive",
  autosquash: "--autosquash",
  autostash: "--autostash",
  exec: "-x, --exec=COMMAND",
  strategyOptions: "-X, --strategy-option=OPTION...",
  quiet: "-q, --quiet",
  resume: "--continue",
  abort: "--abort",
  skip: "--skip",
} as const;

export const rebase = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  const original = await rebaseState(repo, "orig-head");
  if (options.resume || options.abort || options.skip) {
    if (!original) throw fatal("No rebase in progress?");
    if (!options.resume)
      await resetFiles(repo, await readFiles(repo.objects, options.abort ? original : await repo.head()));
    return options.abort ? void (await finish(repo, original, "abort")) : resume(repo);
  }
  if (original)
    throw fatal(
      "It seems that there is already a rebase-merge directory. Try 'git rebase (--continue | --abort | --skip)'.",
    );
  const name = options.root ? undefined : (operands[0] ?? upstreamOf(repo, (await repo.branch()) ?? ""));
  if (!name && !options.root)
    throw new GitError(
      "There is no tracking information for the current branch.\nPlease specify which branch you want to rebase against.",
    );
  const upstream = name && (await resolve(repo, name, "commit", fatal(`invalid upstream '${name}'`)));
  const { staged, unstaged, conflicts } = await readStatus(repo, { untracked: "no" });
  const isDirty = staged.length + unstaged.length + conflicts.length > 0;
  const stashes = isDirty && conflicts.length === 0 && (options.autostash || repo.config.flag("rebase.autostash"));
  if (stashes) {
    // It goes on the list of stashes, where it can be found whatever happens next.
    await stash(repo, ["push", "-qm", "autostash"], "stash");
    const oid = await resolve(repo, "refs/stash");
    await repo.writeState("REBASE_AUTOSTASH", `${oid}\n`);
    await repo.print(`Created autostash: ${await repo.abbreviate(oid)}\n`);
  } else if (isDirty) {
    throw failure(
      `cannot rebase: ${unstaged.length > 0 ? "You have unstaged changes." : "Your index contains uncommitted changes."}\nerror: Please commit or stash them.`,
    );
  }
  if (operands[1]) await checkout(repo, ["-q", operands[1], "--"], "checkout");
  const [branch, head] = [await repo.branch(), await resolve(repo, "HEAD")];
  let onto = options.onto ? await resolve(repo, options.onto, "commit") : upstream;
  if (
    !options.interactive &&
    !options.exec &&
    onto &&
    onto === upstream &&
    (await isAncestor(repo.objects, onto, head))
  ) {
    const isLinear = (await between(repo.objects, [onto], head)).every(({ parents }) => parents.length === 1);
    if (isLinear) {
      await repo.print(options.quiet ? "" : `${branch ? `Current branch ${branch}` : "HEAD"} is up to date.\n`);
      return popAutostash(repo);
    }
  }
  const planned = await planSteps(
    repo,
    upstream,
    head,
    options.interactive && (options.autosquash || repo.config.flag("rebase.autosquash")),
  );
  let todo = joinLines(planned.flatMap((step) => (options.exec ? [step, `exec ${options.exec}`] : step)));
  if (options.interactive) {
    const editor = repo.process.env.get("GIT_SEQUENCE_EDITOR") ?? repo.config.get("sequence.editor") ?? editorOf(repo);
    if (!editor) throw failure("Terminal is dumb, but EDITOR unset");
    todo = await edit(repo, "git-rebase-todo", todo, editor).finally(() => repo.removeState("git-rebase-todo"));
  }
  const steps = stepsOf(todo).map(parseStep);
  if (options.interactive && planned.length > 0 && steps.length === 0) throw failure("nothing to do");
  if (["squash", "fixup"].includes(steps[0]?.verb))
    throw failure(`cannot '${steps[0].verb}' without a previous commit`);
  if (!onto) {
    const first = await stepCommit(repo, steps[0].rest);
    if (first.parents.length > 0 || !["pick", "edit"].includes(steps[0].verb))
      throw unsupported("changing the first step of 'rebase --root'");
    onto = first.oid;
  }
  await switchFiles(repo, await repo.headFiles(), await readFiles(repo.objects, onto), "checkout");
  const state = {
    "head-name": branch ? HEADS + branch : "detached HEAD",
    onto,
    "git-rebase-todo": todo,
    interactive: "",
    strategy_opts: options.strategyOptions.map((option) => ` --${option}`).join(""),
    ...(options.quiet ? { quiet: "" } : {}),
    "orig-head": head,
  };
  for (const [file, text] of Object.entries(state)) await repo.writeState(`rebase-merge/${file}`, text && `${text}\n`);
  await repo.refs.update("ORIG_HEAD", head);
  await repo.refs.point("HEAD", onto, `rebase (start): checkout ${options.onto ?? name ?? onto}`);
  return runSteps(repo);
});
