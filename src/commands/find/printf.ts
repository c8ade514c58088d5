import type { Bytes } from "../../base/bytes.ts";
import { andThen, concatenated, type Maybe } from "../../base/maybe.ts";
import { trimTrailingSlashes } from "../../base/path.ts";
import { type Conversion, formatInteger, formatString } from "../../format/conversion.ts";
import { expandEscapes } from "../../format/escapes.ts";
import { formatFloat } from "../../format/float.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type TimeField, timeFormatter } from "../attributes/times.ts";
import { BLOCK } from "../shared/block-size.ts";
import { modeString } from "../shared/modes.ts";
import { groupName, userName } from "../shared/owners.ts";
import type { Entry } from "../shared/walk.ts";
import type { Search } from "./search.ts";
import { FILE_SYSTEM_TYPE, KIND_LETTERS } from "./tests.ts";

type Piece = (entry: Entry) => Maybe<Bytes>;

const TOKEN = /[^%\\]+|\\(?:[0-7]{1,3}|.?)|%([-+ #]*)(\d*)(\.\d*)?([ABCT].|.?)/gs;

const ENTRY_FACTS: Readonly<Record<string, (entry: Entry, search: Search) => Maybe<Bytes>>> = {
  p: ({ path }) => path,
  f: ({ path, name }) => (path.endsWith("/") && name !== "/" ? `${name}/` : name),
  h: ({ path }) => {
    const trimmed = trimTrailingSlashes(path);
    return trimmed.includes("/") ? trimmed.slice(0, trimmed.lastIndexOf("/")) : ".";
  },
  H: (_, { root }) => root,
  P: ({ path }, { root }) => path.slice(root.length).replace(/^\//, ""),
  l: ({ path, kind }, { process }) => (kind === "symlink" ? process.fs.readlink(path) : ""),
  y: ({ kind }) => KIND_LETTERS[kind],
  Y: ({ path, kind }, { process }) => (kind === "symlink" ? targetLetter(process.fs.stat(path)) : KIND_LETTERS[kind]),
  F: () => FILE_SYSTEM_TYPE,
};

const STAT_FACTS: Readonly<Record<string, (stat: Stat, search: Search) => Bytes | number>> = {
  b: ({ blocks }) => blocks,
  D: ({ dev }) => dev,
  g: ({ gid }, { process }) => groupName(process.system.identity, gid) ?? gid,
  G: ({ gid }) => gid,
  i: ({ ino }) => ino,
  k: ({ blocks }) => Math.ceil(blocks / 2),
  M: modeString,
  n: ({ nlink }) => nlink,
  s: ({ size }) => size,
  u: ({ uid }, { process }) => userName(process.system.identity, uid) ?? uid,
  U: ({ uid }) => uid,
};

const TIME_FIELDS: Readonly<Record<string, TimeField>> = { A: "atimeMs", C: "ctimeMs", T: "mtimeMs" };
const FRACTION = ".%N0";
const WHOLE_TIME = `%a %b %e %T${FRACTION} %Y`;
/** The time formats that differ from strftime's, by showing a fraction of a second. */
const TIME_FORMATS: Readonly<Record<string, string>> = { "@": "%s", "+": "%F+%T", S: "%S", T: "%T", X: "%T" };

/** Compiles the format of -printf. */
export async function compileFormat(format: Bytes, search: Search): Promise<Piece> {
  const pieces: Piece[] = [];
  for (const [token, flags, width, dot, letter] of format.matchAll(TOKEN)) {
    if (token === "\\c") break;
    let piece: Piece | Bytes | undefined = token;
    if (token[0] === "\\") {
      piece = /^\\[0-7abfnrtv\\]/.test(token) ? expandEscapes(token, "format").text : undefined;
    } else if (token[0] === "%") {
      const precision = dot === undefined ? undefined : Number(dot.slice(1));
      search.process.system.memory.require(Number(width) + (precision ?? 0));
      piece = directive(
        { flags: width[0] === "0" ? `${flags}0` : flags, width: Number(width), precision, letter },
        search,
      );
    }
    if (piece === undefined) {
      const what = token[0] === "%" ? `format directive \`%${letter}'` : `escape \`${token}'`;
      await search.process.warn(`warning: unrecognized ${what}`);
    }
    const found = piece ?? token;
    pieces.push(typeof found === "string" ? () => found : found);
  }
  return concatenated(pieces);
}

function directive(conversion: Conversion, search: Search): Piece | Bytes | undefined {
  const { letter } = conversion;
  const asString = (fact: Bytes | number): Bytes => formatString(conversion, String(fact));
  const fromStat =
    (show: (stat: Stat) => Bytes): Piece =>
    (entry) =>
      andThen(entry.stat(), show);
  if (letter === "") throw new Failure("error: % at end of format string");
  if ("([{".includes(letter)) throw new Failure(`error: the format directive \`%${letter}' is reserved for future use`);
  if (letter === "%") return letter;
  if (letter === "d") return ({ depth }) => formatInteger(conversion, depth);
  if (letter === "m") return fromStat(({ mode }) => formatInteger({ ...conversion, letter: "o" }, mode));
  if (letter === "S")
    return fromStat(({ blocks, size }) =>
      formatFloat({ ...conversion, letter: "g" }, size ? (blocks * BLOCK) / size : 1),
    );
  if (letter in ENTRY_FACTS) return (entry) => andThen(ENTRY_FACTS[letter](entry, search), asString);
  if (letter in STAT_FACTS) return fromStat((stat) => asString(STAT_FACTS[letter](stat, search)));
  if (letter.length === 2 && letter[0] === "B") return asString("");
  const field = TIME_FIELDS[letter.length === 2 ? letter[0] : /[act]/.test(letter) ? letter.toUpperCase() : ""];
  if (!field) return undefined;
  const part = letter.slice(1);
  const pattern = part === "" ? WHOLE_TIME : part in TIME_FORMATS ? TIME_FORMATS[part] + FRACTION : `%${part}`;
  const formatTime = timeFormatter(search.process, pattern.includes(FRACTION) ? undefined : "libc");
  return fromStat((stat) => asString(formatTime(pattern, stat[field])));
}

async function targetLetter(stat: Promise<Stat>): Promise<Bytes> {
  try {
    return KIND_LETTERS[(await stat).kind];
  } catch (caught) {
    const { code } = systemError(caught);
    return code === "ELOOP" ? "L" : code === "ENOENT" || code === "ENOTDIR" ? "N" : "?";
  }
}
