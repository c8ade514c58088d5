import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { listedNames } from "../shared/operands.ts";
import { flag, quoteValue, value } from "../shared/options.ts";
import { helpText, versionText } from "../shared/utility.ts";
import { type Entry, type Problem, type Step, type Visitor, walk } from "../shared/walk.ts";
import { compileExpression, Inquiry } from "./expression.ts";
import { type Predicate, Search } from "./search.ts";

const HELP = {
  usage: "[-H] [-L] [-P] [PATH]... [EXPRESSION]",
  summary: "Evaluate EXPRESSION for every file below each PATH. The defaults are . and -print.",
  options: {
    roots: flag("-H", "follow links among the paths"),
    always: flag("-L", "follow every link"),
    never: flag("-P", "follow no link (the default)"),
    level: value("-O[LEVEL]", "has no effect"),
  },
  notes: `Operators, tightest first: ( E )   ! E, -not E   E E, E -a E   E -o E   E , E
Options: -maxdepth N -mindepth N -depth -xdev -follow -daystart -regextype TYPE -files0-from FILE
Tests, where N may be +N for more or -N for less:
  -name -iname -path -ipath -lname -ilname GLOB   -regex -iregex REGEX   -type -xtype [bcdpfls]
  -size N[cwbkMG] -empty   -perm [-/]MODE -readable -writable -executable   -links -inum -uid -gid N
  -user -group NAME -nouser -nogroup   -samefile FILE   -true -false
  -mtime -atime -ctime -mmin -amin -cmin -used N   -newer -anewer -cnewer FILE   -newerXY FILE or DATE
Actions: -print -print0 -printf FORMAT -ls   -fprint -fprint0 -fls FILE -fprintf FILE FORMAT   -prune -quit -delete
  -exec -execdir -ok -okdir COMMAND ;   -exec -execdir COMMAND {} +

Differences:
A directory is searched in byte order. There are no birth times or file system types; -D and -warn have no effect.
Every -regextype has intervals.`,
};

const LINK_OPTIONS = { "-H": "roots", "-L": "always", "-P": "never" } as const;

export const find: Command = async (process) => {
  const search = new Search(process);
  const args = readLeadingOptions(process.argv.slice(1), search);
  const first = args.findIndex((arg) => /^(-.|[(!]$)/s.test(arg));
  const paths = first < 0 ? args : args.slice(0, first);
  let predicate: Predicate;
  try {
    predicate = await compileExpression(args.slice(paths.length), search);
  } catch (error) {
    if (!(error instanceof Inquiry)) throw error;
    await process.stdout.write(
      error.topic === "help" ? helpText("find", HELP) : versionText("find", "GNU findutils 4.9"),
    );
    return 0;
  }
  const visitor = visitorFor(predicate, search);
  for (const root of await rootsOf(paths, search)) {
    search.root = root;
    if (!(await walk(process, root, visitor))) break;
  }
  for (const flush of search.pending) await flush();
  return search.status;
};

/** Gives the arguments that follow them. */
function readLeadingOptions(args: readonly Bytes[], search: Search): Bytes[] {
  let at = 0;
  for (; /^-([HLP]|O\d+|D)$/.test(args[at] ?? ""); at++) {
    if (args[at] === "-D" && ++at === args.length) throw new Failure("Missing argument after the -D option.");
    search.follow = LINK_OPTIONS[args[at] as keyof typeof LINK_OPTIONS] ?? search.follow;
  }

  return args.slice(args[at] === "--" ? at + 1 : at);
}

async function rootsOf(paths: Bytes[], { process, rootsFile }: Search): Promise<Bytes[]> {
  if (rootsFile === undefined) return paths.length > 0 ? paths : ["."];
  if (paths.length === 0) return listedNames(process, rootsFile, []);
  throw new Failure(`extra operand ${quoteValue(paths[0])}\nfind: file operands cannot be combined with -files0-from`);
}

function visitorFor(predicate: Predicate, search: Search): Visitor {
  const { follow, oneFileSystem, depthFirst, minDepth, maxDepth } = search;
  const report = (path: Bytes, depth: number, caught: unknown): Maybe<boolean> => {
    const { code, message } = systemError(caught);
    if (code === "ENOENT" && depth > 0 && search.ignoresVanished) return false;
    return search.complain(`${quoteValue(path)}: ${message}`);
  };
  const visit = (entry: Entry, evaluates: boolean): Maybe<Step> => {
    search.pruned = false;
    const done =
      evaluates &&
      entry.depth >= minDepth &&
      attempt(
        () => predicate(entry),
        (error) => report(entry.path, entry.depth, error),
      );
    return andThen(
      done,
      (): Step => (search.quitting ? "stop" : search.pruned || entry.depth >= maxDepth ? "skip" : "continue"),
    );
  };
  return {
    follow,
    oneFileSystem,
    enter: (entry) => visit(entry, !depthFirst || entry.kind !== "directory"),
    leave: depthFirst ? (directory) => visit(directory, true) : undefined,
    fail(problem: Problem) {
      if (problem.stage !== "loop") return report(problem.path, problem.depth, problem.error);
      const [path, ancestor] = [problem.path, problem.ancestor.path].map(quoteValue);
      return search.complain(`File system loop detected; ${path} is part of the same file system loop as ${ancestor}.`);
    },
  };
}
