import { mkdir, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stateDirectory } from "../os/state-directory.ts";

/**
 * What is kept about a worktree, as `NAME.json` beside its directory `NAME`. Every later release must read this.
 * Fields may be added, and a reader passes over those that it does not know; any other change takes a new version.
 */
export interface WorktreeRecord {
  readonly version: 1;
  /** The checkout that it was made from. */
  readonly repository: string;
  /** The git directory that all the repository's worktrees share. */
  readonly commonDirectory: string;
  readonly branch: string;
  /** The commit that it started at. */
  readonly base: string;
  /** In ISO 8601. */
  readonly createdAt: string;
  /** What was copied from the checkout, by path from its root. */
  readonly copied?: readonly string[];
}

const FIELDS = ["repository", "commonDirectory", "branch", "base", "createdAt"] as const;
const SUFFIX = ".json";

export class Records {
  readonly directory: string;

  static async open(): Promise<Records> {
    const directory = stateDirectory("worktrees");
    await mkdir(directory, { recursive: true, mode: 0o700 });
    return new Records(await realpath(directory));
  }

  private constructor(directory: string) {
    this.directory = directory;
  }

  async names(): Promise<string[]> {
    const files = await readdir(this.directory);
    return files.flatMap((file) => (/^\w[\w.-]*\.json$/.test(file) ? [file.slice(0, -SUFFIX.length)] : [])).sort();
  }

  async read(name: string): Promise<WorktreeRecord> {
    const file = this.#fileOf(name);
    const record = parseObject(await readFile(file, "utf8"));
    if (Number(record.version) > 1) throw new Error(`${file} was written by a later release of Nacre`);
    if (record.version !== 1 || FIELDS.some((field) => typeof record[field] !== "string"))
      throw new Error(`${file} is damaged`);
    return record as unknown as WorktreeRecord;
  }

  add(name: string, record: WorktreeRecord): Promise<void> {
    return writeFile(this.#fileOf(name), `${JSON.stringify(record, null, 2)}\n`, { flag: "wx" });
  }

  delete(name: string): Promise<void> {
    return rm(this.#fileOf(name), { force: true });
  }

  #fileOf(name: string): string {
    return join(this.directory, name + SUFFIX);
  }
}

function parseObject(json: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(json));
  } catch {
    return {};
  }
}
