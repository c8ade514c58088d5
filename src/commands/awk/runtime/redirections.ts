import type { Bytes } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import { systemError } from "../../../kernel/errno.ts";
import { APPEND, OVERWRITE } from "../../../kernel/filesystem.ts";
import { launch, type SpawnOptions } from "../../../kernel/gate.ts";
import { createPipe } from "../../../kernel/pipe.ts";
import type { Process } from "../../../kernel/process.ts";
import { Input, type Output } from "../../../kernel/streams.ts";
import type { Redirect } from "../syntax/ast.ts";
import { RecordReader } from "./reader.ts";
import type { Runtime } from "./runtime.ts";
import { AwkError } from "./values.ts";

type Mode = Redirect["mode"];

export interface Writer {
  write(data: Bytes): Maybe<void>;
}

/** A file or a command that is open under a name. */
interface Stream {
  output?: Output | undefined;
  reader?: RecordReader | undefined;
  child?: Process;
}

/** The files and commands that `print` and `getline` have opened. */
export class Redirections {
  /** Where a plain `print` goes. */
  standardOutput: Writer;
  readonly #runtime: Runtime;
  readonly #process: Process;
  readonly #standardError: Writer = { write: (data) => this.#process.printError(data) };
  readonly #written = new Map<Bytes, Stream>();
  readonly #read = new Map<Bytes, Stream>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#process = runtime.process;
    this.standardOutput = runtime.process.stdout;
  }

  writer(name: Bytes, mode: Mode): Maybe<Writer> {
    if (name === "/dev/stdout" || name === "-") return this.#process.stdout;
    if (name === "/dev/stderr") return this.#standardError;
    return this.#written.get(name)?.output ?? this.#openWriter(name, mode);
  }

  /** Gives undefined, and sets ERRNO, if the file cannot be opened. */
  reader(name: Bytes, mode: Mode): Maybe<RecordReader | undefined> {
    return this.#read.get(name)?.reader ?? this.#openReader(name, mode);
  }

  async #openWriter(name: Bytes, mode: Mode): Promise<Writer> {
    this.#check(name, mode);
    if (mode === "|&" && this.#written.has(name))
      throw new AwkError("print: attempt to write to closed write end of two-way pipe");
    if (mode[0] === "|") this.#start(name, true, mode === "|&");
    else {
      const output = await this.#process.openOutput(name, mode === ">" ? OVERWRITE : APPEND).catch((error: unknown) => {
        throw new AwkError(`cannot redirect to \`${name}': ${systemError(error).message}`);
      });
      this.#written.set(name, { output });
    }
    return this.writer(name, mode);
  }

  async #openReader(name: Bytes, mode: Mode): Promise<RecordReader | undefined> {
    this.#check(name, mode);
    if (mode[0] === "|") return this.#start(name, mode === "|&", true).reader;
    try {
      const reader = await this.#runtime.input.open(name);
      this.#read.set(name, { reader });
      return reader;
    } catch (error) {
      this.#runtime.global("ERRNO").set(systemError(error).message);
      return undefined;
    }
  }

  #check(name: Bytes, mode: Mode): void {
    if (this.#runtime.modes.sandbox) throw new AwkError("redirection not allowed in sandbox mode");
    if (name === "") throw new AwkError(`expression for \`${mode}' redirection has null string value`);
  }

  #start(command: Bytes, writes: boolean, reads: boolean): Stream {
    const process = this.#process;
    const toChild = writes ? createPipe() : undefined;
    const fromChild = reads ? createPipe() : undefined;
    const output = toChild && process.outputTo(process.own(toChild.writer));
    const reader = fromChild && new RecordReader(this.#runtime, new Input(process, process.own(fromChild.reader)));
    try {
      const stream = {
        output,
        reader,
        child: this.#launch(command, { stdin: toChild?.reader, stdout: fromChild?.writer }),
      };
      if (writes) this.#written.set(command, stream);
      if (reads) this.#read.set(command, stream);
      return stream;
    } finally {
      toChild?.reader.release();
      fromChild?.writer.release();
    }
  }

  /** A command sees what the program has made of ENVIRON. */
  #launch(command: Bytes, options?: SpawnOptions): Process {
    const { cells } = this.#runtime.global("ENVIRON").array();
    const env = new Map([...cells].map(([name, cell]) => [String(name), this.#runtime.text(cell.get())]));
    return launch(this.#process, ["sh", "-c", command], { ...options, env });
  }

  async system(command: Bytes): Promise<number> {
    if (this.#runtime.modes.sandbox) throw new AwkError("'system' function not allowed in sandbox mode");
    await this.#process.flush();
    return this.#statusOf(this.#launch(command));
  }

  /** Death by a signal is 256 and the signal's number. */
  async #statusOf(child: Process): Promise<number> {
    return (await this.#process.waitFor(child)) + (child.stopped ? 128 : 0);
  }

  /** Gives 0, or -1 if nothing of that name is open. */
  async flush(name: Bytes): Promise<number> {
    await this.#process.flush();
    if (["", "/dev/stdout", "/dev/stderr"].includes(name) || this.#written.has(name)) return 0;
    await this.#runtime.warn(`fflush: \`${name}' is not an open file, pipe or co-process`);
    return -1;
  }

  /** Gives a command's exit status, 0 for a file, or -1 if nothing of that name is open. */
  async close(name: Bytes, writingEndOnly = false): Promise<number> {
    const stream = this.#written.get(name) ?? this.#read.get(name);
    if (!stream) {
      this.#runtime.global("ERRNO").set("close of redirection that was never opened");
      return name === "/dev/stdout" || name === "/dev/stderr" ? 0 : -1;
    }
    await stream.output?.close();
    stream.output = undefined;
    if (writingEndOnly && stream.reader) return 0;
    stream.reader?.input.close();
    for (const streams of [this.#written, this.#read]) if (streams.get(name) === stream) streams.delete(name);
    return stream.child ? this.#statusOf(stream.child) : 0;
  }

  /** The newest first. As in gawk, what the commands then print comes before what is still buffered. */
  async closeAll(): Promise<void> {
    const { stdout } = this.#process;
    const buffered = stdout.takePending();
    for (const streams of [this.#written, this.#read])
      for (const name of [...streams.keys()].reverse()) await this.close(name);
    await stdout.write(buffered);
  }
}
