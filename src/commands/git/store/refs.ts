import type { Bytes } from "../../../base/bytes.ts";
import { dirname } from "../../../base/path.ts";
import { APPEND, type FileSystem } from "../../../kernel/filesystem.ts";
import { fatal } from "../errors.ts";
import { cut, trimEnd } from "../text.ts";
import { listBelow, readIfPresent, removeEmptyParents, removeIfPresent, requireUnlocked, writeWhole } from "./files.ts";
import { formatSignature, isOid, NO_OID, type Oid, parseSignature, type Signature } from "./model.ts";

export const HEADS = "refs/heads/";
export const TAGS = "refs/tags/";
export const REMOTES = "refs/remotes/";

export interface LogEntry {
  readonly old: Oid;
  readonly oid: Oid;
  readonly who: Signature;
  readonly message: Bytes;
}

export function isRefName(name: Bytes): boolean {
  return name !== "@" && !/^$|[\0- ~^:?*[\\\x7f]|\.\.|@\{|\/\/|^[/.]|\/\.|[/.]$|\.lock(\/|$)/.test(name);
}

/** Only these can be refs, so a name from a remote or a script cannot stand for another file of the repository. */
function isFullName(name: Bytes): boolean {
  return name.startsWith("refs/") ? isRefName(name) : /^([A-Z_]+_)?HEAD$/.test(name);
}

export function shortName(ref: Bytes): Bytes {
  return ref.replace(/^refs\/(heads\/|tags\/|remotes\/)?/, "");
}

/** Branches, tags and their logs. */
export class RefStore {
  readonly #fs: FileSystem;
  readonly #gitDir: Bytes;
  readonly #commonDir: Bytes;
  /** Gives nothing where no logs are kept. */
  readonly #logger: () => Signature | undefined;
  #packed: Map<Bytes, Oid> | undefined;

  constructor(fs: FileSystem, gitDir: Bytes, commonDir: Bytes, logger: () => Signature | undefined) {
    this.#fs = fs;
    this.#gitDir = gitDir;
    this.#commonDir = commonDir;
    this.#logger = logger;
  }

  #path(name: Bytes, within = ""): Bytes {
    if (!isFullName(name)) throw fatal(`refusing to update ref with bad name '${name}'`);
    return `${name.startsWith("refs/") ? this.#commonDir : this.#gitDir}/${within}${name}`;
  }

  async #readPacked(): Promise<Map<Bytes, Oid>> {
    if (!this.#packed) {
      const text = (await readIfPresent(this.#fs, `${this.#commonDir}/packed-refs`)) ?? "";
      this.#packed = new Map([...text.matchAll(/^([0-9a-f]{40}) (.+)$/gm)].map(([, oid, name]) => [name, oid]));
    }
    return this.#packed;
  }

  /** Follows symbolic refs to the last name, which may have no value yet. */
  async follow(start: Bytes): Promise<{ name: Bytes; oid: Oid | undefined }> {
    let name = start;
    for (let depth = 0; depth < 5 && isFullName(name); depth++) {
      const text = (await readIfPresent(this.#fs, this.#path(name))) ?? (await this.#readPacked()).get(name);
      if (text === undefined) break;
      if (isOid(text.slice(0, 40))) return { name, oid: text.slice(0, 40) };
      if (text === "" && name === "FETCH_HEAD") break;
      if (!text.startsWith("ref: ")) throw fatal(`reference ${name} is broken`);
      name = trimEnd(text.slice(5));
    }
    return { name, oid: undefined };
  }

  async get(name: Bytes): Promise<Oid | undefined> {
    return (await this.follow(name)).oid;
  }

  /** The full name that a short one stands for. */
  async expand(name: Bytes): Promise<Bytes | undefined> {
    for (const full of [name, `refs/${name}`, TAGS + name, HEADS + name, REMOTES + name, `${REMOTES}${name}/HEAD`]) {
      if (await this.get(full)) return full;
    }
  }

  /** In order of name. `prefix` ends in a slash. */
  async list(prefix = "refs/"): Promise<Map<Bytes, Oid>> {
    const refs = new Map(
      [...(await this.#readPacked())].filter(([name]) => name.startsWith(prefix) && isRefName(name)),
    );
    for (const path of await listBelow(this.#fs, `${this.#commonDir}/${prefix.slice(0, -1)}`)) {
      const oid = await this.get(prefix + path);
      if (oid) refs.set(prefix + path, oid);
    }
    return new Map([...refs].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  /** Sets what `start` leads to, and logs it if there is a `message`. */
  async update(start: Bytes, oid: Oid, message?: Bytes): Promise<void> {
    const { name, oid: old } = await this.follow(start);
    if (!old) await this.requireRoom(name);
    await this.#write(name, oid);
    if (message === undefined) return;
    if (old !== oid && !name.startsWith(TAGS)) await this.appendLog(name, old, oid, message);
    if (name !== "HEAD" && (await this.follow("HEAD")).name === name) await this.appendLog("HEAD", old, oid, message);
  }

  /** A ref is a file, so `a` and `a/b` cannot both be. */
  async requireRoom(name: Bytes, besides?: Bytes): Promise<void> {
    if (!name.startsWith("refs/") || !isRefName(name)) return;
    const others = [...(await this.list(`${name}/`)).keys()];
    for (let at = dirname(name); at.includes("/"); at = dirname(at)) if (await this.get(at)) others.push(at);
    const other = others.find((ref) => ref !== besides);
    if (other) throw fatal(`cannot lock ref '${name}': '${other}' exists; cannot create '${name}'`);
  }

  /** Makes `name` stand for another ref, or for an object by itself. */
  async point(name: Bytes, target: Bytes, message?: Bytes): Promise<void> {
    const old = await this.get(name);
    await this.#write(name, isOid(target) ? target : `ref: ${target}`);
    const oid = await this.get(name);
    if (oid && message !== undefined) await this.appendLog(name, old, oid, message);
  }

  async #write(name: Bytes, text: Bytes): Promise<void> {
    await requireUnlocked(this.#fs, this.#path(name));
    await writeWhole(this.#fs, this.#path(name), `${text}\n`);
  }

  async remove(name: Bytes): Promise<void> {
    if ((await this.#readPacked()).delete(name)) {
      const path = `${this.#commonDir}/packed-refs`;
      await requireUnlocked(this.#fs, path);
      const records = (await this.#fs.readFile(path)).split(/^(?!\^)/m);
      await writeWhole(this.#fs, path, records.filter((text) => !text.startsWith(`${name}\n`, 41)).join(""));
    }
    for (const within of ["", "logs/"]) {
      const path = this.#path(name, within);
      await removeIfPresent(this.#fs, path);
      await removeEmptyParents(this.#fs, path, this.#path(name.split("/", 2).join("/"), within));
    }
  }

  async appendLog(name: Bytes, old: Oid | undefined, oid: Oid, message: Bytes): Promise<void> {
    const who = this.#logger();
    if (!who) return;
    const path = this.#path(name, "logs/");
    await this.#fs.mkdirAll(dirname(path));
    await this.#fs.writeFile(path, formatLogEntry({ old: old ?? NO_OID, oid, who, message }), APPEND);
  }

  /** The latest first. */
  async log(name: Bytes): Promise<LogEntry[]> {
    const text = (await readIfPresent(this.#fs, this.#path(name, "logs/"))) ?? "";
    const lines = text.split("\n").filter((line) => isOid(line.slice(41, 81)));
    return lines.reverse().map((line) => {
      const [who, message = ""] = cut(line.slice(82), "\t");
      return { old: line.slice(0, 40), oid: line.slice(41, 81), who: parseSignature(who), message };
    });
  }

  writeLog(name: Bytes, entries: readonly LogEntry[]): Promise<void> {
    return writeWhole(this.#fs, this.#path(name, "logs/"), entries.map(formatLogEntry).reverse().join(""));
  }
}

function formatLogEntry({ old, oid, who, message }: LogEntry): Bytes {
  return `${old} ${oid} ${formatSignature(who)}\t${trimEnd(message).replace(/[ \t\n]+/g, " ")}\n`;
}
