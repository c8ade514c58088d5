import EventEmitter from "events/events.js";
import { Buffer, bytesOf, decoded } from "./buffer.ts";
import { lacking } from "./errors.ts";
import { call, request } from "./host.ts";
import { nextTick } from "./loop.ts";
import { elapsed, process, signalNamed } from "./process.ts";
import { readChunk, readerOf, stream } from "./streams.ts";
import { util } from "./util.ts";

type Stdio = string | number | { fd: number } | null | undefined;

interface Options {
  cwd?: string;
  env?: Record<string, unknown>;
  stdio?: Stdio | Stdio[];
  shell?: boolean | string;
  input?: unknown;
  encoding?: string;
  timeout?: number;
  killSignal?: string;
}

type Done = (error: Error | null, stdout: unknown, stderr: unknown) => void;

const WAIT_EVERY_MS = 2;

/** Sorts the arguments that may each be left out. */
function sorted(rest: unknown[]) {
  return {
    args: (rest.find(Array.isArray) ?? []).map(String) as string[],
    options: (rest.find((value) => value && typeof value === "object" && !Array.isArray(value)) ?? {}) as Options,
    done: rest.find((value) => typeof value === "function") as Done | undefined,
  };
}

/** Starts a program, and gives our end of each of its pipes. */
function start(syscall: string, file: string, args: string[], options: Options) {
  const { shell, stdio, cwd, env = process.env } = options;
  const argv = shell ? [shell === true ? "/bin/sh" : shell, "-c", [file, ...args].join(" ")] : [file, ...args];
  const missing = (): Error =>
    Object.assign(new Error(`${syscall} ${argv[0]} ENOENT`), {
      errno: -2,
      code: "ENOENT",
      syscall: `${syscall} ${argv[0]}`,
      path: argv[0],
      spawnargs: args,
    });
  const program = cwd && /^[^/].*\//.test(argv[0]) ? `${cwd}/${argv[0]}` : argv[0];
  if (!call("which", program, env.PATH === undefined ? null : String(env.PATH))) return missing();
  const ours: (number | undefined)[] = [];
  const lent: number[] = [];
  const fds = [0, 1, 2].map((fd) => {
    const kind = (Array.isArray(stdio) ? stdio[fd] : stdio) ?? "pipe";
    if (typeof kind !== "string") return [fd, typeof kind === "number" ? kind : kind.fd] as const;
    if (kind === "inherit") return [fd, fd] as const;
    const ends = kind === "ignore" ? [call("open", "/dev/null", { read: true, write: true }).fd] : call("pipe");
    if (fd > 0) ends.reverse();
    lent.push(ends[0]);
    ours[fd] = ends[1];
    return [fd, ends[0]] as const;
  });
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)] as const],
  );
  try {
    return { pid: call("spawn", argv, { cwd, env: variables, fds }), ours };
  } catch {
    for (const fd of ours) if (fd !== undefined) call("close", fd);
    return missing();
  } finally {
    for (const fd of lent) call("close", fd);
  }
}

const outcome = (exit: { status: number; signal?: string }) =>
  exit.signal ? { status: null, signal: `SIG${exit.signal}` } : { status: exit.status, signal: null };

function spawnSync(file: string, ...rest: unknown[]) {
  const { args, options } = sorted(rest);
  const child = start("spawnSync", file, args, options);
  if (child instanceof Error)
    return { error: child, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  const [input, ...outputs] = [0, 1, 2].map((fd) => child.ours[fd]);
  if (input !== undefined) {
    if (options.input) request("writeBehind", [input], bytesOf(options.input));
    call("close", input);
  }
  const deadline = options.timeout ? elapsed() + options.timeout : undefined;
  const left = (): number | null => (deadline === undefined ? null : Math.max(0, deadline - elapsed()));
  const chunks = new Map(outputs.flatMap((fd) => (fd === undefined ? [] : [[fd, [] as Buffer[]] as const])));
  const open = new Set(chunks.keys());
  while (open.size > 0 && left() !== 0) {
    for (const fd of call("poll", [...open], left())) {
      const chunk = readChunk(fd);
      if (chunk.length > 0) chunks.get(fd)?.push(chunk);
      else open.delete(fd);
    }
  }
  const exit = call("wait", child.pid, left());
  if (!exit) call("kill", child.pid, signalNamed(options.killSignal));
  const ended = outcome(exit ?? call("wait", child.pid, null) ?? { status: 1 });
  for (const fd of chunks.keys()) call("close", fd);
  const [stdout, stderr] = outputs.map((fd) =>
    fd === undefined ? null : decoded(Buffer.concat(chunks.get(fd) ?? []), options.encoding),
  );
  const late = !exit && {
    error: Object.assign(new Error(`spawnSync ${options.shell ? "/bin/sh" : file} ETIMEDOUT`), {
      errno: -110,
      code: "ETIMEDOUT",
    }),
  };
  return { ...late, ...ended, output: [null, stdout, stderr], pid: child.pid, stdout, stderr };
}

function execFileSync(file: string, ...rest: unknown[]): unknown {
  const { args, options } = sorted(rest);
  const { error, ...result } = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length) request("write", [2], bytesOf(result.stderr));
  if (!error && result.status === 0) return result.stdout;
  const details = result.stderr?.length ? `\n${result.stderr}` : "";
  throw Object.assign(error ?? new Error(`Command failed: ${[file, ...args].join(" ")}${details}`), result);
}

