import { within } from "../base/timers.ts";
import type { Bash } from "../bash.ts";
import type { Monitor, SessionView } from "../session/monitor.ts";
import type { ForwardedPort } from "../session/programs/host-programs.ts";
import { internalsOf } from "../tool/internals.ts";
import type { ClientSummary } from "./protocol.ts";

const LONGEST_NAME = 24;
const PORTS_FRESH_MS = 900;
/** A worker that takes longer to answer does not hold up what a page shows of other sessions. */
const PATIENCE_MS = 500;

/** A session that the console watches, and what is known of whoever drives it. */
export class Client {
  readonly id: number;
  readonly bash: Bash;
  readonly monitor: Monitor;
  name: string | undefined;
  hasLeft = false;
  /** Whether its session has answered the last `refresh`. */
  isAnswering = true;
  #view: SessionView = { cwd: "", remembered: [] };
  #ports: readonly ForwardedPort[] = [];
  #portsReadAt = -Infinity;

  constructor(id: number, bash: Bash, monitor: Monitor) {
    this.id = id;
    this.bash = bash;
    this.monitor = monitor;
  }

  get isClosed(): boolean {
    return internalsOf(this.bash).isClosed;
  }

  /** Nothing announces a new server, so a page that is open has this called again and again. */
  async refresh(): Promise<void> {
    if (!this.isAnswering) return;
    // It fails only if the session has gone with its worker.
    const looking = this.#look().then(
      () => (this.isAnswering = true),
      () => undefined,
    );
    if (!(await within(PATIENCE_MS, looking))) this.isAnswering = false;
  }

  async #look(): Promise<void> {
    this.#view = await this.monitor.look();
    if (this.isClosed || performance.now() - this.#portsReadAt < PORTS_FRESH_MS) return;
    this.#portsReadAt = performance.now();
    this.#ports = await this.bash.ports();
  }

  summary(): ClientSummary {
    const { id, name, isClosed, monitor } = this;
    return {
      id,
      // A client chooses its name, so only the number tells two apart.
      label: name ? `${id} · ${name.slice(0, LONGEST_NAME)}` : `Client ${id}`,
      state: isClosed ? "ended" : this.hasLeft ? "left" : "connected",
      tags: monitor.tags,
      cwd: this.#view.cwd,
      worktree: monitor.worktree,
      ports: isClosed ? [] : this.#ports,
      remembered: isClosed ? [] : this.#view.remembered,
    };
  }
}
