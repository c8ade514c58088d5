import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tryHost } from "../files/errors.ts";
import { stateDirectory } from "../os/state-directory.ts";
import { withLock } from "./lock.ts";
import { Objects } from "./objects.ts";
import { makePrivateDirectory, namesIn, writeWhole } from "./private-files.ts";

/** One checkpoint, as `log/ID.json`. docs/formats.md describes the format, which later releases must read. */
export interface LogRecord {
  readonly id: string;
  readonly createdAt: string;
  readonly label?: string | undefined;
  readonly tree: string;
  /** What followed it. One that was only asked for has none. */
  readonly before?: "call" | "rollback" | undefined;
  /** The files when that had ended. It is missing while the work runs, and after a crash. */
  readonly end?: { readonly tree: string; readonly at: number } | undefined;
  /** The checkpoint that a rollback went to. */
  readonly target?: string | undefined;
  /** Kept only to tell the session's changes from other people's. */
  readonly unlisted?: boolean | undefined;
}

/** Changes whenever objects may have been removed, so that a cache of what is stored knows to check. */
export type Generation = string;

const VERSION = 1;
const RECORD_NAME = /^[0-9a-z]{9}\.json$/;

export function checkpointsDirectory(): string {
  return stateDirectory("checkpoints");
}

/** The directory that holds one workspace's checkpoints. All but `ids` and `records` need its lock. */
export class Archive {
  readonly directory: string;
  readonly objects: Objects;
  #lastId: number | undefined;

  static of(workspace: string): Archive {
    return new Archive(join(checkpointsDirectory(), createHash("sha256").update(workspace).digest("hex").slice(0, 16)));
  }

  constructor(directory: string) {
    this.directory = directory;
    this.objects = new Objects(join(directory, "objects"));
  }

  get exists(): boolean {
    return existsSync(this.#header);
  }

  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(this.directory, "lock"), work);
  }

  /** Makes the archive if it is missing. Rejects one that a later release wrote. */
  open(workspace: string): Generation {
    return this.readHeader()?.generation ?? this.newGeneration(workspace);
  }

  newGeneration(workspace: string): Generation {
    const generation = randomUUID();
    makePrivateDirectory(join(this.directory, "log"));
    writeWhole(this.#header, JSON.stringify({ version: VERSION, workspace, generation }));
    return generation;
  }

  readHeader(): { workspace: string; generation: Generation } | undefined {
    const header = readJson(this.#header);
    if (header?.version > VERSION) throw new Error(`${this.directory} was written by a later release of Nacre`);
    return header;
  }

  /** Oldest first. */
  ids(): string[] {
    const names = namesIn(join(this.directory, "log")).filter((name) => RECORD_NAME.test(name));
    return names.map((name) => name.replace(".json", "")).sort();
  }

  records(): LogRecord[] {
    this.readHeader();
    return this.ids().flatMap((id) => readJson(this.#fileOf(id)) ?? []);
  }

  /** An id is the time in milliseconds, in base 36, raised if need be to come after those before it. */
  add(fields: Omit<LogRecord, "id" | "createdAt">): LogRecord {
    const spell = (time: number): string => time.toString(36).padStart(9, "0");
    let time = Math.max(Date.now(), (this.#lastId ?? Number.parseInt(this.ids().at(-1) ?? "0", 36)) + 1);
    while (existsSync(this.#fileOf(spell(time)))) time++;
    this.#lastId = time;
    const record = { id: spell(time), createdAt: new Date().toISOString(), ...fields };
    this.write(record);
    return record;
  }

  has(id: string): boolean {
    return existsSync(this.#fileOf(id));
  }

  write(record: LogRecord): void {
    writeWhole(this.#fileOf(record.id), JSON.stringify(record));
  }

  remove(id: string): void {
    rmSync(this.#fileOf(id), { force: true });
  }

  get #header(): string {
    return join(this.directory, "archive.json");
  }

  #fileOf(id: string): string {
    return join(this.directory, "log", `${id}.json`);
  }
}

/** A file that a power cut has left empty counts as missing. */
function readJson(path: string): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(tryHost(() => readFileSync(path, "utf8")) ?? "");
  } catch {
    return undefined;
  }
}
