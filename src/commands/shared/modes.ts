import type { Bytes } from "../../base/bytes.ts";
import type { FileKind } from "../../kernel/filesystem.ts";

/** Gives the new permission bits of a file from its old ones. */
export type ModeChange = (mode: number, isDirectory: boolean, umask: number) => number;

const ALL_BITS = 0o7777;
const SET_ID_BITS = 0o6000;
const WHO_BITS: Readonly<Record<string, number>> = { u: 0o4700, g: 0o2070, o: 0o1007, a: ALL_BITS };
const PERMISSION_BITS: Readonly<Record<string, number>> = { r: 0o444, w: 0o222, x: 0o111, s: SET_ID_BITS, t: 0o1000 };
const CLASS_SHIFTS: Readonly<Record<string, number>> = { u: 6, g: 3, o: 0 };
const CLAUSE = /^(?:([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))+)|([-+=])([0-7]+))$/;

/** Reads a mode as chmod does: `644`, `u+x,go-w`, `g=u`, `+111`. Gives undefined if it is not one. */
export function parseMode(text: Bytes): ModeChange | undefined {
  if (/^[0-7]+$/.test(text)) {
    const bits = Number.parseInt(text, 8);
    // A directory keeps its set-ID bits, unless a fifth digit shows that they are meant.
    const kept = text.length < 5 ? SET_ID_BITS : 0;
    return bits > ALL_BITS ? undefined : (mode, isDirectory) => bits | (isDirectory ? mode & kept : 0);
  }
  const changes: ModeChange[] = [];
  for (const clause of text.split(",")) {
    const [matched, who, actions, operator, digits] = CLAUSE.exec(clause) ?? [];
    if (matched === undefined) return undefined;
    if (digits !== undefined) {
      const bits = Number.parseInt(digits, 8);
      if (bits > ALL_BITS) return undefined;
      changes.push((mode) => combine(mode, operator, bits, ALL_BITS));
    } else {
      for (const action of actions.split(/(?=[-+=])/)) changes.push(symbolicChange(who, action[0], action.slice(1)));
    }
  }
  return (mode, isDirectory, umask) => changes.reduce((bits, change) => change(bits, isDirectory, umask), mode);
}

function symbolicChange(who: string, operator: string, letters: string): ModeChange {
  const named = bitsOf(who, WHO_BITS);
  const listed = bitsOf(letters, PERMISSION_BITS);
  return (mode, isDirectory, umask) => {
    let bits = letters in CLASS_SHIFTS ? ((mode >> CLASS_SHIFTS[letters]) & 0o7) * 0o111 : listed;
    if (letters.includes("X") && (isDirectory || mode & 0o111)) bits |= 0o111;
    const kept = isDirectory ? SET_ID_BITS & ~listed : 0;
    return combine(mode, operator, bits & (named || ~umask), (named || ALL_BITS) & ~kept);
  };
}

function bitsOf(letters: string, table: Readonly<Record<string, number>>): number {
  return letters.split("").reduce((bits, letter) => bits | (table[letter] ?? 0), 0);
}

function combine(mode: number, operator: string, bits: number, clearedByEquals: number): number {
  if (operator === "-") return mode & ~bits;
  return (operator === "=" ? mode & ~clearedByEquals : mode) | bits;
}

const KIND_LETTERS: Readonly<Record<FileKind, string>> = {
  file: "-",
  directory: "d",
  symlink: "l",
  fifo: "p",
  character: "c",
  block: "b",
  socket: "s",
};

/** `drwxr-xr-x` */
export function modeString({ kind, mode }: { readonly kind: FileKind; readonly mode: number }): string {
  return KIND_LETTERS[kind] + permissionString(mode);
}

/** `rwxr-xr-x` */
export function permissionString(mode: number): string {
  const triple = (bits: number, special: number, letters: string): string =>
    (bits & 4 ? "r" : "-") + (bits & 2 ? "w" : "-") + (mode & special ? letters : "-x")[bits & 1];
  return triple(mode >> 6, 0o4000, "Ss") + triple(mode >> 3, 0o2000, "Ss") + triple(mode, 0o1000, "Tt");
}
