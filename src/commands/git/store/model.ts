// The four kinds of object, and their formats.

import { Buffer } from "#runtime/buffer";
import { createHash } from "#runtime/hash";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import type { Process } from "../../../kernel/process.ts";
import { fatal } from "../errors.ts";
import { cut } from "../text.ts";

/** An object's SHA-1, in hex. */
export type Oid = string;
export type ObjectType = "commit" | "tree" | "blob" | "tag";

export interface GitObject {
  readonly type: ObjectType;
  readonly data: Bytes;
}

export const NO_OID = "0".repeat(40);
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

export const TREE = 0o40000;
export const REGULAR = 0o100644;
export const EXECUTABLE = 0o100755;
export const SYMLINK = 0o120000;
export const GITLINK = 0o160000;

/** What a tree or the index has at a path. */
export interface Entry {
  readonly mode: number;
  readonly oid: Oid;
  /** The absolute path to read it from, where it is in the work tree and need not be among the objects. */
  readonly file?: Bytes;
}

/** Every file of a tree, of the index or of the work tree, by its path. */
export type Files = Map<Bytes, Entry>;

export interface Signature {
  readonly name: Bytes;
  readonly email: Bytes;
  readonly seconds: number;
  /** Such as `+0100`. */
  readonly zone: string;
}

export interface Commit {
  readonly oid: Oid;
  readonly tree: Oid;
  readonly parents: readonly Oid[];
  readonly author: Signature;
  readonly committer: Signature;
  readonly message: Bytes;
}

export interface Tag {
  readonly object: Oid;
  readonly name: Bytes;
  readonly tagger: Signature | undefined;
  readonly message: Bytes;
}

export const isOid = (text: Bytes): boolean => /^[0-9a-f]{40}$/.test(text);
export const toHex = (raw: Bytes): Oid => toBuffer(raw).toString("hex");
export const fromHex = (oid: Oid): Bytes => Buffer.from(oid, "hex").toString("latin1");
export const formatMode = (mode = 0): string => mode.toString(8).padStart(6, "0");
export const isRegular = (mode: number): boolean => mode >> 12 === REGULAR >> 12;
export const sameKind = (a: Entry, b: Entry): boolean => a.mode >> 12 === b.mode >> 12;
export const sameEntry = (a: Entry | undefined, b: Entry | undefined): boolean =>
  a?.oid === b?.oid && a?.mode === b?.mode;
export const typeOfMode = (mode: number): ObjectType => (mode === TREE ? "tree" : mode === GITLINK ? "commit" : "blob");

const HASH_STEP = 64 * 1024;

export async function sha1(process: Process, ...parts: Bytes[]): Promise<Oid> {
  const hash = createHash("sha1");
  for (const part of parts) {
    for (let at = 0; at < part.length; at += HASH_STEP) {
      const piece = part.slice(at, at + HASH_STEP);
      hash.update(piece);
      const turn = process.tick(2 + (piece.length >> 8));
      if (turn) await turn;
    }
  }
  return hash.hex();
}

export function hashObject(process: Process, type: ObjectType, data: Bytes): Promise<Oid> {
  return sha1(process, `${type} ${data.length}\0`, data);
}

export function parseSignature(text: Bytes): Signature {
  const [name, rest = ""] = cut(text, "<");
  const [email, date = ""] = cut(rest, ">");
  const [seconds, zone = "+0000"] = date.trim().split(" ");
  return { name: name.replace(/ $/, ""), email, seconds: Number(seconds) || 0, zone };
}

export const formatPerson = ({ name, email }: Signature): Bytes => `${name} <${email}>`;
export const formatSignature = (who: Signature): Bytes => `${formatPerson(who)} ${who.seconds} ${who.zone}`;

function parseHeaders(data: Bytes): [values: (name: string) => Bytes[], message: Bytes] {
  const [head, message = ""] = cut(data, "\n\n");
  const lines = head.split("\n");
  return [
    (name) => lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1)),
    message,
  ];
}

export function parseCommit(oid: Oid, data: Bytes): Commit {
  const [values, message] = parseHeaders(data);
  const [[tree = ""], parents] = [values("tree"), values("parent")];
  if (!isOid(tree) || !parents.every(isOid)) throw fatal(`commit ${oid} is corrupt`);
  const [author, committer] = ["author", "committer"].map((role) => parseSignature(values(role)[0] ?? ""));
  return { oid, tree, parents, author, committer, message };
}

export function formatCommit({ tree, parents, author, committer, message }: Omit<Commit, "oid">): Bytes {
  const links = parents.map((parent) => `parent ${parent}\n`).join("");
  return `tree ${tree}\n${links}author ${formatSignature(author)}\ncommitter ${formatSignature(committer)}\n\n${message}`;
}

export function parseTag(oid: Oid, data: Bytes): Tag {
  const [values, message] = parseHeaders(data);
  const [object = ""] = values("object");
  if (!isOid(object)) throw fatal(`tag ${oid} is corrupt`);
  return { object, name: values("tag")[0] ?? "", tagger: values("tagger").map(parseSignature)[0], message };
}

export function* parseTree(oid: Oid, data: Bytes): Generator<[Bytes, Entry]> {
  const buffer = toBuffer(data);
  for (let at = 0; at < data.length; ) {
    const space = data.indexOf(" ", at);
    const end = data.indexOf("\0", space);
    const mode = Number.parseInt(data.slice(at, space), 8);
    const name = data.slice(space + 1, end);
    at = end + 21;
    if (space < 0 || end < 0 || at > data.length || !mode || !name || name.includes("/")) {
      throw fatal(`tree ${oid} is corrupt`);
    }
    const plain = isRegular(mode) ? (mode & 0o100 ? EXECUTABLE : REGULAR) : mode & 0o170000;
    yield [name, { mode: plain, oid: buffer.toString("hex", end + 1, at) }];
  }
}
