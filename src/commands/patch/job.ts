import type { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { complete } from "../../base/steps.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { readAllLines, release } from "../diff/lines.ts";
import { explain } from "../shared/failures.ts";
import { LineTable } from "../shared/line-table.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { Draft } from "./apply.ts";
import { type Files, isDangerous, isLinkMode, stripName } from "./files.ts";
import { contextOf, formatReject, type Hunk, reversed } from "./hunks.ts";
import type { PatchOptions } from "./options.ts";
import type { Body, FilePatch, Version } from "./parse.ts";
import { CUT_SHORT } from "./reader.ts";

/** What all the patches of one run share. */
export interface Setup {
  readonly process: Process;
  readonly options: PatchOptions;
  readonly files: Files;
  /** The file named on the command line. */
  readonly target: Bytes | undefined;
  readonly strip: number | undefined;
  readonly fuzz: number;
  say(text: Bytes): Promise<void>;
}

const RULE = "--------------------------\n";

export async function quoteLeadingText({ process, say }: Setup, patch: FilePatch): Promise<void> {
  let count = 0;
  for (const line of patch.leadingLines()) {
    await say(count++ === 0 ? `The text leading up to this was:\n${RULE}|${line}` : `|${line}`);
    await process.tick();
  }
  if (count > 0) await say(RULE);
}

/** Applies the patch for one file. Nobody can be asked, so each question gets its default answer. */
export class FilePatcher {
  readonly #setup: Setup;
  readonly #options: PatchOptions;
  readonly #patch: FilePatch;
  readonly #body: Body;
  readonly #hunks: readonly Hunk[];
  readonly #rejects: Iterable<Bytes>[] = [];
  #reverse: boolean;
  #skipping = false;
  #inexact = false;

  constructor(setup: Setup, patch: FilePatch, body: Body) {
    this.#setup = setup;
    this.#options = setup.options;
    this.#patch = patch;
    this.#body = body;
    this.#hunks = body.hunks;
    this.#reverse = setup.options.reverse;
  }

  /** Gives whether all went well. */
  async run(): Promise<boolean> {
    const { process, target, say } = this.#setup;
    const source = target ?? (await this.#chooseFile());
    if (source === undefined) return this.#notFound();
    if (target === undefined && (await this.#setup.files.escapes(source))) {
      return this.#refuseName(source);
    }
    if (this.#patch.git === "binary")
      return this.#giveUp(`File ${quoteIfNeeded(source)}: git binary diffs are not supported.\n`);
    const stat = await process.fs.tryLstat(source);
    if (stat && stat.kind !== (this.#isLink ? "symlink" : "file")) {
      await say(
        `File ${quoteIfNeeded(source)} is not a ${this.#isLink ? "symbolic link" : "regular file"} -- refusing to patch\n`,
      );
      this.#skipping = true;
      await this.#applyHunks(new LineTable());
      return this.#reportRejects(source);
    }
    await this.#checkExistence(source, stat);
    if (this.#skipping) return this.#giveUp("");
    const destination = this.#options.output ?? this.#movedTo() ?? source;
    if (this.#movedTo() && (await this.#setup.files.escapes(destination))) {
      return this.#refuseName(destination);
    }
    await this.#announce(source, destination);
    const lines = stat ? await explain(this.#read(source), `**** Can't open file ${source} `, 2) : new LineTable();
    const result = await this.#applyHunks(lines);
    const stored = this.#skipping || (await this.#store(source, destination, stat, lines, result));
    release(process, lines);
    return (await this.#reportRejects(destination)) && stored;
  }

  /** The file as the patch expects to find it, and as it leaves it. */
  get #versions(): readonly Version[] {
    return this.#reverse ? this.#patch.versions.toReversed() : this.#patch.versions;
  }

  get #isLink(): boolean {
    return this.#versions.some(({ mode }) => isLinkMode(mode));
  }

  #oriented(hunk: Hunk, reverse = this.#reverse): Hunk {
    return reverse ? reversed(hunk) : hunk;
  }

  /** Whether the first hunk says that the file is empty before (side 0) or after (side 1). */
  #isEmpty(side: number): boolean {
    if (this.#hunks.length === 0) return this.#versions[side].absent === true;
    const hunk = this.#oriented(this.#hunks[0]);
    return hunk.starts[side] === 0 && hunk.sides[side].length === 0;
  }

  #movedTo(): Bytes | undefined {
    const moves = this.#patch.git === "rename" || this.#patch.git === "copy";
    const name = moves ? stripName(this.#versions[1].name, this.#setup.strip) : undefined;
    return name === undefined || isDangerous(name) ? undefined : name;
  }

  /** Of the names in the headers, the simplest that exists; for a patch that makes or removes a file, any. */
  async #chooseFile(): Promise<Bytes | undefined> {
    const { process, strip, say } = this.#setup;
    const written = this.#versions.flatMap(({ name }) => name ?? []);
    const names = new Set(
      (written.length > 0 ? written : [this.#patch.index]).flatMap((name) => stripName(name, strip) ?? []),
    );
    const existing: Bytes[] = [];
    for (const name of names) {
      if (isDangerous(name) && names.delete(name))
        await say(`Ignoring potentially dangerous file name ${quoteIfNeeded(name)}\n`);
      else if (await process.fs.tryLstat(name)) existing.push(name);
    }
    if (this.#movedTo() !== undefined) return existing[0];
    const mayBeMissing = this.#isEmpty(0) || (this.#isEmpty(1) && this.#versions[1].absent);
    const candidates = existing.length > 0 || !mayBeMissing ? existing : [...names];
    const depth = (name: Bytes): number => name.split("/").length;
    return candidates.sort(
      (a, b) => depth(a) - depth(b) || basename(a).length - basename(b).length || a.length - b.length,
    )[0];
  }

  async #notFound(): Promise<false> {
    const { force, batch, silent } = this.#options;
    const advice = this.#setup.strip === undefined ? "you should have used the" : "you used the wrong";
    const problem = `can't find file to patch at input line ${this.#patch.firstLine}\nPerhaps ${advice} -p or --strip option?\n`;
    const outcome =
      force || batch
        ? "No file to patch.  Skipping patch.\n"
        : `File to patch: \nSkip this patch? [y] \n${silent ? "" : "Skipping patch.\n"}`;
    if (!silent) await this.#setup.say(problem);
    await quoteLeadingText(this.#setup, this.#patch);
    return this.#giveUp(outcome);
  }

  async #refuseName(path: Bytes): Promise<false> {
    await this.#setup.say(`Invalid file name ${quoteIfNeeded(path)} -- skipping patch\n`);
    return false;
  }

  async #giveUp(reason: Bytes): Promise<false> {
    const { length } = this.#hunks;
    await this.#setup.say(reason);
    if (this.#body.fault) throw this.#body.fault;
    if (length > 0) await this.#setup.say(`${length} out of ${length} hunk${length === 1 ? "" : "s"} ignored\n`);
    return false;
  }

  async #checkExistence(path: Bytes, stat: Stat | undefined): Promise<void> {
    const [before, after] = this.#versions;
    const filled = stat !== undefined && stat.size > 0;
    const creates = before.absent && this.#isEmpty(0);
    const removesNothing = !this.#isEmpty(0) && this.#isEmpty(1) && (!stat || this.#hunks.length > 0);
    if (!(filled ? creates : removesNothing)) return;
    const action = filled ? "create" : after.absent ? "delete" : "empty out";
    const state = filled ? "already exists" : stat ? "is already empty" : "does not exist";
    const subject = `The next patch${this.#reverse ? ", when reversed," : ""}`;
    await this.#considerReversing(`${subject} would ${action} the file ${quoteIfNeeded(path)},\nwhich ${state}!`);
  }

  async #considerReversing(problem: Bytes): Promise<void> {
    const { forward, force, batch, silent } = this.#options;
    const verb = this.#reverse ? "Ignor" : "Assum";
    let answer = `${verb}e -R? [n] \nApply anyway? [n] \n${silent ? "" : "Skipping patch.\n"}`;
    if (forward) answer = "Skipping patch.\n";
    else if (force) answer = "Applying it anyway.\n";
    else if (batch) answer = `${verb}ing -R.\n`;
    if (forward || !(silent && force)) await this.#setup.say(`${problem}  ${answer}`);
    this.#skipping = forward || !(force || batch);
    if (!this.#skipping && !force) {
      this.#reverse = !this.#reverse;
      this.#inexact = true;
    }
  }

  async #announce(source: Bytes, destination: Bytes): Promise<void> {
    const { silent, dryRun } = this.#options;
    const moved = this.#movedTo() !== undefined;
    const how = !moved ? "read" : this.#patch.git === "copy" ? "copied" : "renamed";
    let origin = source === destination ? "" : ` (${how} from ${source})`;
    if (moved && source === destination)
      origin = ` (already ${how} from ${stripName(this.#versions[0].name, this.#setup.strip)})`;
    const what = `${dryRun ? "checking" : "patching"} ${this.#isLink ? "symbolic link" : "file"}`;
    if (!silent) await this.#setup.say(`${what} ${quoteIfNeeded(destination)}${origin}\n`);
    if (this.#options.verbose) await this.#setup.say("Using Plan A...\n");
  }

  async #read(path: Bytes): Promise<LineTable> {
    const { process } = this.#setup;
    if (!this.#isLink) return readAllLines(process, await process.openInput(path));
    const target = new LineTable();
    target.data.add(await process.fs.readlink(path));
    target.endLine();
    return target;
  }

  async #applyHunks(lines: LineTable): Promise<ByteBuffer> {
    const { process } = this.#setup;
    const { silent, verbose, loose } = this.#options;
    const { cutShort, fault } = this.#body;
    const draft = new Draft(lines, loose);
    for (const [index, written] of this.#hunks.entries()) {
      await process.tick();
      if (cutShort && !fault && index === this.#hunks.length - 1) await this.#setup.say(CUT_SHORT);
      const found = this.#skipping ? undefined : await this.#locate(draft, written, index === 0);
      const hunk = this.#oriented(written);
      const { growth } = draft;
      let outcome: string;
      if (found && (await complete(process, draft.apply(hunk, found.start)))) {
        const { offset } = draft;
        this.#inexact ||= found.fuzz > 0 || offset !== 0;
        if (!verbose && found.fuzz === 0 && offset === 0) continue;
        const fuzz = found.fuzz > 0 ? ` with fuzz ${found.fuzz}` : "";
        outcome = `succeeded at ${found.start + growth + 1}${fuzz}${offset === 0 ? "" : ` (offset ${offset} line${offset === 1 ? "" : "s"})`}`;
      } else {
        this.#inexact = true;
        this.#rejects.push(formatReject(hunk, growth, this.#rejectNotation));
        if (this.#skipping && !verbose) continue;
        const endings = [
          lines.line(Math.min(hunk.starts[0], lines.length - 1)) || undefined,
          hunk.sides[0].line(0) || undefined,
        ].map((line) => line?.endsWith("\r\n"));
        const note = endings.includes(true) && endings.includes(false) ? " (different line endings)" : "";
        outcome = `${this.#skipping ? "ignored" : "FAILED"} at ${hunk.starts[0] + growth + 1}${note}`;
      }
      if (!silent) await this.#setup.say(`Hunk #${index + 1} ${outcome}.\n`);
    }
    if (fault && cutShort) await this.#setup.say(CUT_SHORT);
    if (fault) throw fault;
    return complete(process, draft.finish());
  }

  /** Tries with more and more fuzz. A first hunk that only fits backwards shows that the patch is applied already. */
  async #locate(draft: Draft, hunk: Hunk, isFirst: boolean): Promise<{ start: number; fuzz: number } | undefined> {
    const { process } = this.#setup;
    for (let fuzz = 0; fuzz <= Math.min(this.#setup.fuzz, Math.max(...contextOf(hunk))); fuzz++) {
      const start = await complete(process, draft.locate(this.#oriented(hunk), fuzz));
      if (start !== undefined) return { start, fuzz };
      if (!isFirst || this.#options.force || this.#reverse !== this.#options.reverse) continue;
      const backwards = await complete(process, draft.locate(this.#oriented(hunk, !this.#reverse), fuzz));
      if (backwards === undefined) continue;
      await this.#considerReversing(
        `${this.#reverse ? "Unreversed" : "Reversed (or previously applied)"} patch detected!`,
      );
      return this.#skipping ? undefined : { start: backwards, fuzz };
    }
  }

  /** Gives false if the file should have gone, but is not empty. */
  async #store(
    source: Bytes,
    destination: Bytes,
    stat: Stat | undefined,
    old: LineTable,
    result: ByteBuffer,
  ): Promise<boolean> {
    const { files, process, say } = this.#setup;
    const { dryRun, output, backup, noBackupIfMismatch, backupIfMismatch, removeEmpty, posix } = this.#options;
    const [before, after] = this.#versions;
    const deletes = after.absent === true && this.#isEmpty(1) && !posix && output === undefined;
    const undeletable = deletes && result.length > 0;
    if (undeletable) await say(`Not deleting file ${quoteIfNeeded(destination)} as content differs from patch\n`);
    if (dryRun) return !undeletable;
    if (output !== undefined) {
      await files.collect(output, result.pieces());
      return true;
    }
    const oldMode = stat?.mode ?? 0o666 & ~process.umask;
    if (backup || (this.#inexact && !noBackupIfMismatch && (backupIfMismatch || !posix)))
      await files.backUp(source, old.pieces(), oldMode);
    if (result.length === 0 && (deletes || removeEmpty)) {
      if (stat) await files.remove(source);
    } else if (this.#rejects.length < this.#hunks.length || this.#hunks.length === 0) {
      await files.write(
        destination,
        result.pieces(),
        (after.mode === before.mode && !this.#isLink ? undefined : after.mode) ?? oldMode,
      );
      if (this.#patch.git === "rename" && source !== destination) await files.remove(source);
    }
    return !undeletable;
  }

  get #rejectNotation(): string | undefined {
    return this.#options.rejectFormat ?? this.#patch.notation;
  }

  async #reportRejects(path: Bytes): Promise<boolean> {
    const { files, strip, say } = this.#setup;
    if (this.#rejects.length === 0) return true;
    const { dryRun, rejectFile = `${path}.rej` } = this.#options;
    const { length } = this.#hunks;
    const saves = !dryRun && rejectFile !== "-" && path !== "-";
    const tally = `${this.#rejects.length} out of ${length} hunk${length === 1 ? "" : "s"} ${this.#skipping ? "ignored" : "FAILED"}`;
    await say(`${tally}${saves ? ` -- saving rejects to file ${quoteIfNeeded(rejectFile)}` : ""}\n`);
    const marks = this.#rejectNotation === "unified" ? ["---", "+++"] : ["***", "---"];
    const header = this.#versions.map(
      ({ name, time = "" }, side) => `${marks[side]} ${stripName(name, strip) ?? "/dev/null"}${time}\n`,
    );
    if (saves) await files.collect(rejectFile, flattened([header, ...this.#rejects]));
    return false;
  }
}

function* flattened(parts: readonly Iterable<Bytes>[]): Generator<Bytes> {
  for (const part of parts) yield* part;
}
