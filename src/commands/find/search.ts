import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { RegexSyntax } from "../../pattern/regex.ts";
import { explain } from "../shared/failures.ts";
import { quoteValue } from "../shared/options.ts";
import { type Entry, type Follow, statOrDangling } from "../shared/walk.ts";

export type Predicate = (entry: Entry) => Maybe<boolean>;

/** Reads the arguments of one test, action or option, and gives what it does for each file. */
export type Primary = (words: Words, search: Search) => Maybe<Predicate>;

export const DAY_MS = 86_400_000;

/** The arguments that follow the name of a primary. */
export class Words {
  /** The primary, as it was written. */
  name: Bytes = "";
  readonly #args: readonly Bytes[];
  #at = 0;

  constructor(args: readonly Bytes[]) {
    this.#args = args;
  }

  next(): Bytes | undefined {
    return this.#args[this.#at++];
  }

  take(): Bytes {
    const word = this.next();
    if (word === undefined) throw new Failure(`missing argument to \`${this.name}'`);
    return word;
  }

  invalid(word: Bytes): Failure {
    return new Failure(`invalid argument \`${word}' to \`${this.name}'`);
  }
}

/** The state of one run of find: what its options have set, and what its actions have done. */
export class Search {
  readonly process: Process;
  /** Rounded up, since file times may be finer than the clock. */
  readonly startedMs = Date.now() + 1;
  /** The moment from which the ages of files are counted back. */
  originMs = this.startedMs;
  follow: Follow = "never";
  minDepth = 0;
  maxDepth = Infinity;
  depthFirst = false;
  oneFileSystem = false;
  ignoresVanished = false;
  regexSyntax: RegexSyntax = "emacs";
  rootsFile: Bytes | undefined;
  /** Commands that wait for more arguments, to be run at the end. */
  readonly pending: (() => Promise<void>)[] = [];
  root: Bytes = "";
  pruned = false;
  quitting = false;
  status = 0;
  readonly #outputs = new Map<Bytes, Output>();

  constructor(process: Process) {
    this.process = process;
  }

  async complain(message: Bytes): Promise<false> {
    this.status = 1;
    await this.process.warn(message);
    return false;
  }

  /** Describes a file that a test compares with. */
  statReference(path: Bytes): Promise<Stat> {
    const { fs } = this.process;
    return explain(this.follow === "never" ? fs.lstat(path) : statOrDangling(fs, path), quoteValue(path));
  }

  /** Actions that name the same file share it. */
  async outputTo(path: Bytes): Promise<Output> {
    if (path === "/dev/stdout") return this.process.stdout;
    const output = this.#outputs.get(path) ?? (await explain(this.process.openOutput(path), quoteValue(path)));
    this.#outputs.set(path, output);
    return output;
  }
}
