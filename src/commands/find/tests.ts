import type { Bytes } from "../../base/bytes.ts";
import { andThen } from "../../base/maybe.ts";
import { hasCode } from "../../kernel/errno.ts";
import type { Access, FileKind, Stat } from "../../kernel/filesystem.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob } from "../../pattern/glob.ts";

import { parseMode } from "../shared/modes.ts";
import { quoteValue } from "../shared/options.ts";
import { groupName, parseGroup, parseUser, userName } from "../shared/owners.ts";
import { type Entry, isSameFile, statOrDangling } from "../shared/walk.ts";
import type { Predicate, Primary, Search, Words } from "./search.ts";

export const KIND_LETTERS: Readonly<Record<FileKind, string>> = {
  block: "b",
  character: "c",
  directory: "d",
  fifo: "p",
  file: "f",
  symlink: "l",
  socket: "s",
};
export const FILE_SYSTEM_TYPE = "unknown";

const SIZE_UNITS: Readonly<Record<string, number>> = { b: 512, c: 1, w: 2, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

/** The tests that do not concern time. */
export const TESTS: Readonly<Record<string, Primary>> = {
  true: () => () => true,
  false: () => () => false,
  name: nameTest(false),
  iname: nameTest(true),
  path: pathTest(false),
  ipath: pathTest(true),
  wholename: pathTest(false),
  iwholename: pathTest(true),
  lname: linkTest(false),
  ilname: linkTest(true),
  regex: regexTest(false),
  iregex: regexTest(true),
  type(words) {
    const kinds = readKinds(words);
    return ({ kind }) => kinds.has(kind);
  },
  xtype(words, search) {
    const kinds = readKinds(words);
    return async (entry) => kinds.has(await otherKind(entry, search));
  },
  size: sizeTest,
  empty:
    (_, { process }) =>
    async (entry) =>
      entry.kind === "directory"
        ? (await process.fs.list(entry.path)).length === 0
        : entry.kind === "file" && (await entry.stat()).size === 0,
  perm: permissionTest,
  readable: accessTest("read"),
  writable: accessTest("write"),
  executable: accessTest("execute"),
  links: numberTest("nlink"),
  inum: numberTest("ino"),
  uid: numberTest("uid"),
  gid: numberTest("gid"),
  user: ownerTest("uid", parseUser, "a known user"),
  group: ownerTest("gid", parseGroup, "an existing group"),
  nouser: (_, { process }) => onStat(({ uid }) => userName(process.system.identity, uid) === undefined),
  nogroup: (_, { process }) => onStat(({ gid }) => groupName(process.system.identity, gid) === undefined),
  async samefile(words, search) {
    const other = await search.statReference(words.take());
    return onStat((stat) => isSameFile(stat, other));
  },
  fstype(words) {
    const matches = words.take() === FILE_SYSTEM_TYPE;
    return () => matches;
  },
  context() {
    throw new Failure("invalid predicate -context: SELinux is not enabled.");
  },
};

export function onStat(test: (stat: Stat) => boolean): Predicate {
  return (entry) => andThen(entry.stat(), test);
}

function nameTest(ignoreCase: boolean): Primary {
  return (words) => {
    const glob = compileGlob(words.take(), { ignoreCase });
    return ({ name }) => glob.matches(name);
  };
}

function pathTest(ignoreCase: boolean): Primary {
  return async (words, { process }) => {
    const pattern = words.take();
    if (pattern.endsWith("/") && pattern !== "/") {
      await process.warn(`warning: ${words.name} ${pattern} will not match anything because it ends with /.`);
    }
    const glob = compileGlob(pattern, { ignoreCase });
    return ({ path }) => glob.matches(path);
  };
}

function linkTest(ignoreCase: boolean): Primary {
  return (words, { process }) => {
    const glob = compileGlob(words.take(), { ignoreCase });
    return ({ kind, path }) => kind === "symlink" && process.fs.readlink(path).then((target) => glob.matches(target));
  };
}

function regexTest(ignoreCase: boolean): Primary {
  return async (words, { process, regexSyntax }) => {
    const { compileRegex, RegexError } = await import("../../pattern/regex.ts");
    const pattern = words.take();
    try {
      const regex = compileRegex(pattern, { syntax: regexSyntax, ignoreCase, whole: true });
      return ({ path }) => regex.test(process, path);
    } catch (error) {
      if (!(error instanceof RegexError)) throw error;
      throw new Failure(`failed to compile regular expression '${pattern}': ${error.message}`);
    }
  };
}

function readKinds(words: Words): Set<FileKind> {
  const text = words.take();
  const { name } = words;
  if (text === "") throw new Failure(`Arguments to ${name} should contain at least one letter`);
  const kinds = new Set<FileKind>();
  for (let at = 0; at < text.length; at += 2) {
    const kind = (Object.keys(KIND_LETTERS) as FileKind[]).find((each) => KIND_LETTERS[each] === text[at]);
    if (!kind) throw new Failure(`Unknown argument to ${name}: ${text[at]}`);
    if (kinds.has(kind)) throw new Failure(`Duplicate file type '${text[at]}' in the argument list to ${name}.`);
    if ((text[at + 1] ?? ",") !== ",") throw new Failure(`Must separate multiple arguments to ${name} using: ','`);
    kinds.add(kind);
  }
  if (!text.endsWith(",")) return kinds;
  throw new Failure(`Last file type in list argument to ${name} is missing, i.e., list is ending on: ','`);
}

/** The kind of a link's target where the walk does not follow it, and of the link where it does. */
async function otherKind({ path, kind, depth }: Entry, { follow, process: { fs } }: Search): Promise<FileKind> {
  if (follow === "always" || (follow === "roots" && depth === 0)) return (await fs.lstat(path)).kind;
  try {
    return kind === "symlink" ? (await statOrDangling(fs, path)).kind : kind;
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return kind;
    throw error;
  }
}

/** Reads `N`, `+N` or `-N`. */
function parseComparison(text: Bytes): ((actual: number) => boolean) | undefined {
  const [, sign, digits] = /^([-+]?) *\+?(\d+)$/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const wanted = Number(digits);
  return (actual) => (sign === "+" ? actual > wanted : sign === "-" ? actual < wanted : actual === wanted);
}

function numberTest(field: "nlink" | "ino" | "uid" | "gid"): Primary {
  return (words) => {
    const text = words.take();
    const compare = parseComparison(text);
    if (!compare) throw words.invalid(text);
    return onStat((stat) => compare(stat[field]));
  };
}

function sizeTest(words: Words): Predicate {
  const text = words.take();
  if (text === "") throw new Failure("invalid null argument to -size");
  const [number, letter] = /\d$/.test(text) ? [text, "b"] : [text.slice(0, -1), text.slice(-1)];
  const unit = SIZE_UNITS[letter];
  if (!unit) throw new Failure(`invalid -size type \`${letter}'`);
  const compare = parseComparison(number);
  if (!compare) throw new Failure(`Invalid argument \`${text}' to -size`);
  return onStat(({ size }) => compare(Math.ceil(size / unit)));
}

function permissionTest(words: Words): Predicate {
  const text = words.take();
  const change = /^\+[0-7]/.test(text) ? undefined : parseMode(text.replace(/^[-/]/, ""));
  if (!change) throw new Failure(`invalid mode ${quoteValue(text)}`);
  const [forFiles, forDirectories] = [change(0, false, 0), change(0, true, 0)];
  return onStat(({ kind, mode }) => {
    const bits = kind === "directory" ? forDirectories : forFiles;
    if (text[0] === "/") return bits === 0 || (mode & bits) !== 0;
    return (text[0] === "-" ? mode & bits : mode) === bits;
  });
}

function accessTest(access: Access): Primary {
  return (_, { process }) =>
    ({ path }) =>
      process.fs.allows(path, access);
}

function ownerTest(field: "uid" | "gid", parse: typeof parseUser, what: string): Primary {
  return (words, { process }) => {
    const name = words.take();
    const id = parse(process.system.identity, name);
    if (id === undefined) throw new Failure(`${quoteValue(name)} is not the name of ${what}`);
    return onStat((stat) => stat[field] === id);
  };
}
