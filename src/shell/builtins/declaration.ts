import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseArrayLiteral, parseSubscript } from "../../syntax/index.ts";
import { Exit, notIdentifier, readonlyVariable, ShellError } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { type ArrayItem, assignArray, compileArrayLiteral } from "../expansion/array-literal.ts";
import { assignTarget } from "../expansion/assign.ts";
import { compileSubscript, parseAtRunTime, readReference, resolve, type Target } from "../expansion/lookup.ts";
import {
  ARRAY,
  ASSOCIATIVE,
  asArray,
  EXPORTED,
  INDEXED,
  LASTING,
  NAMEREF,
  PASSING,
  READONLY,
  TEMPORARY,
  type Variable,
} from "../state/variable.ts";

/** What `declare` or one of its kin does to each operand. */
export interface Declaration {
  readonly builtin: Bytes;
  readonly add: number;
  readonly remove: number;
  /** `visible` is whichever variable the name means now, or else a new global. */
  readonly scope: "local" | "global" | "visible";
  /** A new local starts with the value and attributes of the variable that it hides. */
  readonly inherits: boolean;
  /** `export` and `readonly`, which take no subscript and word their messages differently. */
  readonly onlyMarks: boolean;
}

export interface Operand {
  readonly name: Bytes;
  readonly subscript: Bytes | undefined;
  readonly append: boolean;
  readonly value: Bytes | ArrayItem[] | undefined;
}

/** The variable that the declaration would change, if it exists. */
export function findDeclared(shell: Shell, declaration: Declaration, name: Bytes): Variable | undefined {
  return targetOf(shell, declaration, name, shell.state.variables.find(name)).variable;
}

function targetOf(shell: Shell, declaration: Declaration, name: Bytes, visible: Variable | undefined): Target {
  const { variables } = shell.state;
  const { scope, add, remove } = declaration;
  let variable = scope === "global" ? variables.find(name, 0) : visible;
  if (scope === "local" && variable?.is(PASSING)) variable = variable.shadowed;
  if (scope === "local" && variable && variable.depth < variables.functionDepth) variable = undefined;
  if (!variable?.is(NAMEREF) || (add | remove) & NAMEREF) return { name, variable };
  return resolve(shell, name, variable);
}

export function declareVariable(shell: Shell, declaration: Declaration, operand: Operand): Maybe<void> {
  const { variables, options } = shell.state;
  const visible = variables.find(operand.name);
  const target = targetOf(shell, declaration, operand.name, visible);
  const { name } = target;
  if (target.circular) return;
  const hidden = target.variable ? undefined : name === operand.name ? visible : variables.find(name);
  check(shell, declaration, operand, target, hidden);
  const isOnlyClearing = declaration.add === 0 && declaration.onlyMarks;
  if (isOnlyClearing && !target.variable && operand.value === undefined) return;
  const variable = prepare(shell, declaration, target, hidden);

  const implied =
    (operand.subscript !== undefined || Array.isArray(operand.value)) && !variable.is(ARRAY) ? INDEXED : 0;
  const exported = options.allexport && typeof operand.value === "string" ? EXPORTED : 0;
  // `readonly -a x` makes no array unless it assigns one.
  const withheld = declaration.onlyMarks && operand.value === undefined ? READONLY | ARRAY : READONLY;
  const added = (declaration.add & ~withheld) | (declaration.add & ARRAY ? 0 : implied) | exported;
  const removed = declaration.remove | (declaration.scope === "local" ? TEMPORARY : 0);
  variables.setAttributes(variable, (variable.attributes | added) & ~removed);
  if (variable.is(ARRAY) && typeof variable.value === "string") {
    // A local that is declared again as an array starts afresh.
    const isRemade = declaration.scope === "local" && declaration.add & ARRAY && !declaration.inherits;
    variables.store(variable, asArray(isRemade ? undefined : variable.value, variable.attributes));
  }

  const assigned = assignOperand(shell, declaration, operand, { name, variable, selector: target.selector });
  if (!(declaration.add & (READONLY | EXPORTED))) return assigned;
  return andThen(assigned, seal.bind(undefined, shell, name, variable.depth, declaration));
}

