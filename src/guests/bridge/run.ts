import { encode } from "../../base/bytes.ts";
import { describeThrown, SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Workers } from "./pool.ts";
import { type GuestWorker, type Reply, type Request, Unavailable } from "./protocol.ts";
import { SystemCalls } from "./system-calls.ts";

const CANNOT_RUN_STATUS = 126;
const CRASH_STATUS = 134;
/** An idle worker collects no garbage, so one whose guest has grown by more than this is not kept. */
const MOST_GROWTH_KEPT = 64 * 1024 * 1024;

/** Runs a guest as `process`, on a worker from `pool`, and gives its exit status. */
export async function runGuest(process: Process, pool: Workers, argv = process.argv): Promise<number> {
  const worker = await pool.borrow(process).catch(explainUnavailable);
  let isReusable = false;
  try {
    const { status, growth } = await serve(process, worker, argv);
    isReusable = growth <= MOST_GROWTH_KEPT;
    return status;
  } finally {
    if (isReusable) pool.giveBack(worker);
    else pool.discard(worker);
  }
}

/** Answers the guest's system calls until it exits. It waits for each answer, which is the back-pressure. */
async function serve(
  process: Process,
  worker: GuestWorker,
  argv: Process["argv"],
): Promise<{ status: number; growth: number }> {
  const calls = new SystemCalls(process);
  let growth = 0;
  let next = worker.start({ argv, env: [...process.env], cwd: process.cwd });
  for (;;) {
    const request = await process.wait(next.catch(explainCrash));
    const { name, args, output } = request;
    if (output !== "") await process.write(1, output);
    if (name === "exit") {
      if (args[1]) await process.warn(`error: ${args[1]}`);
      return { status: Number(args[0]) & 0xff, growth };
    }
    if (name === "grow") growth += Number(args[0]);
    next = worker.answer(await perform(calls, request));
  }
}

async function perform(calls: SystemCalls, { name, args }: Request): Promise<Reply> {
  try {
    if (name === "constructor" || !Object.hasOwn(SystemCalls.prototype, name)) throw new SystemError("ENOTSUP");
    return { value: await Reflect.apply(calls[name as keyof SystemCalls], calls, args) };
  } catch (error) {
    return { error: systemError(error).code };
  }
}

function explainUnavailable(error: unknown): never {
  if (!(error instanceof Unavailable)) throw error;
  throw new Failure(`not available here: ${encode(error.message)}`, CANNOT_RUN_STATUS);
}

function explainCrash(error: unknown): never {
  throw new Failure(`crashed: ${encode(describeThrown(error))}`, CRASH_STATUS);
}
