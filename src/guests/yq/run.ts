import { type Bytes, decode, decodeLossless, encode, encodeLossless } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe, repeat } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import { OVERWRITE } from "../../kernel/filesystem.ts";
import type { KernelClient } from "../bridge/client.ts";
import type { Start } from "../bridge/protocol.ts";
import type { Context, Surroundings } from "./expression/context.ts";
import { evaluate } from "./expression/evaluate.ts";
import { type Expression, parseExpression } from "./expression/parse.ts";
import { PARSER_OVERHEAD, readDocuments, writeDocument } from "./formats/index.ts";
import { allocations, Node, YqError } from "./node.ts";
import type { Task } from "./task.ts";

const READ_SIZE = 1024 * 1024;
const GROWTH_STEP = 4 * 1024 * 1024;

/** One run of yq, in its worker. */
export class Run {
  readonly #kernel: KernelClient;
  readonly #task: Task;
  readonly #surroundings: Surroundings;
  readonly #blocks: boolean;
  /** The memory that the session has been charged for. */
  #charged = 0;
  #lastDocument: string | undefined;
  #hasResult = false;
  #filesWritten = 0;

  constructor(kernel: KernelClient, { argv, env }: Start, blocks: boolean) {
    this.#kernel = kernel;
    this.#task = JSON.parse(argv[0]);
    this.#blocks = blocks;
    this.#surroundings = {
      env: new Map(env.map(([name, value]) => [decode(name), decode(value)])),
      load: (path) => {
        if (!blocks) throw new YqError("load is not available in a browser");
        return decodeLossless(this.#read(encode(path)) as Bytes);
      },
    };
  }

  async complete(): Promise<void> {
    allocations.bytes = 0;
    allocations.onGrowth = () => this.#blocks && this.#charge();
    try {
      await this.#evaluateFiles(parseExpression(decode(this.#task.expression)));
      if (this.#task.exitStatus && !this.#hasResult) throw new YqError("no matches found");
      this.#kernel.exit(0);
    } catch (error) {
      await this.#kernel.call("write", 2, `Error: ${encode(error instanceof Error ? error.message : String(error))}\n`);
      this.#kernel.exit(1);
    }
  }

  async #evaluateFiles(expression: Expression): Promise<void> {
    const { files, together, input, frontMatter } = this.#task;
    const all: Node[] = [];
    let body = "";
    for (const [fileIndex, file] of files.entries()) {
      let text = decodeLossless(await this.#read(file));
      if (frontMatter) [text, body] = splitFrontMatter(text);
      allocations.bytes += text.length * PARSER_OVERHEAD[input];
      await this.#charge();
      const documents = parse(file, () => readDocuments(text, input));
      for (const [index, document] of documents.entries()) {
        document.origin = { file: decode(file), fileIndex, index };
        all.push(document);
        if (!together) await this.#print(expression, [document]);
      }
    }
    if (together || all.length === 0) await this.#print(expression, all.length > 0 ? all : [Node.scalar("!!null", "")]);
    if (frontMatter === "process") await this.#kernel.print(encodeLossless(body));
  }

  async #print(expression: Expression, nodes: Node[]): Promise<void> {
    const task = this.#task;
    const before = allocations.bytes;
    const context = { ...this.#surroundings, nodes, variables: new Map(), readOnly: false, together: task.together };
    const results = evaluate(expression, context);
    const evaluated = allocations.bytes;
    for (const result of results) {
      const { fileIndex = 0, index = 0 } = result.root.origin ?? nodes[0].origin ?? {};
      const document = `${fileIndex}:${index}`;
      const text = writeDocument(result, task);
      const isNext = this.#lastDocument !== undefined && this.#lastDocument !== document;
      const separator = isNext && task.separators && task.output === "yaml" && !text.startsWith("---\n") ? "---\n" : "";
      this.#lastDocument = document;
      this.#hasResult ||= result.isTruthy;
      const data = encodeLossless(separator + text.replace(/\n$/, task.terminator));
      await (task.split ? this.#save(data, task.split, { ...context, nodes: [result] }) : this.#kernel.print(data));
      allocations.bytes = evaluated;
    }
    // What one document's results took is garbage by now.
    allocations.bytes = before;
  }

  /** Writes one result to the file that the expression `naming` gives for it. */
  async #save(data: Bytes, naming: Bytes, context: Context): Promise<void> {
    const variables = new Map([["index", [Node.of(this.#filesWritten++)]]]);
    const [name] = evaluate(parseExpression(decode(naming)), { ...context, variables, readOnly: true });
    const stem = encode(name?.value ?? "");
    const suffix = { json: "json", props: "properties" }[this.#task.output as string] ?? "yml";
    const path = /\.[a-z\d]+$/i.test(stem) ? stem : `${stem}.${suffix}`;
    const kernel = this.#kernel;
    // If a directory cannot be made, opening the file says why.
    for (const { index } of path.matchAll(/\//g))
      await attempt(
        () => kernel.call("mkdir", path.slice(0, index), 0o750),
        () => undefined,
      );
    const { fd } = await kernel.call("open", path, OVERWRITE);
    await kernel.call("write", fd, data);
    await kernel.call("close", fd);
  }

  #charge(): Maybe<void> {
    const more = allocations.bytes - this.#charged;
    if (more < GROWTH_STEP) return;
    this.#charged += more;
    return this.#kernel.call("grow", more);
  }

  #read(path: Bytes): Maybe<Bytes> {
    const kernel = this.#kernel;
    const readFrom = (fd: number): Maybe<Bytes> => {
      let data = "";
      const take = (chunk: Bytes): Maybe<boolean> => {
        data += chunk;
        allocations.bytes += chunk.length;
        return andThen(this.#charge(), () => chunk !== "");
      };
      const reading = repeat(() => andThen(kernel.call("read", fd, READ_SIZE), take));
      return andThen(reading, () => (fd === 0 ? data : andThen(kernel.call("close", fd), () => data)));
    };
    return attempt(
      () => (path === "-" ? readFrom(0) : andThen(kernel.call("open", path, { read: true }), ({ fd }) => readFrom(fd))),
      (error) => {
        throw error instanceof SystemError
          ? new YqError(`open ${decode(path)}: ${error.message.toLowerCase()}`)
          : error;
      },
    );
  }
}

function parse(file: Bytes, read: () => Node[]): Node[] {
  try {
    return read();
  } catch (error) {
    throw error instanceof YqError ? new YqError(`bad file '${decode(file)}': ${error.message}`) : error;
  }
}

/** The header runs up to the second line of dashes. */
function splitFrontMatter(text: string): [header: string, body: string] {
  const end = text.indexOf("\n---", 1) + 1 || text.length;
  return [text.slice(0, end), text.slice(end)];
}
