import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import type { HostPath } from "../../base/path.ts";
import type { PidProxy } from "../../kernel/host-processes.ts";
import { parseSignal, type Signal } from "../../kernel/signals.ts";
import { helperShell, startHelper, stopHelper } from "../os/helper.ts";

/** Any other signal that is fatal ends the proxy, and is passed on as KILL. */
const PASSED_ON: readonly Signal[] = ["HUP", "INT", "QUIT", "ABRT", "USR1", "USR2", "ALRM", "TERM", "WINCH"];

// It prints the name of each signal, and answers each line of input with an empty line. It ends with its input.
const SCRIPT = `for name in ${PASSED_ON.join(" ")}; do trap "caught=1; echo $name" $name; done
while caught=; do if read -r _; then echo; elif [ -z "$caught" ]; then exit; fi; done`;

/** The real processes behind `$$`, `$BASHPID`, and `$!` of a subshell. The shell itself runs inside this process. */
export class PidProxies {
  readonly #live = new Set<ProxyProcess>();

  start(cwd: HostPath, onSignal: (signal: Signal) => void): PidProxy | undefined {
    const [shell, ...args] = [...helperShell(), "-c", 'eval "$SCRIPT"'];
    // In POSIX mode, a trap interrupts bash's `read`.
    const env = { SCRIPT, POSIXLY_CORRECT: "1" };
    const child = startHelper(shell, args, { stdout: "pipe", cwd: existsSync(cwd) ? cwd : "/", env });
    if (child.pid === undefined) return undefined;
    const proxy = new ProxyProcess(child, child.pid, onSignal);
    this.#live.add(proxy);
    child.once("exit", () => this.#live.delete(proxy));
    return proxy;
  }

  /** Settles once every proxy has set its traps. Before that, a program's signal would kill it. */
  async ready(): Promise<void> {
    for (const { ready } of this.#live) await ready;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#live].map((proxy) => proxy.end()));
  }
}

class ProxyProcess implements PidProxy {
  readonly pid: number;
  readonly ready: Promise<void>;
  readonly #child: ChildProcess;
  /** Those who wait for an answer, oldest first. */
  readonly #waiting: (() => void)[] = [];
  #ended: Promise<void> | undefined;

  constructor(child: ChildProcess, pid: number, onSignal: (signal: Signal) => void) {
    this.#child = child;
    this.pid = pid;
    // Each line is one short write, so none arrives in parts.
    child.stdout?.on("data", (data: Buffer) => {
      for (const line of data.toString().split("\n").slice(0, -1)) {
        const signal = parseSignal(line);
        if (signal) onSignal(signal);
        else this.#waiting.shift()?.();
      }
      if (this.#waiting.length === 0 && !this.#ended) child.unref();
    });
    child.once("exit", () => {
      if (!this.#ended) {
        this.#ended = stopHelper(child);
        onSignal("KILL");
      }
      for (const wake of this.#waiting.splice(0)) wake();
    });
    this.ready = this.flush();
  }

  flush(): Promise<void> {
    if (this.#ended) return this.#ended;
    this.#child.ref();
    this.#child.stdin?.write("\n");
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  end(): Promise<void> {
    this.#ended ??= stopHelper(this.#child);
    return this.#ended;
  }
}
