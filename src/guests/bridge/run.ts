import { encode } from "../../base/bytes.ts";
import { describeThrown, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { GuestMemory } from "./guest-memory.ts";
import { Interrupts } from "./interrupts.ts";
import type { Workers } from "./pool.ts";
import { type GuestWorker, type Reply, type Request, type Start, Unavailable } from "./protocol.ts";
import { accepts, isRequest, isSystemCall } from "./signatures.ts";
import { type SystemCalls, systemCalls } from "./system-calls.ts";
import { notAvailable } from "./unavailable.ts";

const CRASH_STATUS = 134;
/** An idle worker collects no garbage, so one whose guest has grown by more than this is not kept. */
const MOST_GROWTH_KEPT = 64 * 1024 * 1024;

/** Runs a guest as `process`, on a worker from `pool`, and gives its exit status. */
export async function runGuest(
  process: Process,
  pool: Workers,
  argv = process.argv,
  missing: Start["missing"] = [],
): Promise<number> {
  const worker = await pool.borrow(process).catch(explainUnavailable);
  let isReusable = false;
  try {
    const { status, growth } = await serve(process, worker, { argv, env: [...process.env], cwd: process.cwd, missing });
    isReusable = growth <= MOST_GROWTH_KEPT;
    return status;
  } finally {
    if (isReusable) pool.giveBack(worker);
    else pool.discard(worker);
  }
}

/** Answers the guest's system calls until it exits. It waits for each answer, which is the back-pressure. */
async function serve(process: Process, worker: GuestWorker, start: Start): Promise<{ status: number; growth: number }> {
  const interrupts = new Interrupts(process);
  const cleanUps = [() => interrupts.setAlarm(null)];
  const calls = systemCalls(process, interrupts, (cleanUp) => cleanUps.push(cleanUp));
  const memory = new GuestMemory(process, worker);
  cleanUps.push(() => memory.stopWatching());
  let next = worker.start(start);
  try {
    for (;;) {
      const request: unknown = await process.wait(next.catch(explainCrash));
      if (!isRequest(request)) explainCrash("it sent a malformed request");
      const { name, args, output } = request;
      if (output !== "") await process.write(1, output);
      if (name === "exit") {
        if (args[1]) await process.warn(`error: ${args[1]}`);
        return { status: Number(args[0]) & 0xff, growth: memory.counted };
      }
      const reply = await perform(calls, request);
      if (name === "grow" && !reply.error) memory.declare(Number(args[0]));
      // A guest that makes call after call must not keep other runs from their turn.
      await process.tick();
      const signals = interrupts.take();
      next = worker.answer(signals ? { ...reply, signals } : reply);
    }
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

async function perform(calls: SystemCalls, { name, args }: Request): Promise<Reply> {
  if (!isSystemCall(name)) return { error: "ENOTSUP" };
  if (!accepts(name, args)) return { error: "EINVAL" };
  try {
    return { value: await Reflect.apply(calls[name], calls, args) };
  } catch (error) {
    return { error: systemError(error).code };
  }
}

function explainUnavailable(error: unknown): never {
  if (!(error instanceof Unavailable)) throw error;
  throw notAvailable(error.message);
}

function explainCrash(error: unknown): never {
  throw new Failure(`crashed: ${encode(describeThrown(error))}`, CRASH_STATUS);
}
