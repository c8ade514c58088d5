import type { Bytes } from "../../base/bytes.ts";
import { splitChars } from "../../base/bytes.ts";
import { andThen, attempt, lazy, type Maybe } from "../../base/maybe.ts";
import type { Conditional, Test, Word } from "../../syntax/ast.ts";
import { compileArithmeticText } from "../arithmetic/compile.ts";
import { evaluator } from "../arithmetic/evaluate.ts";
import { smallNatural } from "../arithmetic/integer.ts";
import { andThenWith, type Expander } from "../expansion/context.ts";
import { Sequence } from "../expansion/sequence.ts";
import type { Pattern } from "../expansion/word.ts";
import { compilePattern, compileString, WORDS } from "../expansion/word.ts";
import { reportArithmetic } from "./computation.ts";
import { BINARY_TESTS, INTEGER_TESTS, UNARY_TESTS } from "./predicates.ts";
import type { Runner, Shell } from "./shell.ts";
import { trace } from "./trace.ts";
import { announce } from "./traps.ts";

const loadRegexMatch = lazy(() => import("./regex-match.ts"));

const statusOf = (holds: boolean): number => (holds ? 0 : 1);

/** `[[ … ]]` */
export function compileConditional(command: Conditional): Runner {
  const run = compileTest(command.test, "");
  return (shell) => {
    const trapped = announce(shell, command);
    return trapped === undefined ? run(shell) : andThenWith(shell, trapped, run);
  };
}

/** `negation` is how xtrace shows a `!` right before the test. */
function compileTest(test: Test, negation: Bytes): Runner {
  switch (test.type) {
    case "parenthesized":
      return compileTest(test.test, "");
    case "not": {
      const inner = compileTest(test.test, "! ");
      return (shell) => andThen(inner(shell), (status) => statusOf(status !== 0));
    }
    case "and":
    case "or":
      return compileJunction(test.tests, test.type === "and");
    case "unary":
      return compileUnary(test.operator, test.operand, negation);
    case "binary":
      return compileBinary(test, negation);
  }
}

function compileJunction(tests: readonly Test[], needsAll: boolean): Runner {
  const runners = new Sequence(tests, (test) => compileTest(test, ""));
  const decides = (status: number): boolean => (status === 0) !== needsAll;
  const runFrom = (shell: Shell, from: number): Maybe<number> => {
    for (let at = from; at < runners.length - 1; at++) {
      const status = runners.at(at)(shell);
      if (typeof status !== "number") return resume(shell, at + 1, status);
      if (decides(status)) return status;
    }
    return runners.at(runners.length - 1)(shell);
  };
  const resume = (shell: Shell, from: number, blocked: Promise<number>): Promise<number> =>
    blocked.then((status) => (decides(status) ? status : runFrom(shell, from)));
  return (shell) => runFrom(shell, 0);
}

function traceTest(shell: Shell, negation: Bytes, ...words: Bytes[]): Maybe<void> {
  if (shell.state.options.xtrace)
    return trace(shell, `[[ ${negation}${words.map((word) => word || "''").join(" ")} ]]`);
}

function compileUnary(operator: Bytes, operand: Word, negation: Bytes): Runner {
  const textIn = operator === "-v" ? compileArithmeticText(WORDS, operand) : compileString(operand);
  const holds = UNARY_TESTS.get(operator);
  const decide = (shell: Shell, text: Bytes): Maybe<number> => andThen(holds?.(shell, text) ?? false, statusOf);
  return (shell) => {
    const text = textIn(shell);
    if (typeof text === "string" && !shell.state.options.xtrace) return decide(shell, text);
    return andThen(text, (late) => andThen(traceTest(shell, negation, operator, late), () => decide(shell, late)));
  };
}

/** How the right side of an operator is expanded, shown by xtrace, and compared with the left. */
export interface Comparison<Right> {
  readonly rightIn: Expander<Right>;
  show(right: Right): Bytes;
  compare(shell: Shell, left: Bytes, right: Right): Maybe<number>;
}

function compileBinary({ operator, left, right }: Extract<Test, { type: "binary" }>, negation: Bytes): Runner {
  const leftIn = compileString(left);
  const using = <Right>({ rightIn, show, compare }: Comparison<Right>): Runner => {
    const traced = (shell: Shell, a: Bytes, right: Maybe<Right>): Maybe<number> =>
      andThen(right, (b) => andThen(traceTest(shell, negation, a, operator, show(b)), () => compare(shell, a, b)));
    const withLeft = (shell: Shell, a: Bytes): Maybe<number> => {
      const b = rightIn(shell);
      return b instanceof Promise || shell.state.options.xtrace ? traced(shell, a, b) : compare(shell, a, b);
    };
    return (shell) => {
      const a = leftIn(shell);
      return typeof a === "string" ? withLeft(shell, a) : andThenWith(shell, a, withLeft);
    };
  };

  if (operator === "=~") {
    let run: Runner | undefined;
    return (shell) =>
      andThen(loadRegexMatch(), ({ regexComparison }) => {
        run ??= using(regexComparison(right));
        return run(shell);
      });
  }
  if (operator === "==" || operator === "=" || operator === "!=") {
    const quiet = compilePattern(right, "conditional");
    let traced: Expander<Pattern> | undefined;
    const rightIn: Expander<Pattern> = (context) => {
      if (!context.state.options.xtrace) return quiet(context);
      // xtrace shows a backslash before every character that was quoted.
      traced ??= compilePattern(right, "conditional", (text) => ["", ...splitChars(text)].join("\\"));
      return traced(context);
    };
    return using({
      rightIn,
      show: ({ source }) => source,
      compare: (_, text, { glob }) => statusOf(glob.matches(text) !== (operator === "!=")),
    });
  }
  return using({ rightIn: compileString(right), show: (text) => text, compare: comparerFor(operator) });
}

function comparerFor(operator: Bytes): Comparison<Bytes>["compare"] {
  const holds = INTEGER_TESTS.get(operator);
  if (!holds)
    return (shell, left, right) => andThen(BINARY_TESTS.get(operator)?.(shell, left, right) ?? false, statusOf);
  const [evaluateLeft, evaluateRight] = [evaluator(), evaluator()];
  const compareExpressions: Comparison<Bytes>["compare"] = (shell, left, right) =>
    attempt(
      () =>
        andThen(evaluateLeft(shell, left), (a) => andThen(evaluateRight(shell, right), (b) => statusOf(holds(a, b)))),
      (error) => reportArithmetic(shell, "[[", error),
    );
  return (shell, left, right) => {
    const a = smallNatural(left);
    const b = smallNatural(right);
    return a >= 0 && b >= 0 ? statusOf(holds(a, b)) : compareExpressions(shell, left, right);
  };
}
