import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { flag, list, type OptionValues, value } from "../shared/options.ts";

export const OPTIONS = {
  all: flag("-a", "show names that begin with a dot"),
  directoriesOnly: flag("-d", "show only directories"),
  follow: flag("-l", "follow links to directories"),
  fullPaths: flag("-f", "show whole paths"),
  oneFileSystem: flag("-x", "stay on one mount"),
  level: value("-L LEVEL", "go at most LEVEL directories down"),
  rerun: flag("-R", "with -L, write the tree of each deepest directory to 00Tree.html in it"),
  include: list("-P PATTERN", "show only matching files; | separates alternatives"),
  exclude: list("-I PATTERN", "leave out matching files and directories"),
  gitignore: flag("--gitignore", "leave out what .gitignore files name"),
  gitfile: value("--gitfile=FILE", "also leave out what this file names"),
  ignoreCase: flag("--ignore-case", "match patterns in either case"),
  matchDirectories: flag("--matchdirs", "show all that is in a directory that matches -P"),
  metaFirst: flag("--metafirst", "put the details before the lines of the tree"),
  prune: flag("--prune", "leave out empty directories"),
  noReport: flag("--noreport", "leave out the counts at the end"),
  charset: value("--charset=NAME", "draw in UTF-8, or else in ASCII"),
  fileLimit: value("--filelimit=N", "do not open directories with more than N entries"),
  output: value("-o FILE", "write to FILE"),
  hideControls: flag("-q", "show ? for what is not printable"),
  literal: flag("-N", "show it as it is"),
  quote: flag("-Q", "put names in double quotes"),
  permissions: flag("-p", "show modes"),
  user: flag("-u", "show owners"),
  group: flag("-g", "show groups"),
  bytes: flag("-s", "show sizes"),
  human: flag("-h", "show sizes like 1.5K and 23M"),
  si: flag("--si", "the same, in powers of 1000"),
  du: flag("--du", "show the size of all that is listed in each directory"),
  date: flag("-D", "show modification times"),
  timeFormat: value("--timefmt=FORMAT", "show them in this format"),
  classify: flag("-F", "mark each kind of file with one of */=|"),
  inodes: flag("--inodes", "show inode numbers"),
  device: flag("--device", "show device numbers"),
  version: flag("-v", "sort numbers within names by their value"),
  mtime: flag("-t", "sort by modification time"),
  ctime: flag("-c", "sort by, and show, the time of the last status change"),
  unsorted: flag("-U", "do not sort"),
  reverse: flag("-r", "reverse the order"),
  directoriesFirst: flag("--dirsfirst", "put directories before files"),
  filesFirst: flag("--filesfirst", "put files before directories"),
  sort: value("--sort=WORD", "name, version, size, mtime or ctime"),
  noIndent: flag("-i", "draw no lines"),
  ansiLines: flag("-A", "draw with a terminal's graphic characters"),
  consoleLines: flag("-S", "draw in code page 437"),
  noColor: flag("-n", "use no colours (the default)"),
  color: flag("-C", "use colours"),
  json: flag("-J", "print JSON"),
  xml: flag("-X", "print XML"),
  base: value("-H BASE", "print HTML, with links that begin with BASE"),
  title: value("-T TITLE", "the title of the page"),
  noLinks: flag("--nolinks", "put no links in it"),
  intro: value("--hintro=FILE", "begin the page with this file"),
  outro: value("--houtro=FILE", "end it with this one"),
  fromFile: flag("--fromfile", "draw the paths that each operand lists; . is stdin"),
};

export type Options = OptionValues<typeof OPTIONS>;

/** In tree, a letter's value is always the next word, wherever the letter stands in its bundle: `-Ld 2`. */
export function unbundle(args: readonly Bytes[]): Bytes[] {
  const words: Bytes[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at];
    if (arg === "--") return words.concat(args.slice(at));
    if (!/^-[^-]/.test(arg)) words.push(arg);
    else {
      for (const letter of arg.slice(1)) {
        words.push(`-${letter}`);
        if (!"HLPITo".includes(letter)) continue;
        if (++at === args.length) throw new Failure(`Missing argument to -${letter} option.`);
        if (letter === "L" && !(Number.parseInt(args[at], 10) > 0))
          throw new Failure("Invalid level, must be greater than 0.");
        words.push(args[at]);
      }
    }
  }
  return words;
}
