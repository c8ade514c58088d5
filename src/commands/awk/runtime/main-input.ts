import type { Bytes } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import { SystemError, systemError } from "../../../kernel/errno.ts";
import { expandString } from "../syntax/lexer.ts";
import { RecordReader } from "./reader.ts";
import type { Runtime } from "./runtime.ts";
import type { Cell } from "./storage.ts";
import { AwkError, StrNum, toNumber } from "./values.ts";

const ASSIGNMENT = /^([A-Za-z_]\w*(?:::\w+)?)=(.*)$/s;

/** What happens around each file. */
export interface FileHooks {
  /** Gives false to have the file skipped. */
  begin(name: Bytes, readable: boolean): Promise<boolean>;
  end(name: Bytes): Promise<void>;
}

/** The records of the files that ARGV names, one after another. It keeps NR, FNR and FILENAME. */
export class MainInput {
  hooks: FileHooks | undefined;
  readonly #runtime: Runtime;
  readonly #total: Cell;
  readonly #inFile: Cell;
  #reader: RecordReader | undefined;
  #standard: RecordReader | undefined;
  #name: Bytes = "";
  #index = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#total = runtime.global("NR");
    this.#inFile = runtime.global("FNR");
  }

  /** Gives undefined after the last record of the last file. */
  next(): Maybe<Bytes | undefined> {
    const record = this.#reader?.next();
    return typeof record === "string" ? this.#count(record) : this.#nextAfter(record);
  }

  /** Whether the last record is known to hold no blanks but spaces. */
  get onlySpaces(): boolean {
    return this.#reader?.onlySpaces === true;
  }

  async #nextAfter(pending: Maybe<Bytes | undefined>): Promise<Bytes | undefined> {
    let record = await pending;
    while (record === undefined) {
      await this.endFile();
      const name = await this.#nextName();
      if (name === undefined) return undefined;
      await this.#begin(name);
      record = await this.#reader?.next();
    }
    return this.#count(record);
  }

  #count(record: Bytes): Bytes {
    this.#total.add(1);
    this.#inFile.add(1);
    return record;
  }

  async endFile(): Promise<void> {
    if (!this.#reader) return;
    this.#reader.input.close();
    this.#reader = undefined;
    await this.hooks?.end(this.#name);
  }

  /** After `exit`, nothing more is read. */
  abandon(): void {
    this.#reader = undefined;
    this.#index = Infinity;
  }

  /** Opens a file for records. Standard input has one reader, whatever it is called. */
  async open(name: Bytes): Promise<RecordReader> {
    const { process } = this.#runtime;
    if (name === "-" || name === "/dev/stdin") {
      this.#standard ??= new RecordReader(this.#runtime, process.stdin);
      return this.#standard;
    }
    const input = await process.openInput(name);
    if (input.file.kind !== "directory") return new RecordReader(this.#runtime, input);
    input.close();
    throw new SystemError("EISDIR");
  }

  /** Carries out `name=value`, and says whether the word had that form. */
  async assign(word: Bytes): Promise<boolean> {
    const [, name, text] = ASSIGNMENT.exec(word) ?? [];
    if (name) this.#runtime.global(name).set(new StrNum(await this.expand(text)));
    return name !== undefined;
  }

  /** Expands the escapes in a value from the command line. */
  async expand(text: Bytes): Promise<Bytes> {
    const warnings = new Set<Bytes>();
    const value = expandString(text, (warning) => warnings.add(warning));
    for (const warning of warnings) await this.#runtime.process.warn(warning);
    return value;
  }

  async #nextName(): Promise<Bytes | undefined> {
    const runtime = this.#runtime;
    while (++this.#index < toNumber(runtime.global("ARGC").get())) {
      await runtime.tick();
      const word = runtime.text(runtime.global("ARGV").array().cells.get(this.#index)?.get() ?? "");
      if (word === "" || (await this.assign(word))) continue;
      runtime.global("ARGIND").set(this.#index);
      return word;
    }
    return this.#name === "" && this.#index < Infinity ? "-" : undefined;
  }

  async #begin(name: Bytes): Promise<void> {
    const runtime = this.#runtime;
    this.#name = name;
    const opened = await this.open(name).catch(systemError);
    const failed = opened instanceof SystemError;
    runtime.global("FILENAME").set(name);
    runtime.global("ERRNO").set(failed ? opened.message : "");
    this.#inFile.set(0);
    const wanted = (await this.hooks?.begin(name, !failed)) ?? true;
    if (!failed) {
      this.#reader = opened;
      if (!wanted) await this.endFile();
    } else if (wanted) {
      if (opened.code !== "EISDIR") throw new AwkError(`cannot open file \`${name}' for reading: ${opened.message}`);
      await runtime.warn(`command line argument \`${name}' is a directory: skipped`);
    }
  }
}
