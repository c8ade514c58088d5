import { wordsOf } from "../operand.ts";
import { leadsWith, mentionsFlag } from "../options.ts";

export interface Destruction {
  /** The program and its subcommand. */
  readonly command: string;
  /** Any of these makes it destructive, as does a word that matches `operand`. With neither, it always is. */
  readonly flags?: string;
  readonly operand?: RegExp;
  /** Says when it is harmless after all. */
  readonly unless?: (args: readonly string[]) => boolean;
  readonly reason: string;
  readonly example: string;
}

const DISCARDS = "discards uncommitted changes";
const FORCES = "overwrites the remote's history";

export const DESTRUCTIONS: readonly Destruction[] = [
  { command: "rm", flags: "-r -R --recursive", reason: "deletes whole directories", example: "rm -fr src" },
  { command: "find", flags: "-delete", reason: "deletes all that it finds", example: "find . -delete" },
  { command: "dd", reason: "overwrites files and devices", example: "dd if=a of=b" },
  { command: "shred", reason: "destroys files for good", example: "shred a" },
  { command: "truncate", reason: "cuts files short", example: "truncate -s 0 a" },
  { command: "rsync", operand: /^--(?:del|remove-source)/, reason: "deletes files", example: "rsync -a --delete a/ b" },
  { command: "git reset", flags: "--hard", reason: DISCARDS, example: "git -C src reset HEAD~ --hard" },
  { command: "git checkout", flags: "-f --force", operand: /^(?:--|\.)$/, reason: DISCARDS, example: "git checkout ." },
  { command: "git switch", flags: "-f --force --discard-changes", reason: DISCARDS, example: "git switch -f main" },
  { command: "git rm", flags: "-f --force", reason: DISCARDS, example: "git rm -rf src" },
  {
    command: "git restore",
    unless: (args) => mentionsFlag(args, "-S --staged") && !mentionsFlag(args, "-W --worktree"),
    reason: DISCARDS,
    example: "git restore src",
  },
  { command: "git clean", flags: "-f --force", reason: "deletes untracked files", example: "git clean -xdf" },
  {
    command: "git push",
    flags: "-f --force --mirror",
    operand: /^\+/,
    reason: FORCES,
    example: "git push origin +main",
  },
  { command: "git push", operand: /^--force-w/, reason: FORCES, example: "git push --force-with-lease" },
  {
    command: "git push",
    flags: "-d --delete --prune",
    operand: /^:./,
    reason: "deletes from the remote",
    example: "git push origin :old",
  },
  { command: "git branch", flags: "-D -f --force", reason: "can lose unmerged commits", example: "git branch -D old" },
  { command: "git stash drop", reason: "discards stashed changes", example: "git stash drop" },
  { command: "git stash clear", reason: "discards stashed changes", example: "git stash clear" },
  { command: "git worktree remove", flags: "-f --force", reason: DISCARDS, example: "git worktree remove -f w" },
  { command: "git reflog expire", reason: "removes the way back to lost commits", example: "git reflog expire --all" },
  { command: "git filter-branch", reason: "rewrites history", example: "git filter-branch" },
];

const PARSED = DESTRUCTIONS.map((destruction) => ({ destruction, words: wordsOf(destruction.command) }));

export function findDestructions(program: string, args: readonly string[]): Destruction[] {
  return PARSED.filter(({ destruction: { flags, operand, unless }, words }) => {
    if (words[0] !== program || !leadsWith(args, words.slice(1)) || unless?.(args)) return false;
    if (!flags && !operand) return true;
    return mentionsFlag(args, flags ?? "") || args.some((word) => operand?.test(word));
  }).map(({ destruction }) => destruction);
}
