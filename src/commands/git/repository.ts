import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { dirname, isWithin, joinPath, resolvePath } from "../../base/path.ts";
import type { FileSystem } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { now, parseMoment } from "./dates.ts";
import { fatal, unsupported } from "./errors.ts";
import { Config, ConfigFile, readSettings, type Setting } from "./store/config.ts";
import { readIfPresent, removeIfPresent, writeWhole } from "./store/files.ts";
import { Index } from "./store/index-file.ts";
import type { Files, Oid, Signature } from "./store/model.ts";
import { ObjectStore } from "./store/objects.ts";
import { HEADS, RefStore } from "./store/refs.ts";
import { readFiles } from "./store/trees.ts";
import { quotePath, trimEnd } from "./text.ts";
import { Attributes } from "./worktree/attributes.ts";

export interface Location {
  /** Empty outside any repository. */
  readonly gitDir: Bytes;
  /** Empty where there is none, or the command runs inside `.git`. */
  readonly workTree: Bytes;
}

/** The repository whose top, or whose own directory, is `directory`. */
export async function repositoryAt(fs: FileSystem, directory: Bytes): Promise<Location | undefined> {
  const dotGit = joinPath(directory, ".git");
  const link = /^gitdir: (.+)/.exec((await readIfPresent(fs, dotGit)) ?? "");
  const gitDir = link ? resolvePath(directory, link[1]) : dotGit;
  if (await fs.tryStat(`${gitDir}/HEAD`)) return { gitDir, workTree: directory };
  if (link) throw fatal(`not a git repository: ${gitDir}`);
  for (const name of ["HEAD", "objects", "refs"]) if (!(await fs.tryStat(joinPath(directory, name)))) return undefined;
  return { gitDir: directory, workTree: "" };
}

export async function discover({ fs, env, cwd }: Process): Promise<Location> {
  const [gitDir, workTree] = ["GIT_DIR", "GIT_WORK_TREE"].map(
    (name) => env.get(name) && resolvePath(cwd, env.get(name) ?? ""),
  );
  if (gitDir) return { gitDir: (await fs.tryStat(`${gitDir}/HEAD`)) ? gitDir : "", workTree: workTree || cwd };
  for (let directory = cwd; ; directory = dirname(directory)) {
    const found = await repositoryAt(fs, directory);
    if (found) return { ...found, workTree: workTree || found.workTree };
    if (directory === "/") return { gitDir: "", workTree: "" };
  }
}

export function globalConfigPath({ env }: Process): Bytes {
  return env.get("GIT_CONFIG_GLOBAL") ?? `${env.get("HOME") ?? ""}/.gitconfig`;
}

export function userConfigDirectory({ env }: Process): Bytes {
  return `${env.get("XDG_CONFIG_HOME") || `${env.get("HOME") ?? ""}/.config`}/git`;
}

/** A repository as one command sees it. Nothing in it outlives the command. */
export class Repository implements Location {
  readonly process: Process;
  readonly fs: FileSystem;
  readonly gitDir: Bytes;
  /** Where the objects and refs are. A linked work tree shares it with the main one. */
  readonly commonDir: Bytes;
  readonly workTree: Bytes;
  /** From the top of the work tree to the cwd, with a slash at the end unless it is empty. */
  readonly prefix: Bytes;
  readonly config: Config;
  readonly configFile: ConfigFile;
  readonly objects: ObjectStore;
  readonly refs: RefStore;
  readonly attributes: Attributes = new Attributes(this);
  #index: Index | undefined;
  #held: Bytes = "";

  /** `overrides` are the settings from `-c`. */
  static async open(process: Process, location: Location, overrides: readonly Setting[]): Promise<Repository> {
    const { gitDir } = location;
    const common = gitDir && (await readIfPresent(process.fs, `${gitDir}/commondir`));
    const commonDir = common ? resolvePath(gitDir, trimEnd(common)) : gitDir;
    const files = [
      `${userConfigDirectory(process)}/config`,
      globalConfigPath(process),
      gitDir && `${commonDir}/config`,
    ];
    const settings: Setting[] = [];
    for (const file of files) if (file) settings.push(...(await readSettings(process, file)));
    const config = new Config([...settings, ...overrides]);
    for (const { key, value = "" } of settings) {
      if (/^extensions\.(objectformat|refstorage)$/.test(key) && !/^(sha1|files)$/.test(value))
        throw unsupported(`${key}=${value}`);
    }
    const isBare = !common && config.flag("core.bare") && !process.env.has("GIT_WORK_TREE");
    return new Repository(process, { gitDir, workTree: isBare ? "" : location.workTree }, commonDir, config);
  }

  private constructor(process: Process, { gitDir, workTree }: Location, commonDir: Bytes, config: Config) {
    this.process = process;
    this.fs = process.fs;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.workTree = workTree;
    const inside = workTree && process.cwd !== workTree && isWithin(workTree, process.cwd);
    this.prefix = inside ? `${process.cwd.slice(joinPath(workTree, "").length)}/` : "";
    this.config = config;
    this.configFile = new ConfigFile(process, `${commonDir}/config`);
    this.objects = new ObjectStore(process, commonDir);
    this.refs = new RefStore(this.fs, gitDir, commonDir, () =>
      config.flag("core.bare") ? undefined : this.signature("committer"),
    );
  }