function check(
  shell: Shell,
  declaration: Declaration,
  operand: Operand,
  { name, variable }: Target,
  hidden: Variable | undefined,
): void {
  const { add, remove, scope } = declaration;
  const { subscript, value } = operand;
  if (subscript !== undefined && declaration.onlyMarks) {
    throw new Failure(notIdentifier(`${name}[${subscript}]`));
  }
  if (add & NAMEREF) checkNameref(shell, declaration, operand, variable);
  const global = scope === "local" ? hidden : undefined;
  const changesReadonly = variable?.is(READONLY) && (value !== undefined || remove & READONLY);
  if (changesReadonly || (global?.depth === 0 && global.is(READONLY))) {
    const { message } = readonlyVariable(name);
    if (Array.isArray(value) && changesReadonly) throw new ShellError(message);
    if (!declaration.onlyMarks) throw new Failure(message);
    if (shell.state.options.posix) throw new Exit(shell.fail(message));
    // The value is refused, but the mark is made.
    const { variables } = shell.state;
    if (variable) variables.setAttributes(variables.writable(name, variable), variable.attributes | (add & EXPORTED));
    throw readonlyVariable(name);
  }
  if (!variable?.is(ARRAY)) return;
  if (variable.is(remove & ARRAY)) throw new Failure(`${name}: cannot destroy array variables in this way`);
  if (add & ARRAY && !variable.is(add & ARRAY) && !(declaration.onlyMarks && value === undefined)) {
    const kinds = add & ASSOCIATIVE ? "indexed to associative" : "associative to indexed";
    const message = `${name}: cannot convert ${kinds} array`;
    throw Array.isArray(value) ? new ShellError(message) : new Failure(message);
  }
}

function checkNameref(
  shell: Shell,
  { builtin }: Declaration,
  { name, subscript, value }: Operand,
  variable: Variable | undefined,
): void {
  if (subscript !== undefined || variable?.is(ARRAY) || Array.isArray(value)) {
    throw new Failure(`${name}: reference variable cannot be an array`);
  }
  const text = value ?? variable?.value;
  if (typeof text !== "string") return;
  const reference = readReference(text);
  if (!reference)
    throw new Failure(text === "" ? notIdentifier(text) : `\`${text}': invalid variable name for name reference`);
  if (reference.name !== name) return;
  if (shell.state.functionLevel === 0) throw new Failure(`${name}: nameref variable self references not allowed`);
  shell.warn(`${builtin}: warning: ${name}: circular name reference`);
  shell.warn(`warning: ${name}: circular name reference`);
}

/** Gives the variable to change, which it makes if need be. `hidden` is what a new one would hide. */
function prepare(
  { state: { variables } }: Shell,
  { scope, inherits }: Declaration,
  { name, variable }: Target,
  hidden: Variable | undefined,
): Variable {
  if (variable) return variables.writable(name, variable);
  const made = variables.declare(name, scope === "local" ? variables.functionDepth : 0);
  if (scope !== "local" || !hidden) return made;
  variables.setAttributes(
    made,
    hidden.attributes & (inherits ? ~(NAMEREF | READONLY | TEMPORARY | PASSING) : EXPORTED),
  );
  if (inherits || hidden.is(TEMPORARY)) {
    variables.store(made, typeof hidden.value === "object" ? hidden.value.clone() : hidden.value);
  }
  return made;
}

function assignOperand(shell: Shell, declaration: Declaration, operand: Operand, target: Target): Maybe<void> {
  const { subscript, append, value } = operand;
  const { variable } = target;
  if (value === undefined) return;
  if (typeof value !== "string") {
    if (subscript !== undefined)
      throw new ShellError(`${target.name}[${subscript}]: cannot assign list to array member`);
    return assignArray(shell, target, value, append);
  }
  const takesList =
    declaration.add & ARRAY || (variable?.is(ARRAY) && subscript === undefined && !declaration.onlyMarks);
  if (takesList && value.startsWith("(") && value.endsWith(")")) {
    return assignListText(shell, target, value, append);
  }
  if (subscript === undefined) return assignTarget(shell, target, value, append);
  const selector = compileSubscript(parseAtRunTime(parseSubscript.bind(undefined, subscript)));
  return assignTarget(shell, { ...target, selector }, value, append);
}

function assignListText(shell: Shell, target: Target, value: Bytes, append: boolean): Maybe<void> {
  const itemsIn = compileArrayLiteral(parseAtRunTime(() => parseArrayLiteral(value)));
  return andThen(itemsIn(shell, target.variable?.is(ASSOCIATIVE) ?? false), (items) =>
    assignArray(shell, target, items, append),
  );
}

/** Marks it readonly, last of all. And `x=1 export x` makes the assignment in front of the builtin last. */
function seal({ state: { variables } }: Shell, name: Bytes, depth: number, { add, onlyMarks }: Declaration): void {
  const variable = variables.declare(name, depth);
  const lasts = variable.is(PASSING) || (onlyMarks && variable.is(TEMPORARY) && depth === variables.functionDepth);
  variables.setAttributes(variable, variable.attributes | (add & READONLY) | (lasts ? LASTING : 0));
}
