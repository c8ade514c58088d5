import { wordsOf } from "../operand.ts";
import { leadsWith, mentionsFlag } from "../options.ts";

type Test = (args: readonly string[]) => boolean;

/** One row of the tables of destructive commands, and of those that act on a remote or on the machine. */
export interface HazardRule {
  /** Programs with their subcommands, parted by commas. A `|` parts the choices for one word. */
  readonly commands: string;
  /** Any of these makes the row apply, as do a word that matches `operand`, and `when`. With none, it always does. */
  readonly flags?: string;
  readonly operand?: RegExp;
  readonly when?: (args: readonly string[], isFile: (word: string) => boolean) => boolean;
  /** Says when it is harmless after all. */
  readonly unless?: Test;
  /** In auto mode it does no lasting harm: the jail bounds it, or undo mends it. */
  readonly contained?: boolean;
  /** What the command would do, as words to follow it. */
  readonly reason: string;
}

export function hasFlag(flags: string): Test {
  return (args) => mentionsFlag(args, flags);
}

export function hasSubcommand(names: string): Test {
  return (args) => wordsOf(names).some((name) => leadsWith(args, [name]));
}
