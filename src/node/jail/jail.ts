import type { ChildProcess } from "node:child_process";
import { closeSync, constants, fstatSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { type Bytes, encode } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Signal } from "../../kernel/signals.ts";
import { Failure, Killed } from "../../kernel/unwind.ts";
import { tryHost } from "../files/errors.ts";
import type { Inherited, Launch, ProgramStarter, StartedProgram } from "../programs/launch.ts";
import type { NewPipe } from "../programs/make-pipes.ts";
import { PipeSupply } from "../programs/pipes.ts";
import { send, type TreeMarks } from "../programs/tree.ts";
import type { PipeSlot } from "../programs/wiring.ts";
import { type Bubblewrap, type JailPlan, startBubblewrap } from "./bubblewrap.ts";
import {
  closeRequest,
  FIRST_PIPE_FD,
  frame,
  helperRequest,
  initScript,
  launchRequest,
  localeRequest,
  type PipeEndPlan,
  pipesRequest,
} from "./init-script.ts";
import { type JailControl, type JailedProcess, JailProcesses, JailTree } from "./processes.ts";

/** A script can kill the subshell that would report its status. That is looked for this often. */
const LOST_WAITER_MS = 200;
const LONGEST_REPORT = 64;
const MOST_ERROR_TEXT = 2000;

interface Waiter {
  pid: number | undefined;
  /** Set once it has been missed. Its report may still be on the way, so it is given up at the next look. */
  missing: boolean;
  finish(status: number | Killed): void;
}

