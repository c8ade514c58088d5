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
  members = 0;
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
  family.members++;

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
    start(script, options) {
      const { id, done } = session.start(script, options);
      if (session.jobs.get(id)) feed.answeredElsewhere.add(id);
      else tell("forgotten", id);
      feed.update();
      return done;
    },
    writeToJob: (id, data) => jobNamed(id).write(data),
    endJobInput: (id) => jobNamed(id).endInput(),
    killJob: async (id) => void session.jobs.get(id)?.kill(),
    files: packFiles(bash.fs),
    worktree: async (method, ...args) => bash.worktree && Reflect.apply(bash.worktree[method], bash.worktree, args),
    watch: async (listener) => new Lasting(await watch(listener), closed.next()) as never,
    fork: async (jobs) => serve(await bash.fork(), jobs, backlog, family) as never,
    close: () =>
      session.close().finally(() => {
        if (!openSessions.delete(session)) return;
        feed.update();
        closed.notify();
        if (--family.members === 0) family.ended.notify();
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

/** A listener then stops a short script at the very place where it would on the script's own thread. */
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
    if (name !== "exec" && name !== "callTool") return value;
    // A job that the call leaves behind goes on using its `approve` and its `stdin`.
    const left = session.jobs.list().filter(({ id, result }) => !result && Number.parseInt(id, 10) > lastId);
    return left.length > 0 ? new Lasting(value, Promise.all(left.map(({ done }) => done))) : value;
  }) as Perform;
}
