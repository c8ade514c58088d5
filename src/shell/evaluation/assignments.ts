import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import type { Assignment, Word, WordPart } from "../../syntax/ast.ts";
import { AssignmentError, BindingError, notIdentifier, readonlyVariable } from "../errors.ts";
import { assignArray, compileArrayLiteral } from "../expansion/array-literal.ts";
import { assignMentioned, assignNumber, assignTarget, convert, isPlain } from "../expansion/assign.ts";
import type { Expander } from "../expansion/context.ts";
import { resolve } from "../expansion/lookup.ts";
import { constantText } from "../expansion/quoting.ts";
import { compileTarget } from "../expansion/subject.ts";
import { compileValue, WORDS } from "../expansion/word.ts";
import { ASSOCIATIVE, EXPORTED, NAMEREF, READONLY, scalarOf, TEMPORARY } from "../state/variable.ts";
import { Mention } from "../state/variable-table.ts";
import type { Shell } from "./shell.ts";
import { quoteForTrace, trace } from "./trace.ts";

/** The variables that are set for one command alone. */
export type Bindings = readonly (readonly [name: Bytes, value: Bytes])[];

export const NO_BINDINGS: Bindings = [];

type Assigner = (shell: Shell) => Maybe<void>;

/** `name=`, `name+=` or `name[subscript]=` */
function leftSide({ name, subscript, append }: Assignment): Bytes {
  return `${name}${subscript ? `[${subscript.text}]` : ""}${append ? "+=" : "="}`;
}

/** An assignment with no command after it. */
export function compileAssignment(assignment: Assignment): Assigner {
  const { name, subscript, append, value } = assignment;
  if (Array.isArray(value)) {
    const targetIn = compileTarget(assignment);
    const itemsIn = compileArrayLiteral(value);
    return (shell) => {
      if (subscript) throw new AssignmentError(`${name}[${subscript.text}]: cannot assign list to array member`);
      const target = targetIn(shell);
      return andThen(trace(shell, assignment.text), () =>
        andThen(itemsIn(shell, target.variable?.is(ASSOCIATIVE) ?? false), (items) =>
          assignArray(shell, target, items, append),
        ),
      );
    };
  }
  let textIn: Expander<Bytes> | undefined;
  const targetIn = subscript && compileTarget(assignment);
  const mention = new Mention(name);
  const store = (shell: Shell, text: Bytes): Maybe<void> =>
    targetIn ? assignTarget(shell, targetIn(shell), text, append) : assignMentioned(shell, mention, text, append);
  const traceAndStore = (shell: Shell, expanded: Maybe<Bytes>): Maybe<void> =>
    andThen(expanded, (text) => andThen(traceAssignment(shell, assignment, text), () => store(shell, text)));
  const replace: Assigner = (shell) => {
    textIn ??= compileValue(value);
    const text = textIn(shell);
    return typeof text === "string" && !shell.state.options.xtrace ? store(shell, text) : traceAndStore(shell, text);
  };
  if (append || subscript) return replace;
  const [first] = value.parts;
  if (first?.type === "arithmetic" && value.parts.length === 1)
    return compileCalculation(mention, first.expression, replace);
  const addition = afterParameter(value.parts, name);
  return addition ? compileExtension(mention, { text: value.text, parts: addition }, replace) : replace;
}

/** `n=$((…))` hands over the number itself. */
function compileCalculation(mention: Mention, word: Word, traced: Assigner): Assigner {
  const expression = WORDS.compileArithmetic(word);
  return (shell) => {
    if (shell.state.options.xtrace) return traced(shell);
    const value = expression(shell);
    return typeof value === "object"
      ? value.then(assignNumber.bind(undefined, shell, mention))
      : assignNumber(shell, mention, value);
  };
}

/** What follows `$name`, if the parts begin with that. */
function afterParameter(parts: readonly WordPart[], name: Bytes): WordPart[] | undefined {
  const first = parts[0];
  if (first?.type === "double") {
    const inner = afterParameter(first.parts, name);
    return inner && parts.with(0, { type: "double", parts: inner });
  }
  const isName = first?.type === "parameter" && first.name === name;
  return isName && !first.subscript && !first.operation && !first.indirect ? parts.slice(1) : undefined;
}

