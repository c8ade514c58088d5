import { mentionsFlag } from "../options.ts";
import { type HazardRule, hasFlag } from "./hazard-rule.ts";

const DISCARDS = "discards uncommitted changes";
const FORCES = "overwrites the remote's history";
const LOSES_COMMITS = "can lose unmerged commits";

/** `git checkout NAME` switches to a branch, or overwrites the files of that name. */
function checksOutFiles(args: readonly string[], isFile: (word: string) => boolean): boolean {
  if (mentionsFlag(args, "-b -B --orphan")) return false;
  const operands = args.slice(args.indexOf("checkout") + 1).filter((word) => !word.startsWith("-"));
  return operands.length > 1 || operands.some((word) => /^:|[*?[]/.test(word) || isFile(word));
}

/** Commands that lose work. A rule covers one only if the rule is destructive in the same way itself. */
export const DESTRUCTIVE: readonly HazardRule[] = [
  { commands: "rm", flags: "-r -R --recursive", contained: true, reason: "deletes whole directories" },
  { commands: "rimraf", contained: true, reason: "deletes whole directories" },
  { commands: "find", flags: "-delete", contained: true, reason: "deletes all that it finds" },
  { commands: "dd", contained: true, reason: "overwrites files and devices" },
  { commands: "shred|wipefs|blkdiscard", contained: true, reason: "destroys data for good" },
  { commands: "truncate", contained: true, reason: "cuts files short" },
  { commands: "rsync", operand: /^--(?:del|remove-source)/, contained: true, reason: "deletes files" },
  { commands: "git reset", flags: "--hard --merge", contained: true, reason: DISCARDS },
  {
    commands: "git checkout",
    flags: "-f --force -p --patch --ours --theirs --pathspec-from-file",
    operand: /^(?:--|\.)$/,
    when: checksOutFiles,
    contained: true,
    reason: DISCARDS,
  },
  { commands: "git switch", flags: "-f --force --discard-changes", contained: true, reason: DISCARDS },
  {
    commands: "git rm|mv|checkout-index, git worktree remove, git submodule deinit|update",
    flags: "-f --force",
    contained: true,
    reason: DISCARDS,
  },
  { commands: "git read-tree", flags: "--reset", contained: true, reason: DISCARDS },
  {
    commands: "git restore",
    unless: (args) => mentionsFlag(args, "-S --staged") && !mentionsFlag(args, "-W --worktree"),
    contained: true,
    reason: DISCARDS,
  },
  { commands: "git clean", flags: "-f --force", contained: true, reason: "deletes untracked files" },
  { commands: "git push", flags: "-f --force --mirror", operand: /^\+/, reason: FORCES },
  { commands: "git push", operand: /^--force-w/, reason: FORCES },
  { commands: "git push", flags: "-d --delete --prune", operand: /^:./, reason: "deletes from the remote" },
  { commands: "git branch", flags: "-D -M -f --force", reason: LOSES_COMMITS },
  { commands: "git checkout", flags: "-B", reason: LOSES_COMMITS },
  { commands: "git update-ref", flags: "-d", reason: LOSES_COMMITS },
  { commands: "git stash drop", reason: "discards stashed changes" },
  { commands: "git stash clear", reason: "discards all stashed changes" },
  { commands: "git reflog expire|delete, git prune", reason: "removes the way back to lost commits" },
  { commands: "git gc", operand: /^--prune=(?:now|all)/, reason: "removes the way back to lost commits" },
  { commands: "git filter-branch|filter-repo", reason: "rewrites history" },
  {
    commands: "hg revert|purge|strip, svn revert, jj abandon|restore",
    unless: hasFlag("--dry-run"),
    contained: true,
    reason: DISCARDS,
  },
];

/** Options and words, in any program, that force, delete, overwrite or skip a check. */
const DRASTIC =
  /^(?:--(?:force|hard|del|remove|prune|purge|overwrite|discard|reset|clean|clear|drop|destroy|amend|no-verify|abort|skip$|fix|write|in-place|update-?[sS]nap|basetemp|volumes|rmi|recursive|mirror|all$|exec$)|-?-auto-approve|(?:delete|destroy|drop|flush|prune|purge|remove|reset|rm|rmi|wipe)$)/;
/** The short options of the same sort, by the command's leading words. */
const DRASTIC_LETTERS: readonly (readonly [RegExp, string])[] = [
  [/^git commit/, "-n"],
  [/^git (?:branch|tag)/, "-d -f -C"],
  [/^git switch/, "-C"],
  [/^git (?:fetch|pull)/, "-f -p -P"],
  [/^git apply/, "-R"],
  [/^git rm/, "-r"],
  [/^(?:docker|podman).* down/, "-v"],
  [/\b(?:jest|vitest)\b|^(?:npm|pnpm|yarn|bun) (?:run )?test/, "-u"],
  [/\b(?:prettier|gofmt)\b/, "-w"],
];

/** The drastic words of a command. "Always" covers only those that the approved command had too. */
export function drasticWords(words: readonly string[]): string[] {
  const start = words.slice(0, 4).join(" ");
  const letters = DRASTIC_LETTERS.flatMap(([command, flags]) => (command.test(start) ? flags.split(" ") : []));
  const options = words.filter((word) => word !== "--");
  // Git takes any start of a long option for the whole.
  const abbreviated = words[0] === "git" ? ["--amend", "--no-verify", "--abort", "--delete", "--force"] : [];
  return [
    ...words.filter((word) => DRASTIC.test(word)),
    ...[...letters, ...abbreviated].filter((flag) => mentionsFlag(options, flag)),
  ];
}

/** Whether the command is one whose every use deletes something, so that only the very same one is remembered. */
export function deletes(words: readonly string[]): boolean {
  return words
    .slice(0, 4)
    .some((word) => /^(?:delete|destroy|drop|prune|purge|rm|rmi|rb|terminate|unpublish|kill)(?:-|$)/.test(word));
}
