import { existsSync, readFileSync } from "node:fs";

const MAX_HELD_MS = 50;
const NOISE = 3;
const SCHEDULER_STATS = "/proc/thread-self/schedstat";
const HAS_SCHEDULER_STATS = existsSync(SCHEDULER_STATS);

/**
 * Three clocks, in ms, so that a busy machine is not taken for a fault: the `wall`, the time this thread spent on
 * a `cpu`, and the wall less the time it queued for one (`fair`). Off Linux, `cpu` is that of the whole process.
 */
export function clocks() {
  const wall = performance.now();
  if (!HAS_SCHEDULER_STATS) {
    const { user, system } = process.cpuUsage();
    return { wall, cpu: (user + system) / 1000, fair: wall };
  }
  // This brings the kernel's count up to date, which otherwise moves only at its ticks.
  process.cpuUsage();
  const [running, queued] = readFileSync(SCHEDULER_STATS, "latin1").split(" ");
  return { wall, cpu: running / 1e6, fair: wall - queued / 1e6 };
}

/** What a scenario opens sessions with, measures with and reports to. */
export class Probe {
  note;
  faults = [];
  heldMs;
  maxLateMs = 100;
  #createBash;
  #nearMisses = 0;
  #sessions = [];
  #lateMs;

  constructor(createBash) {
    this.#createBash = createBash;
  }

  /** A session that has answered once, and is closed when the scenario ends. */
  async session(options) {
    const bash = await this.#createBash(options);
    this.#sessions.push(bash);
    await bash.exec("echo");
    return bash;
  }

  async closeSessions() {
    for (const bash of this.#sessions.splice(0)) await bash.close();
  }

  fault(text) {
    if (!this.faults.includes(text)) this.faults.push(text);
  }

  /** Judges a time. Even CPU time swells on a busy machine, so a near miss earns the scenario another try. */
  atMost(bound, measured, fault) {
    if (!(measured > bound)) return;
    this.fault(fault);
    if (measured < bound * NOISE) this.#nearMisses++;
  }

  /** Awaits `work`, and notes the longest that the event loop was held meanwhile. `onBeat` gets the clocks. */
  async watch(work, onBeat) {
    let last = clocks();
    const beat = () => {
      const now = clocks();
      this.heldMs = Math.max(this.heldMs ?? 0, Math.min(now.wall - last.wall, now.cpu - last.cpu));
      onBeat?.(now, last);
      last = now;
    };
    const timer = setInterval(beat, 1);
    try {
      return await work();
    } finally {
      clearInterval(timer);
      beat();
    }
  }

  /** Watches `work`, which should stop after `timeoutMs`, and notes how late it does. */
  async watchDeadline(timeoutMs, work) {
    const deadline = performance.now() + timeoutMs;
    let due;
    const result = await this.watch(work, (now, last) => {
      if (now.wall >= deadline) due ??= now.fair - Math.min(now.wall - deadline, now.fair - last.fair);
    });
    this.#noteLateness(due);
    return result;
  }

  /** Watches `work`, aborts the signal that it is given once it has computed for `cpuMs`, and notes how late it stops. */
  async watchAbort(cpuMs, work) {
    const controller = new AbortController();
    const start = clocks();
    let due;
    const result = await this.watch(
      () => work(controller.signal),
      (now) => {
        // Work that waits, or runs on another thread, uses no time of this one.
        if (now.cpu - start.cpu < cpuMs && now.fair - start.fair < 2 * cpuMs) return;
        due ??= now.fair;
        controller.abort();
      },
    );
    this.#noteLateness(due);
    return result;
  }

  #noteLateness(due) {
    if (due !== undefined) this.#lateMs = Math.max(this.#lateMs ?? 0, clocks().fair - due);
  }

  get peakMb() {
    return process.resourceUsage().maxRSS / 1024;
  }

  report() {
    this.atMost(MAX_HELD_MS, this.heldMs, "held the event loop");
    this.atMost(this.maxLateMs, this.#lateMs, "stopped late");
    const figures = { heldMs: this.heldMs, lateMs: this.#lateMs, peakMb: this.peakMb };
    return { faults: this.faults, mayBeNoise: this.faults.length === this.#nearMisses, note: this.note, ...figures };
  }
}
