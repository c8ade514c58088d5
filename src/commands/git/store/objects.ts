import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { resolvePath } from "../../../base/path.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Input } from "../../../kernel/streams.ts";
import { fatal } from "../errors.ts";
import { listIfPresent, readIfPresent, writeWhole } from "./files.ts";
import {
  type Commit,
  EMPTY_TREE,
  type Entry,
  GITLINK,
  type GitObject,
  hashObject,
  isOid,
  type ObjectType,
  type Oid,
  parseCommit,
  parseTag,
  SYMLINK,
  toHex,
} from "./model.ts";
import { corrupt, Pack } from "./pack.ts";
import { indexPack, PackIndex } from "./pack-index.ts";
import { type ByteSource, Codec } from "./zlib.ts";

const HEADER = /^(commit|tree|blob|tag) (\d{1,15})\0/;
const WINDOW = 32 * 1024;
const MOST_WINDOWS = 64;
const BYTES_PER_COMMIT = 500;

interface Sources {
  /** The repository's own directory of objects, then its alternates. */
  readonly directories: Bytes[];
  readonly packs: { readonly index: PackIndex; readonly pack: Pack }[];
  /** The commits whose parents a shallow clone lacks. */
  readonly shallow: Set<Oid>;
}

/** The objects of a repository, loose and packed. */
export class ObjectStore {
  readonly process: Process;
  readonly #directory: Bytes;
  readonly #codec: Codec;
  readonly #commits = new Map<Oid, Commit>();
  /** The loose objects, by their first two digits. */
  readonly #loose = new Map<string, Set<Oid>>();
  #sources: Sources | undefined;

  constructor(process: Process, commonDir: Bytes) {
    this.process = process;
    this.#directory = `${commonDir}/objects`;
    this.#codec = new Codec(process);
  }

