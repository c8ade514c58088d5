import { startTimer, type Timer } from "../../base/timers.ts";
import { FileLocks } from "../../kernel/file-locks.ts";
import { launch } from "../../kernel/gate.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain } from "../shared/failures.ts";
import { flag, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

// The codes of sysexits.h.
const [USAGE, DATA_ERROR, NO_INPUT, UNAVAILABLE] = [64, 65, 66, 69];

export const flock = utility({
  usage: "[OPTION]... FILE COMMAND [ARG]... | FILE -c SCRIPT | DESCRIPTOR",
  summary: "Run a command while holding a lock on FILE, or lock an open file until it is closed.",
  follows: "util-linux 2.38",
  usageStatus: USAGE,
  stopAtOperand: true,
  notes:
    "Differences:\nA lock binds only built-in commands: this session's, and in a writable host mount those of the thread's other sessions.",
  options: {
    shared: flag("-s, --shared", "take a shared lock"),
    exclusive: flag("-x, -e, --exclusive", "take an exclusive lock, as is the default"),
    unlock: flag("-u, --unlock", "give the lock up"),
    nonblock: flag("-n, --nb, --nonblock, --nonblocking", "fail at once if it is taken"),
    timeout: value("-w, --wait=SECONDS, --timeout=SECONDS", "fail after waiting so long"),
    conflict: value("-E, --conflict-exit-code=NUM", "the exit code for those failures; 1 by default"),
    close: flag("-o, --close", "do not hand the open file to the command"),
  },
  async run(process, { options, operands: [name, ...command], last }) {
    if (name === undefined) throw new UsageError("not enough arguments");
    const seconds = options.nonblock ? 0 : Number(options.timeout ?? Infinity);
    if (!(seconds >= 0)) throw new Failure(`invalid timeout value: '${options.timeout}'`, USAGE);
    if (command.length === 0 && !/^\d+$/.test(name)) throw new Failure(`bad file descriptor: '${name}'`, USAGE);
    const isScript = command[0] === "-c" || command[0] === "--command";
    if (isScript && command.length !== 2)
      throw new Failure(`${command[0]} requires exactly one command argument`, USAGE);

    const file =
      command.length === 0
        ? await explain(() => process.fds.get(Number(name)), name, DATA_ERROR)
        : await openLockFile(process, name);
    const mode = last("shared", "exclusive", "unlock") ?? "exclusive";
    if (mode === "unlock") FileLocks.of(process.system, file).release(file);
    else if (!(await acquire(process, file, mode, seconds))) return Number(options.conflict ?? 1);
    if (command.length === 0) return 0;

    // A child that outlives the command inherits the descriptor, and so keeps the lock.
    if (!options.close) process.fds.set(process.fds.lowestFree(3), file.retain());
    const argv = isScript ? ["sh", "-c", command[1]] : command;
    let isMissing = false;
    const complain = ({ message }: Error): string => {
      isMissing = true;
      return `flock: failed to execute ${argv[0]}: ${message}`;
    };
    const status = await process.waitFor(launch(process, argv, { complain }));
    return isMissing ? UNAVAILABLE : status;
  },
});

async function openLockFile(process: Process, path: string): Promise<OpenFile> {
  const flags = { read: true, create: !(await process.fs.tryStat(path)) };
  return process.own(await explain(process.fs.open(path, flags), `cannot open lock file ${path}`, NO_INPUT));
}

async function acquire(
  process: Process,
  file: OpenFile,
  mode: "shared" | "exclusive",
  seconds: number,
): Promise<boolean> {
  const locks = FileLocks.of(process.system, file);
  const stat = await file.stat();
  let timer: Timer | undefined;
  const expiry = new Promise<"expired">((resolve) => {
    timer = startTimer(seconds * 1000, () => resolve("expired"));
  });
  try {
    while (!locks.tryAcquire(file, stat, mode)) {
      if (seconds === 0 || (await process.wait(Promise.race([locks.nextRelease(), expiry])))) return false;
    }
    return true;
  } finally {
    clearTimeout(timer);
  }
}
