import EventEmitter from "events/events.js";
import { SIGNALS, type Signal } from "../../../kernel/signals.ts";
import { codeOf, lacking, systemError } from "./errors.ts";
import { call } from "./host.ts";
import { hooks, nextTick, queueMicrotask, timerFunctions } from "./loop.ts";

const VERSION = "20.20.2";

/** What differs from run to run. `main` fills it in. */
export const run = { cwd: "/", startedAt: 0, isExiting: false };
export const elapsed = (): number => call("clock") - run.startedAt;

export function signalNamed(signal: string | number = "SIGTERM"): Signal {
  const name = typeof signal === "number" ? SIGNALS[signal - 1] : SIGNALS.find((name) => `SIG${name}` === signal);
  if (!name) throw new TypeError(`Unknown signal: ${signal}`);
  return name;
}

function hrtime([seconds, nanoseconds] = [0, 0]): number[] {
  const total = Math.round(elapsed() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(total / 1e9), total % 1e9];
}

export const variables: Record<string, string | undefined> = {};

export const process = Object.assign(new EventEmitter(), {
  title: "node",
  version: `v${VERSION}`,
  versions: { node: VERSION },
  release: { name: "node" },
  platform: "linux",
  arch: "x64",
  execPath: "/usr/bin/node",
  argv0: "node",
  argv: [] as string[],
  execArgv: [] as string[],
  pid: 0,
  ppid: 0,
  exitCode: undefined as number | undefined,
  env: new Proxy(variables, {
    set(target, name, value) {
      if (name === "TZ") call("zone", String(value));
      return Reflect.set(target, name, String(value));
    },
  }),
  nextTick,
  cwd: () => run.cwd,
  chdir(path: string): void {
    try {
      run.cwd = call("chdir", path);
    } catch (error) {
      throw systemError(codeOf(error) ?? "EINVAL", "chdir", run.cwd, path);
    }
  },
  exit(code?: number): never {
    process.exitCode = code ?? process.exitCode;
    if (!run.isExiting) {
      run.isExiting = true;
      process.emit("exit", process.exitCode ?? 0);
    }
    return call("exit", Number(process.exitCode ?? 0));
  },
  kill(pid: number, signal?: string | number): true {
    call("kill", pid, signal === 0 ? null : signalNamed(signal));
    return true;
  },
  umask: (mask?: number) => call("umask", mask ?? null),
  getuid: () => call("identity").uid,
  geteuid: () => call("identity").uid,
  getgid: () => call("identity").gid,
  uptime: () => elapsed() / 1000,
  hrtime: Object.assign(hrtime, { bigint: () => BigInt(Math.round(elapsed() * 1e6)) }),
  cpuUsage: () => ({ user: Math.round(elapsed() * 1000), system: 0 }),
  memoryUsage() {
    const { used } = call("memory");
    return { rss: used, heapTotal: used, heapUsed: used, external: 0, arrayBuffers: 0 };
  },
  emitWarning(warning: string | Error): void {
    nextTick(() => console.error(`(node:${process.pid}) ${typeof warning === "string" ? "Warning: " : ""}${warning}`));
  },
});
Object.defineProperty(process, Symbol.toStringTag, { value: "process" });

for (const [event, action] of [
  ["newListener", "catch"],
  ["removeListener", "default"],
] as const) {
  process.on(event, (name) => {
    const signal = SIGNALS.find((signal) => `SIG${signal}` === name);
    if (!signal || process.listenerCount(name) > 0) return;
    hooks.catchesSignals = true;
    call("onSignal", signal, action);
  });
}
hooks.signal = (name) => process.emit(`SIG${name}`, `SIG${name}`);

// The packages that load after this file look for these.
Object.assign(globalThis, timerFunctions, {
  process,
  queueMicrotask,
  global: globalThis,
  self: globalThis,
  console: {},
});

/** There are no threads, so a wait can only run out. Scripts use it to sleep. */
function wait(array: Int32Array, index: number, value: number, ms?: number): string {
  if (array[index] !== value) return "not-equal";
  call("poll", [], ms ?? null);
  return "timed-out";
}
Object.assign(globalThis, {
  Atomics: lacking({ wait }, "Atomics.", "add sub load store exchange compareExchange notify"),
});
