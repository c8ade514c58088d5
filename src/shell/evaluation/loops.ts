import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, ensure, lazy, type Maybe, repeat } from "../../base/maybe.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import { PipeEnd } from "../../kernel/pipe.ts";
import type { ArithmeticFor, For, Loop } from "../../syntax/ast.ts";
import { isName } from "../../syntax/index.ts";
import { USAGE_STATUS } from "../builtins/builtin.ts";
import { AssignmentError, Exit, notIdentifier } from "../errors.ts";
import { assign, assignMentioned, assignTarget } from "../expansion/assign.ts";
import { compileWords } from "../expansion/fields.ts";
import { weighAll } from "../state/arrays.ts";
import { NAMEREF, type Variable } from "../state/variable.ts";
import { Mention } from "../state/variable-table.ts";
import { compileComputation } from "./computation.ts";
import { asCondition, compileList } from "./list.ts";
import type { Runner, Shell } from "./shell.ts";
import { trace } from "./trace.ts";
import { announce } from "./traps.ts";

const loadMenu = lazy(() => import("./menu.ts"));

const TURNS_PER_PAUSE = 256;

/** Decides whether there is another turn. A number ends the loop with that status. */
type Advance = () => Maybe<boolean | number>;

function runLoop(shell: Shell, advance: Advance, body: Runner): Maybe<number> {
  let status = 0;
  const afterBody = (result: number): boolean => {
    status = result;
    return survivesJump(shell);
  };
  const afterAdvance = (more: boolean | number): Maybe<boolean> => {
    if (shell.jump) {
      shell.process.budget.countIteration();
      return survivesJump(shell);
    }
    if (typeof more === "number") status = more;
    if (more !== true) return false;
    shell.process.budget.countIteration();
    const paused = ++shell.turns % TURNS_PER_PAUSE === 0 ? letReaderCatchUp(shell) : undefined;
    const result = paused ? paused.then(() => body(shell)) : body(shell);
    return typeof result === "number" ? afterBody(result) : result.then(afterBody);
  };
  const turn = (): Maybe<boolean> => {
    const more = advance();
    return typeof more === "object" ? more.then(afterAdvance) : afterAdvance(more);
  };
  shell.loopDepth++;
  const finished = ensure(
    () => repeat(turn),
    () => shell.loopDepth--,
  );
  return andThen(finished, () => status);
}

/**
 * A pipe holds more short lines than a limited run may have turns. So `while :; do echo y; done | head -1`
 * would meet its limit before `head` had even started, if the loop did not wait for it now and then.
 */
function letReaderCatchUp(shell: Shell): Maybe<void> {
  const { process } = shell;
  const { maxLoopIterations, maxCommandCount } = process.budget.limits;
  const output = process.fds.find(1);
  if (!(output instanceof PipeEnd) || Math.min(maxLoopIterations, maxCommandCount) > CHUNK_SIZE) return;
  let isFirst = true;
  return repeat(() => {
    if (!output.pipe.ready || shell.patienceMs <= 0) return false;
    const pause = isFirst ? process.wait(process.budget.yield()) : process.sleep(1);
    if (!isFirst) shell.patienceMs--;
    isFirst = false;
    return pause.then(() => true);
  });
}

/** Takes in a `break` or `continue` that is meant for this loop, and says whether the loop goes on. */
function survivesJump(shell: Shell): boolean {
  const { jump } = shell;
  if (!jump) return true;
  if (jump === "return" || --shell.jumpArgument > 0) return false;
  shell.jump = undefined;
  return jump === "continue";
}

export function compileLoop(loop: Loop, nesting: number): Runner {
  const condition = asCondition(compileList(loop.condition, nesting));
  const body = compileList(loop.body, nesting);
  const goesOn = (status: number): boolean => (status === 0) === (loop.type === "while");
  return (shell) => runLoop(shell, () => andThen(condition(shell), goesOn), body);
}

export function compileArithmeticFor(loop: ArithmeticFor, nesting: number): Runner {
  const [init, test, step] = [loop.init, loop.test, loop.step].map((word) => compileComputation(loop, word));
  const body = compileList(loop.body, nesting);
  const goesOn = (value: unknown): boolean | number => (value === undefined ? 1 : value !== 0);
  return (shell) => {
    let prepare = init;
    const check = (prepared: unknown): Maybe<boolean | number> => {
      prepare = step;
      return prepared === undefined ? 1 : andThen(test(shell), goesOn);
    };
    return runLoop(shell, () => andThen(prepare(shell), check), body);
  };
}

export function compileFor(loop: For, nesting: number): Runner {
  const { name, type } = loop;
  const mention = new Mention(name);
  const wordsIn = compileWords(loop.words);
  const body = compileList(loop.body, nesting);
  const heading = `${type} ${name} in ${loop.words.map(({ text }) => text).join(" ")}`;

  const overWords = (shell: Shell, words: readonly Bytes[]): Advance => {
    let at = 0;
    const next = (): Maybe<boolean | number> => setVariable(shell, mention, words[at++]);
    const traceNext = (): Maybe<boolean | number> => andThen(trace(shell, heading), next);
    return () => {
      if (at === words.length) return false;
      const trapped = announce(shell, loop, heading);
      return trapped === undefined && !shell.state.options.xtrace ? next() : andThen(trapped, traceNext);
    };
  };
  const overChoices = (shell: Shell, words: readonly Bytes[]): Advance => {
    let showsMenu = true;
    return async () => {
      if (showsMenu) {
        await announce(shell, loop, heading);
        await trace(shell, heading);
      }
      const choice = await (await loadMenu()).askForChoice(shell, words, showsMenu);
      showsMenu = false;
      return choice === undefined ? 1 : setVariable(shell, mention, choice);
    };
  };

  return (shell) => {
    shell.state.line = loop.line;
    if (!isName(name) && shell.state.options.posix) throw new Exit(shell.fail(notIdentifier(name), USAGE_STATUS));
    if (!isName(name)) return shell.fail(notIdentifier(name));
    return andThen(wordsIn(shell), (words) => {
      if (words.length === 0) return 0;
      const weight = weighAll(words);
      shell.process.hold(weight);
      return ensure(
        () => runLoop(shell, (type === "for" ? overWords : overChoices)(shell, words), body),
        () => shell.process.hold(-weight),
      );
    });
  };
}

const proceed = (): boolean => true;

function setVariable(shell: Shell, mention: Mention, value: Bytes): Maybe<boolean | number> {
  const variable = shell.state.variables.findMentioned(mention);
  if (variable?.attributes === 0) return andThen(assignMentioned(shell, mention, value), proceed);
  return setSpecialVariable(shell, mention.name, variable, value);
}

/** A nameref as the loop's variable is pointed at each word in turn. */
function setSpecialVariable(
  shell: Shell,
  name: Bytes,
  variable: Variable | undefined,
  value: Bytes,
): Maybe<boolean | number> {
  const set = (): Maybe<void> =>
    variable?.is(NAMEREF) ? assignTarget(shell, { name, variable }, value) : assign(shell, name, value);
  return attempt<boolean | number>(
    () => andThen(set(), proceed),
    (error) => {
      if (!(error instanceof AssignmentError)) throw error;
      return shell.fail(error.message);
    },
  );
}
