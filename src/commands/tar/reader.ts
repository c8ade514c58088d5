import { type Bytes, beforeNul } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Input } from "../../kernel/streams.ts";
import { readExactly } from "../compression/read-exactly.ts";
import {
  BLOCK,
  decodeHeader,
  decodePax,
  EXTENDED,
  GLOBAL,
  LONG_LINK,
  LONG_NAME,
  type Member,
  padding,
} from "./header.ts";
import type { TarContext } from "./job.ts";
import { unrecoverable } from "./options.ts";

/** Bounds what a crafted archive can make it keep, and work on in one step. */
const LARGEST_EXTENSION = 256 * 1024;
const LONGEST_NAME = 8192;
export const NOT_AN_ARCHIVE = "This does not look like a tar archive";
const TRUNCATED = "Unexpected EOF in archive";

/** Reads the members of a plain archive one after another. */
export class ArchiveReader {
  /** Where the last member ends. */
  end = 0;
  readonly #job: TarContext;
  readonly #input: Input;
  #offset = 0;
  #unreadData = 0;
  #global: Partial<Member> = {};

  constructor(job: TarContext, input: Input) {
    this.#job = job;
    this.#input = input;
  }

  get sawNothing(): boolean {
    return this.#offset === 0;
  }

  /** The next member, or undefined at the end. The data of the one before is passed over if it was not read. */
  async next(): Promise<Member | undefined> {
    let overrides: Partial<Member> = {};
    for (;;) {
      await this.copyData();
      const header = await this.#nextHeader();
      if (!header) return undefined;
      if (![LONG_NAME, LONG_LINK, EXTENDED, GLOBAL].includes(header.type)) {
        const member = { ...header, ...this.#global, ...overrides };
        if (Math.max(member.name.length, member.link.length) > LONGEST_NAME)
          throw unrecoverable("Member name is too long");
        this.#unreadData = member.size;
        return member;
      }
      if (header.size > LARGEST_EXTENSION) throw unrecoverable("Extended header is too large");
      let data = "";
      this.#unreadData = header.size;
      await this.copyData((chunk) => {
        data += chunk;
      });
      if (header.type === GLOBAL) this.#global = { ...this.#global, ...decodePax(data) };
      else if (header.type === EXTENDED) overrides = { ...overrides, ...decodePax(data) };
      else overrides = { ...overrides, [header.type === LONG_NAME ? "name" : "link"]: beforeNul(data) };
    }
  }

  /** Reads the data of the current member. */
  async copyData(write?: (data: Bytes) => Maybe<void>): Promise<void> {
    for (let left = this.#unreadData + padding(this.#offset + this.#unreadData).length; left > 0; ) {
      const chunk = await this.#input.read(Math.min(left, CHUNK_SIZE));
      if (chunk === "") {
        if (write) await this.#job.report.error(TRUNCATED);
        throw unrecoverable(TRUNCATED);
      }
      const data = chunk.slice(0, this.#unreadData);
      left -= chunk.length;
      this.#offset += chunk.length;
      this.#unreadData -= data.length;
      await write?.(data);
    }
    this.end = this.#offset;
  }

  async #nextHeader(): Promise<Member | undefined> {
    const { report, options } = this.#job;
    for (let lost = false; ; ) {
      const block = await readExactly(this.#input, BLOCK);
      const first = this.#offset === 0;
      this.#offset += block.length;
      if (block.length === BLOCK && !/[^\0]/.test(block)) {
        if (options.ignoreZeros) continue;
        return undefined;
      }
      const header = block.length === BLOCK ? decodeHeader(block) : undefined;
      if (header || block === "") return header;
      if (first) await report.error(NOT_AN_ARCHIVE);
      if (block.length < BLOCK) return undefined;
      if (!lost) await report.error("Skipping to next header");
      lost = true;
    }
  }
}
