import { type Bytes, encode, toBuffer } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { Sink, Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Input } from "../../kernel/streams.ts";
import { Rule } from "../shared/ignore-rules.ts";
import type { Entry } from "../shared/walk.ts";
import { type RgArguments, RgError } from "./options.ts";

const DECOMPRESSORS: ReadonlyMap<string, string> = new Map(
  Object.entries({ gz: "gzip", tgz: "gzip", bz2: "bzip2", xz: "xz", lz4: "lz4", zst: "zstd", br: "brotli" }),
);
const BYTE_ORDER_MARKS = [
  ["\xff\xfe", "utf-16le"],
  ["\xfe\xff", "utf-16be"],
];
const UTF8_MARK = "\xef\xbb\xbf";
const ANY_MARK = new RegExp(`^(?:${[UTF8_MARK, ...BYTE_ORDER_MARKS.map(([mark]) => mark)].join("|")})`);

/** Gets at the text of files: through --pre, a decompressor or another encoding. */
export class Content {
  readonly #process: Process;
  readonly #options: RgArguments["options"];
  readonly #preRules: readonly Rule[];
  readonly #encoding: string | undefined;

  constructor(process: Process, { options }: RgArguments) {
    this.#process = process;
    this.#options = options;
    this.#preRules = options.preGlob.map((glob) => new Rule(glob, false));
    const { encoding = "auto" } = options;
    try {
      this.#encoding = encoding === "auto" || encoding === "none" ? undefined : new TextDecoder(encoding).encoding;
    } catch {
      throw new RgError(`grep config error: unknown encoding: ${encoding}`);
    }
  }

  /** All of a short file, if it can be had at once and is searched as it is. */
  peek(entry: Entry): Bytes | undefined {
    return this.#commandFor(entry.path) ? undefined : entry.peek();
  }

  /** Whether `chunks` would give a text unchanged. */
  isPlain(text: Bytes): boolean {
    return this.#encoding === undefined && !ANY_MARK.test(text);
  }

  /** `text` is what `peek` gave. */
  async open({ path }: Entry, text: Bytes | undefined): Promise<Input> {
    const process = this.#process;
    const command = this.#commandFor(path);
    if (!command) return text === undefined ? process.openInput(path) : new Input(process, new Source(text));
    let printed = "";
    const stdout = new Sink((data) => {
      process.system.memory.require(printed.length + data.length);
      printed += data;
    });
    const input = await process.openInput(path);
    const status = await process.spawn(command, { stdin: input.file, stdout });
    input.close();
    if (status !== 0) throw new SystemError("EIO", path, `preprocessor command failed: '${command.join(" ")}'`);
    return new Input(process, new Source(printed));
  }

  /** Chunks of whole lines in UTF-8, or with `whole` one chunk. */
  async *chunks(input: Input, separator: Bytes, whole: boolean): AsyncGenerator<Bytes> {
    let chunk = await input.readLines(separator);
    const sniffs = this.#options.encoding !== "none";
    const encoding = (sniffs && BYTE_ORDER_MARKS.find(([mark]) => chunk.startsWith(mark))?.[1]) || this.#encoding;
    if (whole || encoding) chunk += await this.#readRest(input);
    if (encoding) chunk = encode(new TextDecoder(encoding).decode(toBuffer(chunk)));
    else if (sniffs && chunk.startsWith(UTF8_MARK)) chunk = chunk.slice(UTF8_MARK.length);
    for (; chunk !== ""; chunk = await input.readLines(separator)) yield chunk;
  }

  async #readRest(input: Input): Promise<Bytes> {
    const rest = await input.readAll();
    this.#process.hold(-rest.length);
    return rest;
  }

  #commandFor(path: Bytes): Bytes[] | undefined {
    const { pre, unzip } = this.#options;
    const rule = this.#preRules.findLast((candidate) => candidate.matches(path.split("/"), false));
    if (pre && (rule ? !rule.negated : this.#preRules.every(({ negated }) => negated))) return [pre, path];
    const decompressor = unzip ? DECOMPRESSORS.get(path.slice(path.lastIndexOf(".") + 1)) : undefined;
    return decompressor ? [decompressor, "-d", "-c"] : undefined;
  }
}
