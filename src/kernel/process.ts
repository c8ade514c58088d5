import type { Bytes } from "../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../base/maybe.ts";
import { basename } from "../base/path.ts";
import type { Timer } from "../base/timers.ts";
import { startTimer } from "../base/timers.ts";
import type { Budget } from "./budget.ts";
import type { DescriptorTable } from "./descriptors.ts";
import { SystemError, systemError } from "./errno.ts";
import { type FileSystem, type OpenFlags, OVERWRITE, READ } from "./filesystem.ts";
import { launch, type SpawnOptions } from "./gate.ts";
import type { DirectoryHandle, ResourceLimits } from "./host-processes.ts";
import type { OpenFile, Waiter } from "./open-file.ts";
import { OpenedFiles } from "./opened-files.ts";
import { WORK_PER_CHECK } from "./pacer.ts";
import type { Run } from "./run.ts";
import { SignalTarget } from "./signal-target.ts";
import { Input, Output } from "./streams.ts";
import type { Command, Environment, Guard, System } from "./system.ts";
import { asFailure, withLimitNamed } from "./uncaught.ts";
import { Halt, Killed } from "./unwind.ts";
import { writePaced } from "./writing.ts";

/** What a process starts with. A fork takes it from its parent. */
export interface Inheritance {
  readonly cwd: Bytes;
  readonly umask: number;
  readonly env: Environment;
  readonly guard: Guard | undefined;
}

/** A shell, subshell or program. Whoever makes one must call `live` on it, which is what ends it too. */
export class Process extends SignalTarget implements Waiter {
  readonly run: Run;
  readonly system: System;
  readonly budget: Budget;
  readonly pid: number;
  readonly parent: Process | undefined;
  readonly argv: readonly Bytes[];
  readonly fds: DescriptorTable;
  /** The cwd, held open where the host can follow it through a rename. */
  directory: DirectoryHandle | undefined;
  umask: number;
  /** What `ulimit` has set, for the host's programs. */
  resourceLimits: ResourceLimits | undefined;
  env: Environment;
  guard: Guard | undefined;
  /** How deep it is nested, in forks and in the shell's calls: what `maxDepth` bounds. */
  depth: number;
  /** The exit code after a system error that the program does not catch, such as a write to a full disk. */
  errorStatus = 1;
  /** The pid of the program of the host that it stands for, once it has started. */
  hostPid: number | undefined;
  /** Settles when that program has started, or has failed to. */
  hostStart: Promise<void> | undefined;

  #cwd: Bytes;
  #status: Maybe<number> | undefined;
  #heldBytes = 0;
  // Most processes are short-lived subshells, so these are made on first use.
  #opened: OpenedFiles | undefined;
  #stdout: Output | undefined;
  #fs: FileSystem | undefined;

  /** Takes over `fds`. */
  constructor(run: Run, argv: readonly Bytes[], fds: DescriptorTable, from: Inheritance, parent?: Process) {
    super();
    this.run = run;
    this.system = run.system;
    this.budget = run.budget;
    this.parent = parent;
    this.argv = argv;
    this.fds = fds;
    this.#cwd = parent?.directory ? parent.#cwd : from.cwd;
    this.resourceLimits = parent?.resourceLimits;
    this.umask = from.umask;
    this.env = from.env;
    this.guard = from.guard;
    this.depth = parent ? parent.depth + 1 : 0;
    try {
      run.budget.checkDepth(this.depth);
      run.addProcess(this);
    } catch (halt) {
      fds.closeAll();
      throw halt;
    }
    this.pid = run.system.processes.add(this);
    this.directory = parent?.directory?.retain();
  }

  /** Absolute, with no link in it. */
  get cwd(): Bytes {
    return this.directory ? this.directory.path : this.#cwd;
  }

  set cwd(path: Bytes) {
    this.#cwd = path;
    this.directory?.release();
    this.directory = this.ended ? undefined : this.system.processes.host?.openDirectory(path);
  }

  get name(): Bytes {
    return basename(this.argv[0] ?? "");
  }

  get fs(): FileSystem {
    this.#fs ??= this.system.filesFor(this);
    return this.#fs;
  }

  // Life

  /** A copy with the same descriptors. Ignored signals stay ignored; handlers are not inherited. */
  fork(argv: readonly Bytes[] = this.argv): Process {
    this.checkAlive();
    const child = new Process(this.run, argv, this.fds.fork(), this, this);
    child.inheritIgnored(this);
    return child;
  }

