import type { ChildProcess } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { type Bytes, encode } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Signal } from "../../kernel/signals.ts";
import type { Environment } from "../../kernel/system.ts";
import { Failure, Killed } from "../../kernel/unwind.ts";
import { tryHost } from "../files/errors.ts";
import type { Inherited, Launch, ProgramStarter, StartedProgram } from "../programs/launch.ts";
import { PipeSupply } from "../programs/pipes.ts";
import { send, type TreeMarks } from "../programs/tree.ts";
import type { PipeSlot } from "../programs/wiring.ts";
import { type Bubblewrap, type JailPlan, startBubblewrap } from "./bubblewrap.ts";
import { type Init, InitPipes } from "./init-pipes.ts";
import {
  frame,
  helperRequest,
  initScript,
  lastingVariables,
  launchRequest,
  type PipeEnd,
  waiterRequest,
} from "./init-script.ts";
import { type JailControl, type JailedProcess, JailProcesses, JailTree } from "./processes.ts";
import { Waiter } from "./waiter.ts";

/** A script can kill or stop the subshell that would report its status. That is looked for this often. */
const LOST_WAITER_MS = 200;
const MOST_IDLE_WAITERS = 3;
const LONGEST_REPORT = 64;
const MOST_ERROR_TEXT = 2000;
/** The answer to a request that the jail, or the waiter that had it, did not live to carry out. */
const NO_ANSWER = -1;

/** A report that is awaited. */
interface Awaited {
  readonly from: Waiter | undefined;
  /** The id of the report that the program has started. An earlier status is that of an idle child, and is ignored. */
  readonly after: number | undefined;
  /** Set once the waiter has been missed. Its report may still be on the way, so it is given up at the next look. */
  missing: boolean;
  resolve(value: number): void;
}