  /** Another repository, under the same command line. */
  openOther(location: Location): Promise<Repository> {
    return Repository.open(
      this.process,
      location,
      this.config.settings.filter(({ file }) => !file),
    );
  }

  requireRepository(): void {
    if (!this.gitDir) throw fatal("not a git repository (or any of the parent directories): .git");
  }

  requireWorkTree(): void {
    if (!this.workTree) throw fatal("this operation must be run in a work tree");
  }

  /** Sets a value in the repository's file, and for the rest of this command. */
  async setConfig(key: Bytes, value: Bytes): Promise<void> {
    await this.configFile.set(key, value);
    this.config.settings.push({ key, value, file: `${this.commonDir}/config` });
  }

  async index(): Promise<Index> {
    this.#index ??= await new Index(
      this.process,
      this.process.env.get("GIT_INDEX_FILE") ?? `${this.gitDir}/index`,
    ).load();
    return this.#index;
  }

  /** Call it after another program has run, which may have changed anything. */
  forget(): void {
    this.#index = undefined;
    this.objects.forget();
  }

  head(): Promise<Oid | undefined> {
    return this.refs.get("HEAD");
  }

  async headFiles(): Promise<Files> {
    return readFiles(this.objects, await this.head());
  }

  /** The short name of the current branch, unless HEAD is detached. */
  async branch(): Promise<Bytes | undefined> {
    const { name } = await this.refs.follow("HEAD");
    return name.startsWith(HEADS) ? name.slice(HEADS.length) : undefined;
  }

  /** Where nobody has said who commits, it is the sandbox's user. */
  signature(role: "author" | "committer"): Signature {
    const { env, system } = this.process;
    const variable = (field: string): Bytes | undefined => env.get(`GIT_${role}_${field}`.toUpperCase());
    const setting = (field: string, otherwise: Bytes): Bytes => {
      const text =
        variable(field) ?? this.config.get(`${role}.${field}`) ?? this.config.get(`user.${field}`) ?? otherwise;
      return text.replace(/[<>\n]/g, "").replace(/^[ .,:;"']+|(?<![ .,:;"'])[ .,:;"']+$/g, "");
    };
    const { user, hostname } = system.identity;
    const date = variable("date");
    const email = setting("email", env.get("EMAIL") ?? `${user}@${hostname}`);
    return { name: setting("name", user) || user, email, ...(date ? parseMoment(date, env) : now(env)) };
  }

  /** The shortest start of `oid`, of `least` digits or more, that no other object has. */
  async abbreviate(oid: Oid, least = Number(this.config.get("core.abbrev")) || 0): Promise<string> {
    if (!this.gitDir) return oid.slice(0, least || 7);
    const count = (await this.objects.sources()).packs.reduce((sum, { index }) => sum + index.count, 0);
    let length = Math.max(4, least || Math.max(7, Math.ceil(count.toString(2).length / 2)));
    for (const other of await this.objects.startingWith(oid.slice(0, length))) {
      while (other !== oid && other.startsWith(oid.slice(0, length))) length++;
    }
    return oid.slice(0, length);
  }

  /** The absolute path of a file of the work tree. */
  pathOf(path: Bytes): Bytes {
    return joinPath(this.workTree, path);
  }

  /** A path from the top, as seen from the cwd. */
  relative(path: Bytes): Bytes {
    let [shared, up] = [this.prefix, ""];
    for (; !path.startsWith(shared); up += "../") shared = shared.replace(/[^/]*\/$/, "");
    return up + path.slice(shared.length) || "./";
  }

  quote(path: Bytes): Bytes {
    return quotePath(path, !this.config.flag("core.quotepath", true));
  }

  /** Reads a file that records an operation under way, such as `MERGE_HEAD`. */
  readState(name: Bytes): Promise<Bytes | undefined> {
    return readIfPresent(this.fs, `${this.gitDir}/${name}`);
  }

  writeState(name: Bytes, text: Bytes): Promise<void> {
    return writeWhole(this.fs, `${this.gitDir}/${name}`, text);
  }

  async removeState(...names: Bytes[]): Promise<void> {
    for (const name of names) await removeIfPresent(this.fs, `${this.gitDir}/${name}`);
  }

  /** A file that the command line names, where `-` is stdin. */
  async readOperand(name: Bytes): Promise<Bytes> {
    return (name === "-" ? this.process.stdin : await this.process.openInput(name)).readAll();
  }

  print(text: Bytes): Maybe<void> {
    const all = this.#held + text;
    this.#held = "";
    return this.process.stdout.write(all) ?? this.process.tick();
  }

  /** Prints with the next `print`, or at the end. Real git has such text in a buffer still, so stderr overtakes it. */
  printLater(text: Bytes): void {
    this.#held += text;
  }

  /** Prints a line on stderr. */
  warn(line: Bytes): Maybe<void> {
    return this.process.printError(`${line}\n`);
  }
}