  /** Runs `body` as the whole life of the process, then closes all that it holds. Never throws or rejects. */
  live(body: Command): Maybe<number> {
    const status = attempt(
      () => andThen(body(this), (code) => andThen(this.#finishWriting(), () => code)),
      (error) => this.#statusAfter(error),
    );
    this.#status = andThen(status, (code) => this.#end(code));
    return this.#status;
  }

  /** The exit status, once `live` has been called. */
  get exited(): Maybe<number> {
    if (this.#status === undefined) throw new Error("the process has not started");
    return this.#status;
  }

  override get ended(): boolean {
    return !this.run.processes.has(this);
  }

  /** Runs a program through the gate, and waits for its status. */
  async spawn(argv: readonly Bytes[], options?: SpawnOptions): Promise<number> {
    return this.waitFor(launch(this, argv, options));
  }

  waitFor(child: Process): Maybe<number> {
    const status = child.exited;
    if (status instanceof Promise) return this.wait(status);
    this.checkAlive();
    return status;
  }

  #finishWriting(): Maybe<void> {
    return andThen(this.flush(), () => this.#opened?.saveAll(this));
  }

  #statusAfter(error: unknown): Maybe<number> {
    const reason = this.stopped ?? withLimitNamed(error, this.budget.limits);
    if (reason instanceof Halt) this.run.halt(reason);
    if (reason instanceof Halt || reason instanceof Killed) {
      this.stop(reason);
      return reason.exitCode;
    }
    const { message, exitCode } = asFailure(reason, this.errorStatus);
    return attempt(
      () => andThen(this.warn(message), () => exitCode),
      (next) => (next instanceof SystemError ? exitCode : this.#statusAfter(next)),
    );
  }

  #end(code: number): number {
    this.#opened?.releaseAll();
    this.#opened = undefined;
    this.fds.closeAll();
    this.directory?.release();
    this.directory = undefined;
    this.hold(-this.#heldBytes);
    this.system.processes.remove(this);
    this.run.removeProcess(this);
    this.#status = this.stopped?.exitCode ?? code;
    return this.#status;
  }

  protected override onStop(): void {
    this.#opened?.flushWithoutWaiting();
  }

  // Time and memory

  /**
   * Every long loop calls this, and waits if it gets a promise. It throws once the process is stopped.
   * `work` is roughly in simple commands, or in 256 bytes scanned.
   */
  tick(work = 1): Maybe<void> {
    this.checkAlive();
    if (this.budget.spend(work)) return this.wait(this.budget.yield());
  }

  /** Blocks on `promise`, unless the process is stopped first. Anything that may take long goes through here. */
  wait<T>(promise: Promise<T>): Promise<T> {
    const flushed =
      this.#opened?.hasOutputs &&
      attempt(
        () => this.flush(),
        (error) => Promise.reject(error),
      );
    return this.unlessStopped(flushed ? Promise.all([promise, flushed]).then(([value]) => value) : promise);
  }

  async sleep(ms: number): Promise<void> {
    let timer: Timer | undefined;
    try {
      if (ms > 0) await this.wait(new Promise<void>((wake) => (timer = startTimer(ms, wake))));
    } finally {
      clearTimeout(timer);
    }
    // Timers that fall due together all fire in one turn of the event loop.
    await this.tick(WORK_PER_CHECK);
  }

  /** Counts `size` bytes against the memory limit until the process ends. A negative size gives some back. */
  hold(size: number): void {
    if (size === 0 || this.ended) return;
    this.system.memory.charge(size);
    this.#heldBytes += size;
  }

  // Input and output

  get #files(): OpenedFiles {
    this.#opened ??= new OpenedFiles();
    return this.#opened;
  }

  get stdin(): Input {
    return new Input(this, this.fds.get(0));
  }

  /** Buffered, and bound to descriptor 1 as it is at first use: for programs. The shell uses `write`. */
  get stdout(): Output {
    this.#stdout ??= this.outputTo(this.fds.get(1));
    return this.#stdout;
  }

  /** Opens a file until it is closed or the process ends. */
  async openInput(path: Bytes): Promise<Input> {
    return new Input(this, this.own(await this.fs.open(path, READ)));
  }

  async openOutput(path: Bytes, flags: OpenFlags = OVERWRITE): Promise<Output> {
    return this.outputTo(this.own(await this.fs.open(path, flags)));
  }

  outputTo(file: OpenFile): Output {
    const output = new Output(this, file);
    this.#files.addOutput(output);
    return output;
  }

  /** Takes over a reference, and releases it at `disown` or when the process ends. */
  own(file: OpenFile): OpenFile {
    // `/dev/stdin` opens as a file that a descriptor holds already, and that reference outlasts this one.
    if (this.fds.holds(file)) file.release();
    else this.#files.own(file);
    return file;
  }

  disown(file: OpenFile, output?: Output): void {
    if (output && output !== this.#stdout) this.#opened?.removeOutput(output);
    this.#opened?.disown(file);
  }

  readFrom(file: OpenFile, size: number): Maybe<Bytes> {
    const turn = this.tick(1 + (size >> 8));
    return turn ? turn.then(() => file.front.read(size, this)) : file.front.read(size, this);
  }

  /** Writes unbuffered, though the file may gather it until `save` or the end. A pipe that nobody reads raises SIGPIPE. */
  writeTo(file: OpenFile, data: Bytes, willSave = file.gathersWrites): Maybe<void> {
    this.checkAlive();
    if (willSave) this.#files.markUnsaved(file);
    return writePaced(this, file, data, willSave);
  }

  write(fd: number, data: Bytes): Maybe<void> {
    return this.writeTo(this.fds.get(fd), data);
  }

  save(file: OpenFile): Maybe<void> {
    return this.#opened?.save(file, this);
  }

  flush(): Maybe<void> {
    return this.#opened?.flush();
  }

  /** Writes to stderr, after what is buffered for stdout. If stderr is closed or full, the text is lost, as in C. */
  printError(data: Bytes): Maybe<void> {
    return andThen(this.flush(), () =>
      attempt(
        () => this.write(2, data),
        (error) => void systemError(error),
      ),
    );
  }

  /** Prints `name: message` on stderr. */
  warn(message: Bytes): Maybe<void> {
    return this.printError(`${this.name}: ${message}\n`);
  }
}