/** A running jail: one set of namespaces, in which any number of programs are started. Nothing that it says is trusted. */
export class Jail implements Init, ProgramStarter, JailControl {
  readonly pipes = new PipeSupply((count) => this.#initPipes.make(count));
  /** Settles when the jail is gone, with every process in it. */
  readonly ended: Promise<void>;
  /** bubblewrap, whose channel passes sockets. */
  readonly child: ChildProcess;
  pid = 0;
  #processes: JailProcesses | undefined;
  readonly #initPipes = new InitPipes(this);
  readonly #awaited = new Map<number, Awaited>();
  readonly #waiters = new Map<number, Waiter>();
  readonly #idle: Waiter[] = [];
  readonly #timer = setInterval(() => this.#findLostWaiters(), LOST_WAITER_MS).unref();
  #nextId = 0;
  #helperPid = NO_ANSWER;
  /** No program was left when that was last looked at, and none has been started since. */
  #isEmpty = true;
  #isOver = false;
  #closing = false;

  private constructor(child: ChildProcess) {
    this.child = child;
    let rest = "";
    child.stdin?.on("error", () => undefined);
    child.stdout?.setEncoding("latin1").on("data", (text: string) => {
      const lines = (rest + text).split("\n");
      rest = (lines.pop() ?? "").slice(0, LONGEST_REPORT);
      for (const [id, value] of lines.map((line) => line.split(" "))) this.#settle(Number(id), Number(value) | 0);
    });
    const exit = new Promise<unknown>((resolve) => child.once("exit", resolve).on("error", resolve));
    this.ended = exit.then(() => this.#clearUp());
  }

  /** `setup` is bash, for the limits that all programs inherit. Throws a `Failure` with bubblewrap's complaint. */
  static async open(bubblewrap: Bubblewrap, plan: JailPlan, setup: readonly string[]): Promise<Jail> {
    const { child, info } = startBubblewrap(bubblewrap, plan, initScript(setup));
    const jail = new Jail(child);
    const complaint = textOf(child.stderr as Duplex);
    const [report] = await Promise.all([textOf(info), jail.#expect().report]);
    if (!jail.#isOver) jail.pid = Number(/"child-pid": *(\d+)/.exec(report)?.[1] ?? 0);
    if (jail.pid === 0) {
      await jail.close();
      throw new Failure(`cannot start the jail: ${(await complaint).trim()}`, 126);
    }
    child.stderr?.destroy();
    jail.#processes = new JailProcesses(jail.pid, bubblewrap.mountsProc);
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
    const ends = new Map<PipeSlot | undefined, PipeEnd>();
    for (const slot of new Set(slots)) {
      const pipe = slot && this.#initPipes.heldFor(slot.fd);
      if (slot && pipe) ends.set(slot, { pipe, writes: slot.writes });
    }
    const plan = slots.map((slot) => ends.get(slot));
    // A script may have killed those that were idle.
    for (let tries = 0; tries <= MOST_IDLE_WAITERS; tries++) {
      const waiter = this.#idle.pop() ?? (await this.#startWaiter(launch.env));
      if (!waiter) break;
      this.#isEmpty = false;
      const start = this.#expect(waiter);
      const end = this.#expect(waiter, waiter.reportId, start.id);
      if (
        (await waiter.send(launchRequest(start.id, launch, plan, inherited, waiter.exported))) &&
        (await start.report) === 0
      ) {
        const exit = end.report.then((status) => (status === NO_ANSWER ? new Killed("KILL") : status & 0xff));
        return { exit, group: waiter.pid, tree: new JailTree(this, waiter.pid, marks) };
      }
      for (const { id } of [start, end]) this.#settle(id, NO_ANSWER);
      this.release(waiter.pid, false);
    }
    throw new SystemError("EIO", undefined, "the jail could not start it");
  }

  release(pid: number, isClean: boolean): void {
    const waiter = this.#waiters.get(pid);
    if (waiter && isClean && this.#idle.length < MOST_IDLE_WAITERS) this.#idle.push(waiter);
    else {
      waiter?.dismiss();
      this.#waiters.delete(pid);
    }
  }

  /** Starts the helper that passes sockets, unless it is running. */
  startHelper(argv: readonly string[]): void {
    void this.ask((id) => helperRequest(id, argv.map(encode), this.#initPipes.held)).then((pid) => {
      this.#helperPid = pid;
    });
  }

  list(): JailedProcess[] {
    return this.#list(() => false);
  }

  listPrograms(): JailedProcess[] {
    if (this.#isEmpty) return [];
    const all = this.#list((pid) => this.#waiters.has(pid) || pid === this.#helperPid);
    // An idle waiter has one child, the shell that it has forked ahead of time.
    const isSpare = ({ pid, parent, name }: JailedProcess): boolean => {
      const waiter = this.#waiters.get(parent);
      if (!waiter || this.#awaited.has(waiter.reportId) || name !== "bash") return false;
      return !all.some((other) => other.parent === parent && other.pid !== pid);
    };
    const programs = all.filter((process) => !isSpare(process));
    this.#isEmpty = programs.length === 0 && ![...this.#awaited.values()].some(({ from }) => from);
    return programs;
  }

  /** Settles when no process has this name, or after a second. */
  async whenGone(name: string): Promise<void> {
    for (let tries = 0; tries < 500 && this.list().some((other) => other.name === name); tries++) await delay(2);
  }

  kill(signal: Signal, pids: readonly number[]): void {
    this.tell(`kill -s ${signal} -- ${pids.join(" ")}`);
  }

  isWaiter(pid: number): boolean {
    return this.#waiters.has(pid);
  }

  tell(request: Bytes): void {
    if (!this.#isOver) this.child.stdin?.write(frame(request), "latin1");
  }

  ask(request: (id: number) => Bytes): Promise<number> {
    const { id, report } = this.#expect();
    this.tell(request(id));
    return report;
  }

  async close(): Promise<void> {
    this.#closing = true;
    this.#keepAlive();
    // bubblewrap exits only after the first process, and that only after all the others.
    if (!this.#isOver && !(this.pid > 0 && send(this.pid, "SIGKILL"))) this.child.kill("SIGKILL");
    await this.ended;
  }

  #list(skips: (pid: number) => boolean): JailedProcess[] {
    return this.#isOver ? [] : (this.#processes?.list(skips) ?? []);
  }

  async #startWaiter(env: Environment): Promise<Waiter | undefined> {
    const [pipe] = await this.#initPipes.make(1);
    if (!pipe) return undefined;
    const input = this.#initPipes.heldFor(pipe.fd) ?? 0;
    const fd = tryHost(() => openSync(pipe.path, constants.O_WRONLY | constants.O_NONBLOCK));
    const exited = this.#nextId++;
    const starting = this.ask((started) => waiterRequest({ started, exited }, input, this.#initPipes.held, env));
    closeSync(pipe.fd);
    pipe.onReaderClosed?.(true);
    const pid = await starting;
    if (fd === undefined) return undefined;
    const waiter = new Waiter(pid, exited, lastingVariables(env), fd);
    if (pid > 1 && !this.#isOver) return this.#waiters.set(pid, waiter).get(pid);
    waiter.dismiss();
    return undefined;
  }

  #expect(from?: Waiter, id = this.#nextId++, after?: number): { id: number; report: Promise<number> } {
    if (this.#isOver) return { id, report: Promise.resolve(NO_ANSWER) };
    const report = new Promise<number>((resolve) => this.#awaited.set(id, { from, after, missing: false, resolve }));
    this.#keepAlive();
    return { id, report };
  }

  #settle(id: number, value: number): void {
    const awaited = this.#awaited.get(id);
    if (awaited?.after !== undefined && this.#awaited.has(awaited.after)) return;
    awaited?.resolve(value);
    this.#awaited.delete(id);
    this.#keepAlive();
  }

  /** An idle jail does not keep the app from exiting. */
  #keepAlive(): void {
    const method = this.#closing || this.#awaited.size > 0 ? "ref" : "unref";
    this.child[method]();
    // Under Bun these are not sockets, and follow the process.
    for (const stream of [this.child.stdin, this.child.stdout]) (stream as Socket | null)?.[method]?.();
  }

  #findLostWaiters(): void {
    if (this.#awaited.size === 0) return;
    const all = this.list();
    const alive = new Set(all.map(({ pid }) => pid));
    const starting = [...this.#awaited.values()]
      .filter(({ after }) => after === undefined)
      .map(({ from }) => from?.pid);
    for (const { pid, parent, isStopped } of all) {
      if (isStopped && (this.#waiters.has(pid) || starting.includes(parent))) this.kill("CONT", [pid]);
    }
    for (const [id, awaited] of this.#awaited) {
      if (awaited.missing) this.#settle(id, NO_ANSWER);
      awaited.missing = awaited.from !== undefined && !alive.has(awaited.from.pid);
    }
  }

  async #clearUp(): Promise<void> {
    this.#isOver = true;
    this.pid = 0;
    clearInterval(this.#timer);
    for (const id of this.#awaited.keys()) this.#settle(id, NO_ANSWER);
    for (const waiter of this.#waiters.values()) waiter.dismiss();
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