/** `s="$s…"` appends, as `s+=…` does, so that what is known of a long text need not be found out again. */
function compileExtension(mention: Mention, addition: Word, replace: Assigner): Assigner {
  let additionIn: Expander<Bytes> | undefined;
  return (shell) => {
    const { variables, options } = shell.state;
    const variable = variables.findMentioned(mention);
    const old = variable?.value;
    if (typeof old !== "string" || !isPlain(shell, variable) || options.xtrace) return replace(shell);
    additionIn ??= compileValue(addition);
    return andThen(additionIn(shell), (text) => {
      // The expansion may have assigned to the variable.
      const isSame = variables.findMentioned(mention)?.value === old;
      return assignMentioned(shell, mention, isSame ? text : old + text, isSame);
    });
  };
}

function traceAssignment(shell: Shell, assignment: Assignment, value: Bytes): Maybe<void> {
  if (shell.state.options.xtrace) return trace(shell, leftSide(assignment) + quoteForTrace(value));
}

/** Expands the assignments in front of a command. Each sees those before it, but none is left in force. */
export function compileBindings(assignments: readonly Assignment[]): (shell: Shell) => Maybe<Bindings> {
  const compiled = assignments.map((assignment) => ({ assignment, textIn: compileValue(valueWord(assignment)) }));
  const constant = constantBindings(assignments);
  const expand = (shell: Shell): Maybe<Bindings> => {
    const { variables } = shell.state;
    const bindings: [Bytes, Bytes][] = [];
    const add = (assignment: Assignment, text: Bytes): Maybe<void> => {
      const { name, variable } = resolve(shell, assignment.name);
      if (assignment.subscript) return shell.warn(notIdentifier(leftSide(assignment).replace(/\+?=$/, "")));
      if (variable?.is(READONLY)) {
        if (shell.state.options.posix) throw new BindingError(readonlyVariable(name).message);
        return shell.warn(readonlyVariable(name).message);
      }
      const old = assignment.append ? scalarOf(variables.valueOf(variable)) : undefined;
      return andThen(old === undefined ? text : convert(shell, variable, text, old), (value) => {
        if (bindings.push([name, value]) < compiled.length) bind(shell, [[name, value]]);
        return traceAssignment(shell, { ...assignment, append: false }, value);
      });
    };
    const expandAll = (): Maybe<void> =>
      each(compiled, ({ assignment, textIn }) => andThen(textIn(shell), (text) => add(assignment, text)));
    variables.enterScope();
    const expanded = shell.protect(
      () => andThen(expandAll(), () => 0),
      () => variables.leaveScope(),
    );
    return andThen(expanded, () => bindings);
  };
  return (shell) => (constant && takesPlainly(shell, constant) ? constant : expand(shell));
}

/** As in `IFS= read`, where there is nothing to expand. */
function constantBindings(assignments: readonly Assignment[]): Bindings | undefined {
  const bindings: [Bytes, Bytes][] = [];
  for (const assignment of assignments) {
    const text = constantText(valueWord(assignment).parts);
    if (text === undefined || assignment.subscript || assignment.append) return undefined;
    bindings.push([assignment.name, text]);
  }
  return bindings;
}

function takesPlainly({ state }: Shell, bindings: Bindings): boolean {
  for (const [name] of bindings) if (state.variables.find(name)?.is(NAMEREF | READONLY)) return false;
  return !state.options.xtrace;
}

/** The environment holds no arrays, so a list is passed as its text. */
function valueWord({ value }: Assignment): Word {
  if (!Array.isArray(value)) return value;
  const text = (chars: Bytes) => ({ type: "quoted", value: chars }) as const;
  const parts = value.flatMap(({ word }, at) => (at > 0 ? [text(" "), ...word.parts] : word.parts));
  return { text: "", parts: [text("("), ...parts, text(")")] };
}

/** Puts the bindings in the innermost scope. */
export function bind({ state: { variables } }: Shell, bindings: Bindings, marks = 0): void {
  for (const [name, value] of bindings) {
    const variable = variables.declare(name, variables.depth);
    variables.setAttributes(variable, TEMPORARY | EXPORTED | marks);
    variables.store(variable, value);
  }
}

export function withBindings(shell: Shell, bindings: Bindings, body: () => Maybe<number>, marks = 0): Maybe<number> {
  if (bindings.length === 0) return body();
  const { variables } = shell.state;
  variables.enterScope();
  return shell.protect(
    () => {
      bind(shell, bindings, marks);
      return body();
    },
    () => variables.leaveScope(),
  );
}
