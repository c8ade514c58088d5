import type { Bytes } from "../base/bytes.ts";
import type { Operand } from "./operand.ts";

/** What one command does, as far as its words tell. The rules describe, and the judge decides. */
export interface Effects {
  /** Why it does more than read or edit the files in `paths`, as words to follow the command. */
  beyond?: string;
  paths?: PathUse[];
  /** The paths were read from its here-document, which the gate does not see. */
  namedInInput?: boolean;
  /** Its operands are only text, so those that are not known cannot matter. */
  inert?: boolean;
  /** The variables that it sets or unsets. */
  assigns?: Bytes[];
  /** It takes these as arithmetic or as a subscript, which can hide a command substitution. */
  evaluates?: boolean;
  runs?: Inner[];
  /** Where it works, if not in the cwd: each is relative to the one before. */
  directories?: Operand[];
  /** It obeys the configuration of the git repository that it finds. */
  usesRepository?: boolean;
  /** All that it prints is the names of these files, one a line. */
  lists?: Listing;
  /** It reads the files below those of its paths that are directories. */
  search?: Search;
  /** It prints what files hold that git tracks. */
  showsTracked?: TrackedContents;
  /** It only counts or names the files that it reads. */
  showsNoContents?: boolean;
  /** Files, in its directory or above, that would make it run the project's code. */
  loads?: readonly ProjectFile[];
  /** It is Python, and looks for modules in its directory first. */
  importsFromCwd?: boolean;
}

export interface ProjectFile {
  readonly name: string;
  /** If given, the file counts only when its text matches. */
  readonly holding?: RegExp;
}

/** Which files of a tree a command shows. */
export interface Search {
  /** If given, only those that match one of these regular expressions. */
  readonly patterns?: readonly Bytes[];
  /** Globs for the names that it reads, and for those that it passes over. */
  readonly only?: readonly Bytes[];
  readonly except?: readonly Bytes[];
  readonly skipsHidden?: boolean;
  readonly shallow?: boolean;
  /** Only those that git tracks. */
  readonly tracked?: boolean;
}

/** Which of a repository's files a git command prints, as patches or as matching lines. */
export interface TrackedContents {
  /** Its revisions and pathspecs. */
  readonly operands: readonly Operand[];
  /** Given no revision, it shows only the files that differ from the index. */
  readonly unstaged?: boolean;
  /** Given no pathspec, it shows only the files below its directory. */
  readonly staysInCwd?: boolean;
  /** If given, only the lines that match one of these regular expressions. */
  readonly patterns?: readonly Bytes[];
}

export interface PathUse {
  readonly operand: Operand;
  /** A `mention` is a word that may or may not be a path. */
  readonly access: "read" | "write" | "mention";
  /** It also follows the links that it meets below the path. */
  readonly follows?: boolean;
  /** A write that keeps what the file holds. */
  readonly adds?: boolean;
  /** If it is a directory, the write only puts files into it, which are uses of their own. */
  readonly into?: boolean;
  /** A write that takes the contents to another name. */
  readonly moves?: boolean;
}

export interface Listing {
  readonly roots: readonly Operand[];
  /** Whether symbolic links can be among them. */
  readonly links: boolean;
  /** Whether the files in `.git` can be. */
  readonly hidden: boolean;
  /** If given, each name matches one of these globs. */
  readonly names?: readonly Bytes[];
  readonly shallow?: boolean;
  /** Whether names that start with a dot are left out. */
  readonly skipsHidden?: boolean;
  /** Whether they are only files that git tracks. */
  readonly tracked?: boolean;
}

/** A command or a script that another command runs. */
export type Inner =
  | {
      readonly argv: readonly Operand[];
      /** The shell runs it itself, and so finds builtins and shows it to the gate. */
      readonly inShell?: boolean;
      /** Where its `listed` operands come from. */
      readonly listing?: Listing;
    }
  | { readonly script: Operand; readonly when: "now" | "later" | "child" };

/** What a command is given besides its words. */
export interface Input {
  /** Its standard input, where that is a here-document. */
  readonly text?: Operand;
  /** Its standard input, where that is the names of files. */
  readonly listing?: Listing;
}

export type Describe = (args: readonly Operand[], input: Input) => Effects;

/** The rule for some commands. `test/cases/policy-rules.json` has examples of each. */
export interface CommandRule {
  readonly names: string;
  readonly describe: Describe;
}

/** Stands in `beyond` where the rules know no more than that it is not a reading form. */
export const UNEXPLAINED = "unexplained";

/** Options that name what is to be left alone. */
const EXCLUDES = /^--(?:exclude|exclude-dir|ignore)=/;

export function uses(operands: readonly Operand[], access: PathUse["access"], follows = false): PathUse[] {
  return operands.map((operand) => ({ operand, access, follows }));
}

/** For a command whose words are not understood: any of them, or the value in `--name=value`, may be a path. */
export function unexplained(args: readonly Operand[], beyond = UNEXPLAINED): Effects {
  const named = args.filter(({ text }, at) => !EXCLUDES.test(text) && !EXCLUDES.test(`${args[at - 1]?.text}=`));
  const values = named.map((word) => ({ ...word, text: word.text.replace(/^(?:[\w-]+=|-[A-Za-z](?=\.*\/))/, "") }));
  return { beyond, paths: uses(values, "mention") };
}
