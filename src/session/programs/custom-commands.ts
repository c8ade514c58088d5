import type { Buffer } from "#runtime/buffer";
import { type Bytes, decode, encode, toBuffer, toBytes } from "../../base/bytes.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { launch } from "../../kernel/gate.ts";
import { Sink, Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure, Halt } from "../../kernel/unwind.ts";
import { nestedShell } from "../../shell/index.ts";
import { AppFiles, type BashFiles } from "../files/app-files.ts";

/** A command of the app's own. It gives its exit code, or nothing for 0. If it throws, it fails with the message. */
// biome-ignore lint/suspicious/noConfusingVoidType: a command with no `return` must be accepted
export type CustomCommand = (context: CommandContext) => number | void | Promise<number | void>;

export interface DescribedCommand {
  /** A line for the model: what the command does, and its arguments. */
  readonly description?: string;
  readonly run: CustomCommand;
}

export interface CommandContext {
  /** Without the command's name. */
  readonly args: string[];
  readonly cwd: string;
  /** The exported variables. */
  readonly env: Record<string, string>;
  readonly stdin: CommandInput;
  readonly stdout: CommandOutput;
  readonly stderr: CommandOutput;
  /** Relative paths start at `cwd`. */
  readonly fs: BashFiles;
  /** Aborts when the command is killed or the run is stopped. */
  readonly signal: AbortSignal;
  /** Runs a script in a child shell, within the call's limits and policy. `env` adds to the exported variables. */
  exec(script: string, options?: ChildOptions): Promise<ChildResult>;
}

export interface ChildOptions {
  cwd?: string;
  env?: Readonly<Record<string, string>>;
  stdin?: string | Uint8Array;
}

export interface ChildResult {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** Iterate for the chunks as they come, or take all that is left at once. */
export interface CommandInput extends AsyncIterable<Uint8Array> {
  text(): Promise<string>;
  bytes(): Promise<Uint8Array>;
}

export interface CommandOutput {
  /** Settles when the reader has room for more. Rejects once the command is stopped, or nobody reads any more. */
  write(data: string | Uint8Array): Promise<void>;
}

export async function runCustom(process: Process, command: CustomCommand | DescribedCommand): Promise<number> {
  const outputs = new Outputs(process);
  try {
    // The command may use the app's volumes directly.
    const syncing = process.system.syncMounts();
    if (syncing instanceof Promise) await process.wait(syncing);
    const context = contextFor(process, outputs);
    const running = Promise.resolve(typeof command === "function" ? command(context) : command.run(context));
    const code = await process.wait(running.finally(() => void process.system.syncMounts()));
    await outputs.settled();
    return typeof code === "number" ? code & 0xff : 0;
  } catch (error) {
    process.checkAlive();
    if (error instanceof Halt) throw error;
    throw new Failure(encode(error instanceof Error ? error.message : describeThrown(error)));
  }
}

function contextFor(process: Process, outputs: Outputs): CommandContext {
  const readAll = async (): Promise<Buffer<ArrayBuffer>> => toBuffer(await process.stdin.readAll());
  return {
    args: process.argv.slice(1).map(decode),
    cwd: decode(process.cwd),
    env: Object.fromEntries([...process.env].map(([name, value]) => [decode(name), decode(value)])),
    stdin: {
      bytes: readAll,
      text: async () => (await readAll()).toString(),
      async *[Symbol.asyncIterator]() {
        const { stdin } = process;
        for (let chunk = await stdin.read(); chunk !== ""; chunk = await stdin.read()) yield toBuffer(chunk);
      },
    },
    stdout: { write: (data) => outputs.write(1, data) },
    stderr: { write: (data) => outputs.write(2, data) },
    fs: new AppFiles(process.system, () => process.fs),
    signal: process.signal,
    exec(script, options = {}) {
      const running = runChild(process, script, options);
      // A stopped run rejects this even if the app does not wait for it.
      running.catch(() => undefined);
      return running;
    },
  };
}

async function runChild(process: Process, script: string, options: ChildOptions): Promise<ChildResult> {
  process.checkAlive();
  const written: Record<"stdout" | "stderr", Bytes> = { stdout: "", stderr: "" };
  const collect = (stream: keyof typeof written): Sink =>
    new Sink((data) => {
      process.system.memory.require(written.stdout.length + written.stderr.length + data.length);
      written[stream] += data;
    });
  const env = new Map(process.env);
  for (const [name, value] of Object.entries(options.env ?? {})) env.set(encode(name), encode(value));
  const cwd = options.cwd === undefined ? undefined : await process.fs.realpath(encode(options.cwd));
  const streams = {
    stdin: new Source(toBytes(options.stdin ?? "")),
    stdout: collect("stdout"),
    stderr: collect("stderr"),
  };
  // A workspace's PATH would find the host's bash, which has neither the app's commands nor the gate.
  const child = launch(process, ["bash", "-c", encode(script)], { command: nestedShell, env, cwd, ...streams });
  const exitCode = await process.waitFor(child);
  return { stdout: decode(written.stdout), stderr: decode(written.stderr), exitCode };
}

/** A write that the app does not wait for may fail too: that fails the command, and is no unhandled rejection. */
class Outputs {
  readonly #process: Process;
  readonly #pending = new Set<Promise<void>>();

  constructor(process: Process) {
    this.#process = process;
  }

  write(fd: number, data: string | Uint8Array): Promise<void> {
    const writing = (async () => this.#process.write(fd, toBytes(data)))();
    this.#pending.add(writing);
    writing.then(
      () => this.#pending.delete(writing),
      () => undefined,
    );
    return writing;
  }

  async settled(): Promise<void> {
    await Promise.all(this.#pending);
  }
}
