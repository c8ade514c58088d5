import { randomUUID } from "node:crypto";
import { access, mkdir, open, readdir, readFile, rename, rm, stat, unlink, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { encode } from "../../base/bytes.ts";
import type { Lease, SessionStore, StoredSession } from "../../session/durable/store.ts";
import { hashOf } from "../../session/snapshots/format/objects.ts";
import { expandHome } from "../config/paths.ts";

// A session's directory holds one subdirectory, with its head and its objects. That one's name is the lease:
// when it runs out (0 while there is none), and a random part. Taking a lease is a rename, which only one process
// can win, and after which every path of the former holder leads nowhere. So one step both locks and fences.

const HASH = /^[\da-f]{64}$/;
const LEASE_NAME = /^\d+-[\da-f-]+$/;
const WRITES_AT_ONCE = 8;
const MOST_TRIES = 100;

type HeadFile = StoredSession & { head: string };

/** Keeps durable sessions in a directory, for any number of processes on one machine. */
export function directoryStore(path: string): SessionStore {
  if (typeof path !== "string" || path === "") throw new TypeError("directoryStore needs the path of a directory");
  return new DirectoryStore(resolve(expandHome(path)));
}

class DirectoryStore implements SessionStore {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  async has(name: string): Promise<boolean> {
    return (await this.head(name)) !== undefined;
  }

  async head(name: string): Promise<string | undefined> {
    return (await headIn(this.#directoryOf(name)))?.head;
  }

  async read(name: string, hash: string): Promise<Uint8Array | undefined> {
    return HASH.test(hash) ? readIn(this.#directoryOf(name), join("objects", hash)) : undefined;
  }

  async lease(name: string, ms: number): Promise<Lease | undefined> {
    const directory = this.#directoryOf(name);
    const current = (await leaseIn(directory)) ?? (await this.#create(directory));
    if (current === undefined || (await isHeld(directory, current, ms))) return undefined;
    const path = join(directory, leaseName(Date.now() + ms));
    if (!(await succeeds(rename(join(directory, current), path), "ENOENT", ...IN_USE))) return undefined;
    const head = parseHead(directory, await orMissing(readFile(join(path, "head.json"))))?.head;
    // With no head, it may be that the lease is lost already.
    if (head === undefined && !(await succeeds(access(path), "ENOENT"))) return undefined;
    return new DirectoryLease(name, path, head);
  }

  async list(): Promise<StoredSession[]> {
    const sessions: StoredSession[] = [];
    for (const entry of (await orMissing(readdir(this.#root))) ?? []) {
      const found = HASH.test(entry) && (await headIn(join(this.#root, entry)));
      if (found) sessions.push({ name: found.name, updatedAt: found.updatedAt });
    }
    return sessions.sort((a, b) => (encode(a.name) < encode(b.name) ? -1 : 1));
  }

  async remove(name: string): Promise<boolean> {
    // One that is damaged can be removed too.
    const existed = await this.has(name).catch(() => true);
    const trash = join(this.#root, `.removed-${randomUUID()}`);
    if (!(await succeeds(rename(this.#directoryOf(name), trash), "ENOENT"))) return false;
    await syncDirectory(this.#root);
    await rm(trash, { recursive: true, force: true, maxRetries: 3 });
    return existed;
  }

  /** A hash is a valid name on every filesystem, and keeps apart names that differ only in case. */
  #directoryOf(name: string): string {
    return join(this.#root, hashOf(encode(name)));
  }

  /** Gives undefined if another process was first. */
  async #create(directory: string): Promise<string | undefined> {
    const [draft, free] = [join(this.#root, `.new-${randomUUID()}`), leaseName(0)];
    await mkdir(join(draft, free, "objects"), { recursive: true, mode: 0o700 });
    await syncDirectory(draft);
    if (await succeeds(rename(draft, directory), "ENOTEMPTY", "EEXIST", ...IN_USE)) {
      await syncDirectory(this.#root);
      return free;
    }
    await rm(draft, { recursive: true });
  }
}

class DirectoryLease implements Lease {
  readonly head: string | undefined;
  readonly #name: string;
  readonly #path: string;
  readonly #objects: string;

  constructor(name: string, path: string, head: string | undefined) {
    this.head = head;
    this.#name = name;
    this.#path = path;
    this.#objects = join(path, "objects");
  }

  renew(): Promise<boolean> {
    return succeeds(utimes(this.#path, new Date(), new Date()), "ENOENT");
  }

  commit(head: string, objects: ReadonlyMap<string, Uint8Array>): Promise<boolean> {
    return succeeds(this.#commit(head, objects), "ENOENT");
  }

  keepOnly(hashes: ReadonlySet<string>): Promise<boolean> {
    return succeeds(this.#keepOnly(hashes), "ENOENT");
  }

  async release(): Promise<void> {
    await succeeds(rename(this.#path, join(this.#path, "..", leaseName(0))), "ENOENT");
  }

  async #commit(head: string, objects: ReadonlyMap<string, Uint8Array>): Promise<void> {
    const pending = [...objects];
    const write = async (): Promise<void> => {
      for (let next = pending.pop(); next; next = pending.pop()) {
        const path = join(this.#objects, next[0]);
        if (!(await succeeds(access(path), "ENOENT"))) await this.#write(path, next[1]);
      }
    };
    await Promise.all(Array.from({ length: WRITES_AT_ONCE }, write));
    await syncDirectory(this.#objects);
    const record = { name: this.#name, updatedAt: new Date().toISOString(), head };
    // Opened first: once the head is in place, losing the lease must not make the commit look as if it had failed.
    await syncDirectory(this.#path, () => this.#write(join(this.#path, "head.json"), JSON.stringify(record)));
  }

  /** A draft that is left behind lies among the objects, and is collected with them. */
  async #write(path: string, data: Uint8Array | string): Promise<void> {
    const draft = join(this.#objects, `.${randomUUID()}`);
    const file = await open(draft, "wx", 0o600);
    try {
      await file.writeFile(data);
      await file.datasync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  }

  async #keepOnly(hashes: ReadonlySet<string>): Promise<void> {
    for (const name of await readdir(this.#objects)) if (!hashes.has(name)) await unlink(join(this.#objects, name));
  }
}

/** Windows renames no directory while a file in it is open. */
const IN_USE = process.platform === "win32" ? ["EPERM", "EBUSY"] : [];

function leaseName(until: number): string {
  return `${until}-${randomUUID()}`;
}

async function leaseIn(directory: string): Promise<string | undefined> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const names = await orMissing(readdir(directory));
    // A listing that meets a rename may show both names, or neither.
    const leases = names?.filter((name) => LEASE_NAME.test(name));
    if (!leases || leases.length === 1) return leases?.[0];
  }
  throw new Error(`${directory} is damaged: it must hold exactly one directory`);
}

async function isHeld(directory: string, lease: string, ms: number): Promise<boolean> {
  const until = Number.parseInt(lease, 10);
  if (until === 0) return false;
  const renewedAt = (await orMissing(stat(join(directory, lease))))?.mtimeMs ?? Infinity;
  return Math.max(until, renewedAt + ms) > Date.now();
}

/** Reads a session's file without a lease, and so follows it as leases come and go. */
async function readIn(directory: string, file: string): Promise<Buffer | undefined> {
  for (let tried: string | undefined; ; ) {
    const lease = await leaseIn(directory);
    if (lease === undefined || lease === tried) return undefined;
    const data = await orMissing(readFile(join(directory, lease, file)));
    if (data) return data;
    tried = lease;
  }
}

async function headIn(directory: string): Promise<HeadFile | undefined> {
  return parseHead(directory, await readIn(directory, "head.json"));
}

/** A damaged head must never pass for a missing one, or the session would start afresh over its contents. */
function parseHead(directory: string, file: Buffer | undefined): HeadFile | undefined {
  if (!file) return undefined;
  try {
    const { name, updatedAt, head } = JSON.parse(file.toString());
    if ([name, updatedAt, head].every((field) => typeof field === "string")) return { name, updatedAt, head };
  } catch {
    // Reported below.
  }
  throw new Error(`${directory} is damaged: its head.json is cut or altered`);
}

/** Flushes a directory's entries to the disk, after `change`. Windows has no way to, and no need. */
async function syncDirectory(path: string, change?: () => Promise<void>): Promise<void> {
  const directory = process.platform === "win32" ? undefined : await open(path);
  try {
    await change?.();
    await directory?.sync();
  } finally {
    await directory?.close();
  }
}

async function orMissing<T>(request: Promise<T>): Promise<T | undefined> {
  return (await succeeds(request, "ENOENT")) ? request : undefined;
}

/** False if it fails with one of `codes`. */
async function succeeds(request: Promise<unknown>, ...codes: string[]): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}
