import type { Bytes } from "../../base/bytes.ts";
import type { Parameter } from "../../syntax/ast.ts";
import { formatInt } from "../arithmetic/integer.ts";
import { unboundVariable } from "../errors.ts";
import type { ShellState } from "../state/state.ts";
import { valuesOf } from "../state/variable.ts";
import { Mention } from "../state/variable-table.ts";
import { andThenWith, type Context, type Expander } from "./context.ts";
import { compileSubscript, readTarget, resolve, resolveMention, selectsAll, type Target } from "./lookup.ts";
import { Items } from "./pieces.ts";
import { follow } from "./shortcut.ts";

/** The value of a parameter, before any operator. Undefined is unset. */
export type Subject = Bytes | Items | undefined;

const SPECIAL_PARAMETERS = new Map<Bytes, (state: ShellState) => Subject>([
  ["@", (state) => new Items(state.params.all, false)],
  ["*", (state) => new Items(state.params.all, true)],
  ["#", (state) => formatInt(state.params.count)],
  ["?", (state) => formatInt(state.status)],
  ["-", (state) => state.flags],
  ["$", (state) => String(state.system.processes.shownPid(state.pid))],
  ["!", ({ lastBackgroundPid: pid, system }) => (pid === undefined ? pid : String(system.processes.shownPid(pid)))],
]);

function describeTarget({ name, selector }: Target): Bytes {
  return selector ? `${name}[${selector.text}]` : name;
}

/** An indirect parameter gets here only if it is a nameref, and stands for the name that it leads to. */
export function compileSubject(parameter: Parameter): Expander<Subject> {
  const { name, subscript } = parameter;
  if (parameter.indirect) return (context) => describeTarget(resolve(context, name));
  const special = SPECIAL_PARAMETERS.get(name);
  if (special) return (context) => special(context.state);
  if (name[0] >= "0" && name[0] <= "9") {
    const index = Number(name) - 1;
    return index < 0 ? (context) => context.state.name : (context) => context.state.params.at(index);
  }
  const targetIn = compileTarget(parameter);
  const read: Expander<Subject> = (context) => {
    const target = targetIn(context);
    if (!selectsAll(target.selector)) return readTarget(context, target);
    return new Items(valuesOf(context.state.variables.valueOf(target.variable)), target.selector?.text === "*");
  };
  if (subscript) return read;
  const mention = new Mention(name);
  // Whatever is done with a long value takes time, which the next tick should know of.
  const charge = (context: Context, subject: Subject): Subject => {
    if (typeof subject === "string") context.process.budget.expect(subject.length >> 8);
    return subject;
  };
  return (context) => follow(context, mention) ?? andThenWith(context, read(context), charge);
}

export function compileTarget({
  name,
  subscript,
}: Pick<Parameter, "name" | "subscript">): (context: Context) => Target {
  const mention = new Mention(name);
  if (!subscript) return (context) => resolveMention(context, mention);
  const selector = compileSubscript(subscript);
  return (context) => {
    const target = resolveMention(context, mention);
    // An element has no elements.
    if (target.selector) return { name, variable: undefined, selector, circular: true };
    return { name: target.name, variable: target.variable, selector, circular: target.circular };
  };
}

export function displayName({ name, subscript, text }: Parameter): Bytes {
  if (text.startsWith("!")) return text;
  if (subscript) return `${name}[${subscript.text}]`;
  return text.startsWith("${") || /^\w/.test(name) !== /^\d/.test(name) ? name : text;
}

/** Under `set -u`, an unset parameter ends the shell. */
export function requireSet<T extends Subject>(context: Context, parameter: Parameter, subject: T): T {
  if (subject === undefined && context.state.options.nounset) throw unboundVariable(displayName(parameter));
  return subject;
}
