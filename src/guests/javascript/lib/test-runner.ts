import { lacking } from "./errors.ts";
import { elapsed, process } from "./process.ts";
import { util } from "./util.ts";

type Body = (context: object, done: (error?: unknown) => void) => unknown;
type Hooks = Record<"before" | "after" | "beforeEach" | "afterEach", Body[]>;

interface Test {
  readonly name: string;
  readonly parent?: Test;
  readonly isSuite: boolean;
  readonly hooks: Hooks;
  readonly children: (() => Promise<void>)[];
  count: number;
  failures: number;
}

const newTest = (name: string, isSuite: boolean, parent?: Test): Test => {
  const hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  return { name, parent, isSuite, hooks, children: [], count: 0, failures: 0 };
};
const root = newTest("", true);
const totals = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
const lineage = (test?: Test): Test[] => (test ? [...lineage(test.parent), test] : []);
let current = root;
let hasStarted = false;
let queue: Promise<unknown> = Promise.resolve();

/** Prints a line of TAP, which is what Node prints where there is no terminal. */
function report(test: Test, ...lines: string[]): void {
  for (const line of lines) console.log("    ".repeat(lineage(test).length - 2) + line);
}

async function runAll(bodies: Body[], context: object = {}): Promise<void> {
  for (const body of bodies) {
    await new Promise<unknown>((resolve, reject) => {
      const result = body(context, (error) => (error ? reject(error) : resolve(undefined)));
      if (body.length < 2) resolve(result);
    });
  }
}

function mockFunction(original: (...args: unknown[]) => unknown = () => {}) {
  const calls: object[] = [];
  const mock = { calls, callCount: () => calls.length, resetCalls: () => void calls.splice(0) };
  const spy = function (this: unknown, ...args: unknown[]): unknown {
    const entry = { arguments: args, this: this, result: undefined as unknown };
    calls.push(entry);
    entry.result = original.apply(this, args);
    return entry.result;
  };
  return Object.assign(spy, { mock });
}
const mock = lacking({ fn: mockFunction }, "mock.", "method getter setter module");

async function execute(test: Test, body: Body | undefined, marks: { skip?: unknown; todo?: unknown }): Promise<void> {
  const parent = test.parent as Test;
  const started = elapsed();
  const each = (name: keyof Hooks) => (test.isSuite ? [] : lineage(parent).flatMap(({ hooks }) => hooks[name]));
  let subtests: Promise<void> = Promise.resolve();
  const context = {
    name: test.name,
    mock,
    test: (...args: unknown[]) => (subtests = subtests.then(declare(test, false, args))),
    skip: (reason = true) => void Object.assign(marks, { skip: reason }),
    todo: (reason = true) => void Object.assign(marks, { todo: reason }),
    diagnostic: (text: string) => report(test, `# ${text}`),
    ...hookFunctions(() => test),
  };
  let failure: string | undefined;
  const attempt = (work: Promise<unknown>) =>
    work.catch((error) => {
      failure ??= error instanceof Error ? error.message : String(error);
    });
  report(test, `# Subtest: ${test.name}`);
  if (!marks.skip) {
    await attempt(
      runAll([...each("beforeEach"), ...test.hooks.before, ...test.children, ...(body ? [body] : [])], context),
    );
    await subtests;
    await attempt(runAll([...test.hooks.after, ...each("afterEach").reverse()], context));
  }
  if (test.count > 0) report(test, `    1..${test.count}`);
  if (test.failures > 0) failure ??= `${test.failures} subtest${test.failures > 1 ? "s" : ""} failed`;
  const mark = marks.skip || marks.todo;
  const directive = mark ? ` # ${marks.skip ? "SKIP" : "TODO"}${mark === true ? "" : ` ${mark}`}` : "";
  const error = failure?.includes("\n") ? `|-\n${failure.replace(/^/gm, "    ")}` : util.inspect(failure);
  report(test, `${failure === undefined ? "ok" : "not ok"} ${++parent.count} - ${test.name}${directive}`, "  ---");
  report(test, `  duration_ms: ${elapsed() - started}`, ...(test.isSuite ? ["  type: 'suite'"] : []));
  report(test, ...(failure === undefined ? [] : `  error: ${error}`.split("\n")), "  ...");
  if (failure !== undefined && !mark) parent.failures++;
  totals[test.isSuite ? "suites" : "tests"]++;
  if (!test.isSuite) totals[marks.skip ? "skipped" : marks.todo ? "todo" : failure === undefined ? "pass" : "fail"]++;
}

/** Gives the function that runs a test. A suite's body runs now, to find its tests. */
function declare(parent: Test, isSuite: boolean, args: unknown[]): () => Promise<void> {
  const body = args.find((arg) => typeof arg === "function") as Body | undefined;
  const marks = Object.assign({}, ...args.filter((arg) => typeof arg === "object"));
  const test = newTest(typeof args[0] === "string" ? args[0] : body?.name || "<anonymous>", isSuite, parent);
  if (isSuite && !marks.skip) {
    current = test;
    try {
      body?.({}, () => {});
    } finally {
      current = parent;
    }
  }
  return () => execute(test, isSuite ? undefined : body, marks);
}

export function startTests(): void {
  if (hasStarted) return;
  hasStarted = true;
  queue = queue.then(() => console.log("TAP version 13")).then(() => runAll(root.hooks.before));
  let isFinished = false;
  process.once(
    "beforeExit",
    () =>
      void queue
        .then(() => runAll(root.hooks.after))
        .then(() => {
          isFinished = true;
        }),
  );
  process.once("exit", () => {
    console.log(`1..${root.count}`);
    for (const [name, count] of Object.entries({ ...totals, duration_ms: elapsed() }))
      console.log(`# ${name} ${count}`);
    if (root.failures > 0 || !isFinished) process.exitCode = 1;
  });
}

function declarer(isSuite: boolean) {
  const add = (...args: unknown[]): Promise<unknown> => {
    startTests();
    const run = declare(current, isSuite, args);
    if (current === root) queue = queue.then(run);
    else current.children.push(run);
    return queue;
  };
  const marked =
    (mark: string) =>
    (...args: unknown[]) =>
      add(...args, { [mark]: true });
  return Object.assign(add, { skip: marked("skip"), todo: marked("todo"), only: marked("only") });
}

function hookFunctions(owner: () => Test) {
  const names = Object.keys(root.hooks) as (keyof Hooks)[];
  return Object.fromEntries(names.map((name) => [name, (body: Body) => void owner().hooks[name].push(body)]));
}

const [it, describe] = [declarer(false), declarer(true)];
export const test = Object.assign(
  it,
  { test: it, it, describe, suite: describe, mock },
  hookFunctions(() => current),
);