function writerOf(fd: number) {
  return new stream.Writable({
    write(chunk, _, done) {
      request("writeBehind", [fd], chunk);
      done();
    },
    destroy(error, done) {
      call("close", fd);
      done(error);
    },
  });
}

class ChildProcess extends EventEmitter {
  pid: number | undefined;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  readonly stdin: ReturnType<typeof writerOf> | null;
  readonly stdout: ReturnType<typeof readerOf> | null;
  readonly stderr: ReturnType<typeof readerOf> | null;
  #watch: NodeJS.Timeout | undefined;

  constructor(file: string, args: string[], options: Options) {
    super();
    const child = start("spawn", file, args, options);
    if (child instanceof Error) {
      this.stdin = new stream.PassThrough();
      this.stdout = stream.Readable.from([]);
      this.stderr = stream.Readable.from([]);
      nextTick(() => this.emit("error", child) && this.emit("close", -2, null));
      return;
    }
    const [input, output, errors] = child.ours;
    this.pid = child.pid;
    this.stdin = input === undefined ? null : writerOf(input);
    this.stdout = output === undefined ? null : readerOf(output);
    this.stderr = errors === undefined ? null : readerOf(errors);
    const readers = [this.stdout, this.stderr].filter((reader) => reader !== null);
    const drained = readers.map((reader) => new Promise((resolve) => reader.once("close", resolve)));
    const limit = options.timeout ? setTimeout(() => this.kill(options.killSignal), options.timeout) : undefined;
    nextTick(() => this.emit("spawn"));
    this.#watch = setInterval(() => {
      const exit = call("wait", child.pid, 0);
      if (!exit) return;
      clearInterval(this.#watch);
      clearTimeout(limit);
      this.#watch = undefined;
      ({ status: this.exitCode, signal: this.signalCode } = outcome(exit));
      this.stdin?.destroy();
      this.emit("exit", this.exitCode, this.signalCode);
      for (const reader of readers) if (reader.readableFlowing === null) reader.resume();
      void Promise.all(drained).then(() => nextTick(() => this.emit("close", this.exitCode, this.signalCode)));
    }, WAIT_EVERY_MS);
  }

  kill(signal?: string | number): boolean {
    if (!this.#watch || this.pid === undefined) return false;
    this.killed = process.kill(this.pid, signal);
    return true;
  }

  unref(): void {
    this.#watch?.unref();
  }
}

function execFile(file: string, ...rest: unknown[]): ChildProcess {
  const { args, options, done } = sorted(rest);
  const child = new ChildProcess(file, args, { ...options, stdio: "pipe" });
  const chunks: Buffer[][] = [[], []];
  child.stdout?.on("data", (chunk) => chunks[0].push(bytesOf(chunk)));
  child.stderr?.on("data", (chunk) => chunks[1].push(bytesOf(chunk)));
  let failure: Error | null = null;
  child.on("error", (error) => {
    failure = error;
  });
  return child.on("close", (code, signal) => {
    const [stdout, stderr] = chunks.map((parts) => decoded(Buffer.concat(parts), options.encoding ?? "utf8"));
    const cmd = [file, ...args].join(" ");
    if (code !== 0)
      failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), {
        code,
        killed: child.killed,
        signal,
        cmd,
      });
    done?.(failure, stdout, stderr);
  });
}

function exec(command: string, ...rest: unknown[]): ChildProcess {
  const { options, done } = sorted(rest);
  return execFile(command, { shell: true, ...options }, done);
}

for (const run of [exec, execFile]) {
  Reflect.set(
    run,
    util.promisify.custom,
    (file: string, ...rest: unknown[]) =>
      new Promise((resolve, reject) => {
        const done: Done = (error, stdout, stderr) =>
          error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
        run(file, ...rest, done);
      }),
  );
}

export const childProcess = {
  ...lacking({}, "child_process.", "fork"),
  ...{ ChildProcess, spawnSync, execFileSync, execFile, exec },
  execSync: (command: string, options?: Options) => execFileSync(command, { shell: true, ...options }),
  spawn(file: string, ...rest: unknown[]): ChildProcess {
    const { args, options } = sorted(rest);
    return new ChildProcess(file, args, options);
  },
};
