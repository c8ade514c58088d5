import type { Bytes } from "../../base/bytes.ts";
import type { Identity } from "../../kernel/system.ts";

// Only the session's own user and root have names: the host's accounts stay unknown.

export function userName(identity: Identity, uid: number): Bytes | undefined {
  return uid === identity.uid ? identity.user : uid === 0 ? "root" : undefined;
}

export function groupName(identity: Identity, gid: number): Bytes | undefined {
  return gid === identity.gid ? identity.group : gid === 0 ? "root" : undefined;
}

/** The accounts that every Linux system has. Commands may name them, though they own nothing here. */
// biome-ignore format: a table
const COMMON_IDS: [Bytes, number][] = [
  ["root", 0], ["daemon", 1], ["bin", 2], ["sys", 3], ["lp", 7], ["mail", 8], ["news", 9], ["www-data", 33], ["backup", 34],
];
const USER_IDS: ReadonlyMap<Bytes, number> = new Map([...COMMON_IDS, ["games", 5], ["man", 6], ["nobody", 65534]]);
// biome-ignore format: a table
const GROUP_IDS: ReadonlyMap<Bytes, number> = new Map([
  ...COMMON_IDS, ["adm", 4], ["tty", 5], ["disk", 6], ["sudo", 27], ["staff", 50], ["games", 60], ["users", 100], ["nogroup", 65534],
]);

/** Reads a user's name or number. */
export function parseUser(identity: Identity, text: Bytes): number | undefined {
  return text === identity.user ? identity.uid : (USER_IDS.get(text) ?? parseId(text));
}

export function parseGroup(identity: Identity, text: Bytes): number | undefined {
  return text === identity.group ? identity.gid : (GROUP_IDS.get(text) ?? parseId(text));
}

function parseId(text: Bytes): number | undefined {
  return /^\+?\d+$/.test(text) ? Number(text) : undefined;
}