  async sources(): Promise<Sources> {
    if (this.#sources) return this.#sources;
    const { process } = this;
    const lines = async (path: Bytes): Promise<Bytes[]> =>
      (await readIfPresent(process.fs, resolvePath(this.#directory, path)))?.match(/^[^#\n].*/gm) ?? [];
    const alternates = (await lines("info/alternates")).map((path) => resolvePath(this.#directory, path));
    const sources: Sources = {
      directories: [this.#directory, ...alternates],
      packs: [],
      shallow: new Set(await lines("../shallow")),
    };
    for (const directory of sources.directories) {
      for (const { name } of await listIfPresent(process.fs, `${directory}/pack`)) {
        if (!name.endsWith(".idx")) continue;
        const data = await process.fs.readFile(`${directory}/pack/${name}`);
        process.hold(data.length);
        const index = new PackIndex(data, name);
        const path = `${directory}/pack/${name.slice(0, -4)}.pack`;
        const pack = new Pack(process, this.#codec, path, windowsOn(process, path), (oid) => index.offsetOf(oid));
        sources.packs.push({ index, pack });
      }
    }
    this.#sources = sources;
    return sources;
  }

  /** Call it when packs, loose objects or the list of shallow commits have changed behind its back. */
  forget(): void {
    this.#sources = undefined;
    this.#loose.clear();
    this.#commits.clear();
  }

  async #looseLike(prefix: string): Promise<Set<Oid>> {
    const fan = prefix.slice(0, 2);
    let oids = this.#loose.get(fan);
    if (!oids) {
      oids = new Set();
      for (const directory of (await this.sources()).directories) {
        for (const { name } of await listIfPresent(this.process.fs, `${directory}/${fan}`)) {
          if (isOid(fan + name)) oids.add(fan + name);
        }
      }
      this.#loose.set(fan, oids);
    }
    return oids;
  }

  async has(oid: Oid): Promise<boolean> {
    const { packs } = await this.sources();
    return packs.some(({ index }) => index.offsetOf(oid) !== undefined) || (await this.#looseLike(oid)).has(oid);
  }

  /** `prefix` has two digits or more. */
  async startingWith(prefix: string): Promise<Oid[]> {
    const loose = [...(await this.#looseLike(prefix))].filter((oid) => oid.startsWith(prefix));
    return [...new Set(loose.concat((await this.sources()).packs.flatMap(({ index }) => index.startingWith(prefix))))];
  }

  async read(oid: Oid): Promise<GitObject> {
    if (oid === EMPTY_TREE) return { type: "tree", data: "" };
    const { packs, directories } = await this.sources();
    for (const { pack } of packs) {
      const offset = pack.find(oid);
      if (offset !== undefined) return pack.read(offset);
    }
    for (const directory of directories) {
      const path = `${directory}/${oid.slice(0, 2)}/${oid.slice(2)}`;
      const packed = this.process.fs.peekFile(path) ?? (await readIfPresent(this.process.fs, path));
      if (packed !== undefined) return this.#unpack(packed, `loose object ${oid} (stored in ${path})`);
    }
    throw fatal(`bad object ${oid}`);
  }

  async #unpack(packed: Bytes, name: Bytes): Promise<GitObject> {
    const lengthOf = (start: Bytes): number => {
      const header = HEADER.exec(start);
      if (!header) throw corrupt(name, "it has no header");
      this.process.system.memory.require(Number(header[2]));
      return header[0].length + Number(header[2]);
    };
    const { data } = await this.#codec.inflate((at) => toBuffer(packed.slice(at, at + WINDOW)), 0, lengthOf, name);
    if (data.length !== lengthOf(data)) throw corrupt(name, "it is shorter than it says");
    return { type: data.slice(0, data.indexOf(" ")) as ObjectType, data: data.slice(data.indexOf("\0") + 1) };
  }

  async readAs(type: ObjectType, oid: Oid): Promise<Bytes> {
    const object = await this.read(oid);
    if (object.type !== type) throw fatal(`object ${oid} is a ${object.type}, not a ${type}`);
    return object.data;
  }

  /** The bytes of a file, or the target of a link. What is absent is empty. */
  async content(entry: Entry | undefined): Promise<Bytes> {
    if (!entry) return "";
    if (entry.mode === GITLINK) return `Subproject commit ${entry.oid}\n`;
    if (entry.file === undefined) return this.readAs("blob", entry.oid);
    return entry.mode === SYMLINK ? this.process.fs.readlink(entry.file) : this.process.fs.readFile(entry.file);
  }

  async commit(oid: Oid): Promise<Commit> {
    await this.process.tick();
    let commit = this.#commits.get(oid);
    if (!commit) {
      const data = await this.readAs("commit", oid);
      this.process.hold(data.length + BYTES_PER_COMMIT);
      commit = parseCommit(oid, data);
      if ((await this.sources()).shallow.has(oid)) commit = { ...commit, parents: [] };
      this.#commits.set(oid, commit);
    }
    return commit;
  }

  /** Follows tags, and a commit to its tree, as far as an object of `type`; with none, to the first that is no tag. */
  async peel(start: Oid, type?: string): Promise<Oid | undefined> {
    for (let oid = start; ; ) {
      const object = await this.read(oid);
      if (type ? object.type === type : object.type !== "tag") return oid;
      if (object.type === "tag") oid = parseTag(oid, object.data).object;
      else return object.type === "commit" && type === "tree" ? parseCommit(oid, object.data).tree : undefined;
    }
  }

  /** `known` is its name, if the caller has worked that out. */
  async write(type: ObjectType, data: Bytes, known?: Oid): Promise<Oid> {
    const oid = known ?? (await hashObject(this.process, type, data));
    if (await this.has(oid)) return oid;
    const packed = await this.#codec.deflate(`${type} ${data.length}\0${data}`);
    await writeWhole(this.process.fs, `${this.#directory}/${oid.slice(0, 2)}/${oid.slice(2)}`, packed, 0o444);
    (await this.#looseLike(oid)).add(oid);
    return oid;
  }

  async addPack(data: Bytes): Promise<void> {
    const index = await indexPack(this.process, this.#codec, data);
    const path = `${this.#directory}/pack/pack-${toHex(data.slice(-20))}`;
    await writeWhole(this.process.fs, `${path}.pack`, data, 0o444);
    await writeWhole(this.process.fs, `${path}.idx`, index, 0o444);
    this.forget();
  }
}

/** Reads a large file in pieces, and keeps the latest. */
function windowsOn(process: Process, path: Bytes): ByteSource {
  const windows = new Map<number, Uint8Array>();
  let input: Input | undefined;
  return async (offset) => {
    const start = offset - (offset % WINDOW);
    let window = windows.get(start);
    if (!window) {
      input ??= await process.openInput(path);
      input.file.seek(start);
      window = toBuffer(await input.read(WINDOW));
      if (windows.size < MOST_WINDOWS) process.hold(WINDOW);
      else windows.delete(windows.keys().next().value ?? 0);
      windows.set(start, window);
    }
    return window.subarray(offset - start);
  };
}
