// These set up the globals that the rest needs as it loads, so their order matters.
import "./process.ts";
import "./json.ts";
import "./web.ts";
import "./intl.ts";
import "./fetch.ts";

import paths from "path-browserify";
import type { Start } from "../../bridge/protocol.ts";
import { runCommandLine } from "./command-line.ts";
import { coded } from "./errors.ts";
import { call } from "./host.ts";
import { hooks, isAlive, rejections, runLoop, runTask } from "./loop.ts";
import { moduleText, resolveImport } from "./modules.ts";
import { process, run, variables } from "./process.ts";
import { sources } from "./stack-traces.ts";
import { util } from "./util.ts";

const UNSETTLED_STATUS = 13;

/** The line at which an error was made, as Node shows it above the stack. */
function excerpt(error: unknown): string {
  const [, file, line, column] = /^ {4}at (?:.* \()?(.*):(\d+):(\d+)\)?$/m.exec(String((error as Error)?.stack)) ?? [];
  const text = sources.get(file)?.split("\n")[Number(line) - 1];
  if (text === undefined) return "";
  return `${file}:${line}\n${text}\n${" ".repeat(Math.max(0, Math.min(Number(column) - 1, text.length)))}^\n\n`;
}

hooks.uncaught = (error) => {
  let fatal = error;
  try {
    if (!run.isExiting && process.emit("uncaughtException", error, "uncaughtException")) return;
  } catch (second) {
    fatal = second;
  }
  const shown = typeof fatal === "string" ? fatal : util.inspect(fatal);
  console.error(`${excerpt(fatal)}${shown}\n\nNode.js ${process.version}`);
  process.exit(1);
};

hooks.unhandled = (reason, promise) => {
  if (process.emit("unhandledRejection", reason, promise)) return;
  if (reason instanceof Error) throw reason;
  const message =
    "This error originated either by throwing inside of an async function without a catch block, or by rejecting a " +
    `promise which was not handled with .catch(). The promise rejected with the reason "${util.format(reason)}".`;
  throw coded(new Error(message), "ERR_UNHANDLED_REJECTION");
};

function main({ argv, env, cwd }: Start): void {
  Object.assign(run, { cwd, startedAt: call("clock") });
  Object.assign(variables, Object.fromEntries(env));
  call("zone", variables.TZ);
  ({ pid: process.pid, ppid: process.ppid } = call("identity"));
  let isSettled = true;
  runTask(() => {
    const result = runCommandLine(argv.slice(1));
    if (!(result instanceof Promise)) return;
    isSettled = false;
    const settle = (): void => {
      isSettled = true;
    };
    result.finally(settle).catch((error) => {
      rejections.clear();
      hooks.uncaught(error);
    });
  });
  do {
    runLoop();
    runTask(() => process.emit("beforeExit", process.exitCode ?? 0));
  } while (isAlive());
  runTask(() => process.exit(process.exitCode ?? (isSettled ? undefined : UNSETTLED_STATUS)));
}

/** All that the engine calls: see wasm/engine.ts. */
export function entry(action: string, first: string, second: string): unknown {
  if (action === "main") return main(JSON.parse(first));
  if (action === "resolve") return resolveImport(first, paths.resolve(second));
  if (action === "load") return moduleText(first);
  return action === "rejected" ? rejections.set(first, second) : rejections.delete(first);
}
