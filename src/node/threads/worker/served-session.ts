import { Condition } from "../../../base/maybe.ts";
import { type Bash, SessionBash } from "../../../bash.ts";
import type { JobRecord } from "../../../session/calls/job.ts";
import type { Backlog } from "../../../session/output/capture.ts";
import type { Session } from "../../../session/session.ts";
import { internalsOf } from "../../../tool/internals.ts";
import { Lasting } from "../channel/channel.ts";
import { packFiles } from "../channel/files.ts";
import { type Actions, FORWARDED, type JobListener, type Opened, type Perform } from "../protocol.ts";
import { JobFeed } from "./job-feed.ts";

/** A call waits for its listeners after so many writes and commands. After that it runs ahead of them. */
const STEPS_WAITED_FOR = 32;

/** The sessions of this worker that have not been closed. */
export const openSessions = new Set<Session>();

/** A session and its forks. They share the callbacks in its options, which must last until all are closed. */
export class Family {
  readonly ended = new Condition();
  #members = 0;

  join(): void {
    this.#members++;
  }

  leave(): void {
    if (--this.#members === 0) this.ended.notify();
  }
}

/** Offers a session to the app's thread. The result lasts until the session is closed. */
export function serve(bash: Bash, tell: JobListener, backlog: Backlog, family: Family): Lasting<Opened> {
  const session = SessionBash.sessionOf(bash);
  const feed = new JobFeed(session.jobs, tell, backlog);
  const closed = new Condition();
  const { questionAbout, present, watch, form, hasCapability, storedAs, toolNames } = internalsOf(bash);
  const jobCounter = new SharedArrayBuffer(4);
  session.jobs.counter = new Int32Array(jobCounter).fill(session.jobs.lastId);
  session.openBacklog = () => inStepAtFirst(backlog);
  openSessions.add(session);
  family.join();

  const jobNamed = (id: string): JobRecord => {
    const job = session.jobs.get(id);
    if (!job) throw new Error(`job ${id} has ended`);
    return job;
  };
  const forwarded = Object.fromEntries(FORWARDED.map((name) => [name, bash[name].bind(bash)]));
  const actions: Actions = {
    ...(forwarded as Pick<Bash, (typeof FORWARDED)[number]>),
    questionAbout,
    present,
    exec: (script, options = {}) => session.exec(script, options),
    callTool: (tool, ...args) => bash.tools[tool].call(...args),
    async start(script, options) {
      const { id, done } = session.start(script, options);
      const isListed = session.jobs.get(id) !== undefined;
      if (!isListed) tell("forgotten", id);
      // A durable job's result must wait until its effects are stored, which the feed knows nothing of.
      else if (session.durable) feed.answeredElsewhere.add(id);
      feed.update();
      const result = await done;
      return isListed && !session.durable ? undefined : result;
    },
    writeToJob: (id, data) => jobNamed(id).write(data),
    endJobInput: (id) => jobNamed(id).endInput(),
    killJob: async (id) => void session.jobs.get(id)?.kill(),
    files: packFiles(bash.fs),
    worktree: async (method, ...args) => bash.worktree && Reflect.apply(bash.worktree[method], bash.worktree, args),
    watch: async (listener) => new Lasting(await watch(listener), closed.next()) as never,
    async fork(jobs) {
      // This session may be closed before its fork is open.
      family.join();
      try {
        return serve(await bash.fork(), jobs, backlog, family) as never;
      } finally {
        family.leave();
      }
    },
    close: () =>
      session.close().finally(() => {
        if (!openSessions.delete(session)) return;
        feed.update();
        closed.notify();
        family.leave();
      }),
  };

  feed.update();
  const { confined } = bash;
  const worktree = bash.worktree && { path: bash.worktree.path, branch: bash.worktree.branch };
  const internals = { form, hasCapability, storedAs, toolNames };
  const tools = bash.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const perform = performer(session, actions, feed);
  return new Lasting({ perform, confined, worktree, tools, internals, cwd: session.cwd, jobCounter }, closed.next());
}

/** Waits for the listeners at each of a call's first steps, so that they stop a short script where they would on one thread. */
function inStepAtFirst(backlog: Backlog): Backlog {
  let count = 0;
  return {
    room: () => (++count <= STEPS_WAITED_FOR ? backlog.emptied() : backlog.room()),
    emptied: () => backlog.emptied(),
  };
}

function performer(session: Session, actions: Actions, feed: JobFeed): Perform {
  return (async (name: keyof Actions, ...args: unknown[]) => {
    const { lastId } = session.jobs;
    const value: unknown = await Promise.resolve(Reflect.apply(actions[name], undefined, args)).finally(() =>
      feed.update(),
    );
    if (name !== "exec" && name !== "callTool" && name !== "start") return value;
    // A job that the call leaves behind goes on using its `approve` and its `stdin`.
    const left = session.jobs.list().filter(({ id, result }) => !result && Number.parseInt(id, 10) > lastId);
    return new Lasting(value, Promise.all(left.map(({ done }) => done)));
  }) as Perform;
}
