import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { compileGlob, type Glob } from "../../pattern/glob.ts";
import { splitLines } from "../shared/inputs.ts";
import type { Entry } from "../shared/walk.ts";
import { mustOpen, type TarContext } from "./job.ts";
import { shown } from "./reporter.ts";

const VCS_IGNORE_FILES = [".cvsignore", ".gitignore", ".bzrignore", ".hgignore"];
const CACHE_TAG = "CACHEDIR.TAG";
const CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55";

interface Tag {
  readonly name: Bytes;
  /** What is stored of a directory that has it. */
  readonly keeps: "tag" | "directory" | "nothing";
  readonly signature: Bytes;
}

interface Rules {
  readonly tag: Tag | undefined;
  /** Its own, and those of the directories above it. */
  readonly ignored: readonly Glob[];
}

/** The files within a directory that say what of it to leave out: tags, and lists of patterns. */
export class Markers {
  readonly #job: TarContext;
  readonly #tags: readonly Tag[];
  readonly #rules = new WeakMap<Entry, Rules>();

  constructor(job: TarContext) {
    const { options } = job;
    const tags = (keeps: Tag["keeps"], names: readonly Bytes[], caches: boolean): Tag[] => [
      ...names.map((name) => ({ name, keeps, signature: "" })),
      ...(caches ? [{ name: CACHE_TAG, keeps, signature: CACHE_SIGNATURE }] : []),
    ];
    this.#job = job;
    this.#tags = [
      ...tags("nothing", options.tagAll, options.cachesAll),
      ...tags("directory", options.tagUnder, options.cachesUnder),
      ...tags("tag", options.tag, options.caches),
    ];
  }

  /** To be asked for a directory before its entries. */
  async excludes(entry: Entry): Promise<boolean> {
    const { path, name, parent } = entry;
    const above = parent && this.#rules.get(parent);
    if (above?.tag && (above.tag.keeps !== "tag" || above.tag.name !== name)) return true;
    if (above?.ignored.some((glob) => glob.matches(name) || glob.matches(path.replace(/^\.\//, "")))) return true;
    if (entry.kind !== "directory") return false;

    const { options, report } = this.#job;
    const lists = options.ignoreFile.concat(options.excludeVcsIgnores ? VCS_IGNORE_FILES : []);
    const ignored = (await this.#patterns(path, lists)).concat(above?.ignored ?? []);
    const tag = await this.#findTag(path);
    this.#rules.set(entry, { tag, ignored });
    if (tag && options.verbose) {
      const what = tag.keeps === "nothing" ? "directory" : "contents";
      await report.warn(
        `${shown(joinPath(path, ""))}: contains a cache directory tag ${shown(tag.name)}; ${what} not dumped`,
      );
    }
    return tag?.keeps === "nothing";
  }

  async #findTag(directory: Bytes): Promise<Tag | undefined> {
    for (const tag of this.#tags) {
      if ((await this.#read(joinPath(directory, tag.name)))?.startsWith(tag.signature)) return tag;
    }
    return undefined;
  }

  async #patterns(directory: Bytes, files: readonly Bytes[]): Promise<Glob[]> {
    const globs: Glob[] = [];
    for (const file of files) {
      for (const line of splitLines((await this.#read(joinPath(directory, file))) ?? "")) {
        if (/^[^#\s]/.test(line)) globs.push(compileGlob(line.trimEnd()));
        await this.#job.process.tick();
      }
    }
    return globs;
  }

  async #read(path: Bytes): Promise<Bytes | undefined> {
    const { fs } = this.#job.process;
    const stat = await fs.tryStat(path);
    return stat && (stat.kind === "file" ? mustOpen(path, () => fs.readFile(path)) : "");
  }
}
