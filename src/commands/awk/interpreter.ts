import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { BUILTINS } from "./builtins/index.ts";
import { ExpressionCompiler } from "./compile/expressions.ts";
import { compileFunction, Leap } from "./compile/functions.ts";
import { Exit, type Outcome, StatementCompiler, type Step } from "./compile/statements.ts";
import type { InPlaceEditor } from "./in-place.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { AwkError, UNSET } from "./runtime/values.ts";
import type { Program, Section } from "./syntax/ast.ts";

/** Runs a program over its input, and gives the exit status. */
export async function interpret(
  runtime: Runtime,
  program: Program,
  editor: InPlaceEditor | undefined,
): Promise<number> {
  const rules = compile(runtime, program);
  const { main, BEGINFILE, ENDFILE, END } = program.sections;
  let status = 0;
  const untilExit = async (phase: () => Promise<unknown>): Promise<void> => {
    try {
      await phase();
    } catch (error) {
      if (error instanceof Leap) throw new AwkError(`\`${error.jump}' cannot be called from a special rule`);
      if (!(error instanceof Exit)) throw error;
      status = error.status ?? status;
      runtime.input.abandon();
    }
  };
  runtime.input.hooks = {
    async begin(name, readable) {
      if (readable) await editor?.begin(name);
      return (await rules.BEGINFILE()) !== "nextfile";
    },
    async end() {
      await rules.ENDFILE();
      await editor?.end();
    },
  };
  await untilExit(async () => {
    await rules.BEGIN();
    if (program.sections.BEGIN.length === 0) runtime.where = "";
    if ([main, BEGINFILE, ENDFILE, END].some(({ length }) => length > 0)) await readAll(runtime, rules.main);
  });
  await editor?.end();
  await untilExit(async () => rules.END());
  await runtime.redirections.closeAll();
  // In gawk a write that fails is fatal, with status 2, except for the last flush of standard output.
  runtime.process.errorStatus = 1;
  return status & 0xff;
}

function compile(runtime: Runtime, { sections, functions }: Program): Record<Section, Step> {
  const compiler = new StatementCompiler(new ExpressionCompiler(runtime, BUILTINS));
  // Every name is known before any body is compiled, since none of them may be used as a variable.
  for (const name of functions.keys()) {
    if (runtime.hasGlobal(name)) throw new Failure(`error: function name \`${name}' previously defined`);
    runtime.functions.set(name, () => UNSET);
  }
  try {
    for (const [name, definition] of functions) runtime.functions.set(name, compileFunction(runtime, definition));
    const compiled = Object.entries(sections).map(([section, body]) => [section, compiler.block(body)]);
    return Object.fromEntries(compiled);
  } catch (error) {
    if (!(error instanceof AwkError)) throw error;
    throw new Failure(`${runtime.where}: error: ${error.message.replace("invalid regexp: ", "")}`);
  }
}

async function readAll(runtime: Runtime, rules: Step): Promise<void> {
  const { input } = runtime;
  for (let text = await input.next(); text !== undefined; ) text = await runUntilBlocked(runtime, rules, text);
}

/** Runs the rules on `first`, and on each record after it that is at hand. Gives the next record, or none at the end. */
function runUntilBlocked(runtime: Runtime, rules: Step, first: Bytes): Maybe<Bytes | undefined> {
  const { input, record } = runtime;
  let text: Maybe<Bytes | undefined> = first;
  while (typeof text === "string") {
    record.set(text, input.onlySpaces);
    let outcome: Maybe<Outcome>;
    try {
      outcome = rules();
    } catch (error) {
      outcome = jumpOf(error);
    }
    if (outcome === undefined || outcome === "next") outcome = runtime.tick();
    text = outcome === undefined ? input.next() : nextAfter(runtime, outcome);
  }
  return text;
}

async function nextAfter(runtime: Runtime, pending: Maybe<Outcome>): Promise<Bytes | undefined> {
  const outcome = pending instanceof Promise ? await pending.catch(jumpOf) : pending;
  await (outcome === "nextfile" ? runtime.input.endFile() : runtime.tick());
  return runtime.input.next();
}

/** `next` and `nextfile` leave a function as an exception. */
function jumpOf(error: unknown): Outcome {
  if (!(error instanceof Leap)) throw error;
  return error.jump;
}