/** A running jail: one set of namespaces, in which any number of programs are started. Nothing that it says is trusted. */
export class Jail implements ProgramStarter, JailControl {
  readonly pipes = new PipeSupply((count) => this.#makePipes(count));
  /** Settles when the jail is gone, with every process in it. */
  readonly ended: Promise<void>;
  /** bubblewrap, whose channel passes sockets. */
  readonly child: ChildProcess;
  /** The first process, as the host knows it. */
  pid = 0;
  #processes: JailProcesses | undefined;
  /** The descriptors at which the first process holds pipes, by the pipes' inodes. */
  readonly #pipeFds = new Map<number, number>();
  readonly #usedFds = new Set<number>();
  readonly #answers = new Map<number, (value: number) => void>();
  readonly #waiters = new Map<number, Waiter>();
  readonly #timer = setInterval(() => this.#findLostWaiters(), LOST_WAITER_MS).unref();
  #lastId = 0;
  #locale: Bytes | undefined;
  #lastWaiter: number | undefined;
  #isOver = false;
  #closing = false;

  private constructor(child: ChildProcess) {
    this.child = child;
    let rest = "";
    child.stdin?.on("error", () => undefined);
    child.stdout?.setEncoding("latin1").on("data", (text: string) => {
      const lines = (rest + text).split("\n");
      rest = (lines.pop() ?? "").slice(0, LONGEST_REPORT);
      for (const line of lines) this.#hear(line);
    });
    this.ended = new Promise<unknown>((resolve) => child.once("exit", resolve).on("error", resolve)).then(() =>
      this.#clearUp(),
    );
  }

  /** `setup` is bash, for the limits that all programs inherit. Throws a `Failure` with bubblewrap's complaint. */
  static async open(bubblewrap: Bubblewrap, plan: JailPlan, setup: readonly string[]): Promise<Jail> {
    const { child, info } = startBubblewrap(bubblewrap, plan, initScript(setup));
    const jail = new Jail(child);
    const ready = new Promise<number>((resolve) => jail.#answers.set(0, resolve));
    const complaint = textOf(child.stderr as Duplex);
    const [report] = await Promise.all([textOf(info), ready]);
    jail.pid = Number(/"child-pid": *(\d+)/.exec(report)?.[1] ?? 0);
    if (jail.#isOver || jail.pid === 0) {
      await jail.close();
      throw new Failure(`cannot start the jail: ${(await complaint).trim()}`, 126);
    }
    child.stderr?.destroy();
    jail.#processes = new JailProcesses(jail.pid, bubblewrap.mountsProc);
    jail.#keepAlive();
    return jail;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  async start(
    launch: Launch,
    slots: readonly (PipeSlot | undefined)[],
    inherited: Inherited,
    marks: TreeMarks,
  ): Promise<StartedProgram & { group: number }> {
    const locale = launch.env.get("LC_ALL") ?? launch.env.get("LANG");
    if (locale && locale !== this.#locale) this.#tell(localeRequest(locale));
    this.#locale = locale;
    const id = ++this.#lastId;
    const held = [...this.#usedFds];
    const ends = new Map<PipeSlot | undefined, PipeEndPlan>();
    for (const slot of new Set(slots)) {
      const pipe = slot && this.#pipeFds.get(fstatSync(slot.fd).ino);
      if (slot && pipe) ends.set(slot, { pipe, writes: slot.writes, at: this.#takeFd() });
    }
    const plans = slots.map((slot) => ends.get(slot));
    const waiter: Waiter = { pid: undefined, missing: false, finish: () => undefined };
    const exit = new Promise<number | Killed>((resolve) => {
      waiter.finish = (status) => {
        this.#waiters.delete(id);
        this.#lastWaiter = waiter.pid;
        this.#keepAlive();
        resolve(status);
      };
    });
    this.#waiters.set(id, waiter);
    const started = this.#ask(id, launchRequest(id, launch, plans, inherited, held));
    for (const { at } of ends.values()) this.#usedFds.delete(at);
    const leader = await started;
    if (!(leader > 1)) {
      waiter.finish(126);
      throw new SystemError("EIO", undefined, "the jail could not start it");
    }
    waiter.pid = leader;
    return { exit, group: leader, tree: new JailTree(this, leader, marks) };
  }

  /** Starts the helper that passes sockets, unless it is running. */
  startHelper(argv: readonly string[]): void {
    this.#tell(helperRequest(argv.map(encode), this.#usedFds));
  }

  list(): JailedProcess[] {
    return this.#isOver ? [] : (this.#processes?.list() ?? []);
  }

  /** Leaves out a subshell that has reported its program's status, and is about to exit. */
  listPrograms(): JailedProcess[] {
    return this.list().filter(({ pid }) => pid !== this.#lastWaiter);
  }

  /** Settles when no process has this name, or after a second. */
  async whenGone(name: string): Promise<void> {
    for (let tries = 0; tries < 500 && this.list().some((other) => other.name === name); tries++) await delay(2);
  }

  kill(signal: Signal, pids: readonly number[]): void {
    this.#tell(`kill -s ${signal} -- ${pids.join(" ")}`);
  }

  isWaiter(pid: number): boolean {
    return [...this.#waiters.values()].some((waiter) => waiter.pid === pid);
  }

  async close(): Promise<void> {
    this.#closing = true;
    this.#keepAlive();
    // bubblewrap exits only after the first process, and that only after all the others.
    if (!this.#isOver && !(this.pid > 0 && send(this.pid, "SIGKILL"))) this.child.kill("SIGKILL");
    await this.ended;
  }

  /** A pipe cannot be passed in. So it is made inside, and opened from here through `/proc`. */
  async #makePipes(count: number): Promise<NewPipe[]> {
    const fds = Array.from({ length: count }, () => this.#takeFd());
    const id = ++this.#lastId;
    await this.#ask(id, pipesRequest(id, fds));
    return fds.flatMap((held) => {
      const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;
      const fd = this.#isOver ? undefined : tryHost(() => openSync(`/proc/${this.pid}/fd/${held}`, flags));
      const stat = fd === undefined ? undefined : fstatSync(fd);
      const onReaderClosed = (): void => {
        this.#pipeFds.delete(stat?.ino ?? 0);
        this.#usedFds.delete(held);
        this.#tell(closeRequest([held]));
      };
      if (fd !== undefined && stat?.isFIFO()) {
        this.#pipeFds.set(stat.ino, held);
        return { fd, path: `/proc/self/fd/${fd}`, named: false, onReaderClosed };
      }
      if (fd !== undefined) closeSync(fd);
      onReaderClosed();
      return [];
    });
  }

  #takeFd(): number {
    let fd = FIRST_PIPE_FD;
    while (this.#usedFds.has(fd)) fd++;
    this.#usedFds.add(fd);
    return fd;
  }

  #tell(request: Bytes): void {
    if (!this.#isOver) this.child.stdin?.write(frame(request), "latin1");
  }

  /** Gives 0 if the jail ends first. */
  #ask(id: number, request: Bytes): Promise<number> {
    return new Promise((resolve) => {
      if (this.#isOver) return resolve(0);
      this.#answers.set(id, resolve);
      this.#keepAlive();
      this.#tell(request);
    });
  }

  #hear(line: string): void {
    const [kind, id, value] = line.split(" ");
    if (kind === "exited") this.#waiters.get(Number(id))?.finish(Number(value) & 0xff);
    else {
      this.#answers.get(Number(id))?.(Number(value) | 0);
      this.#answers.delete(Number(id));
    }
    if (this.#processes) this.#keepAlive();
  }

  /** An idle jail does not keep the app from exiting. */
  #keepAlive(): void {
    const method = this.#closing || this.#answers.size + this.#waiters.size > 0 ? "ref" : "unref";
    this.child[method]();
    // Under Bun these are not sockets, and follow the process.
    for (const stream of [this.child.stdin, this.child.stdout]) (stream as Socket | null)?.[method]?.();
  }

  #findLostWaiters(): void {
    if (this.#waiters.size === 0) return;
    const alive = new Set(this.list().map(({ pid }) => pid));
    for (const waiter of this.#waiters.values()) {
      if (waiter.missing) waiter.finish(new Killed("KILL"));
      waiter.missing = waiter.pid !== undefined && !alive.has(waiter.pid);
    }
  }

  async #clearUp(): Promise<void> {
    this.#isOver = true;
    clearInterval(this.#timer);
    for (const answer of this.#answers.values()) answer(0);
    for (const waiter of this.#waiters.values()) waiter.finish(new Killed("KILL"));
    this.child.stdin?.destroy();
    this.child.stdout?.destroy();
    await this.pipes.clear();
  }
}

function textOf(stream: Duplex): Promise<string> {
  let text = "";
  stream.setEncoding("latin1").on("data", (part: string) => {
    text = (text + part).slice(0, MOST_ERROR_TEXT);
  });
  return new Promise((resolve) => stream.on("error", () => undefined).once("close", () => resolve(text)));
}
