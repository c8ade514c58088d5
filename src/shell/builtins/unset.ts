import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { notIdentifier } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import {
  absoluteKey,
  resolveKey,
  resolveReference,
  type Selector,
  selectsAll,
  type Target,
} from "../expansion/lookup.ts";
import { IndexedArray } from "../state/arrays.ts";
import { ARRAY, INDEXED, NAMEREF, READONLY } from "../state/variable.ts";
import { forEachOperand, parseFlags } from "./builtin.ts";

const CALL_STACK_VARIABLES: readonly Bytes[] = ["BASH_ARGC", "BASH_ARGV", "BASH_LINENO", "BASH_SOURCE"];

export function unset(shell: Shell, args: readonly Bytes[], name: Bytes): Maybe<number> {
  const { flags, operands } = parseFlags(args, "fnv");
  if (flags.has("f") && flags.has("v")) throw new Failure("cannot simultaneously unset a function and a variable");
  return forEachOperand(shell, name, operands, (operand) => {
    if (flags.has("f")) return unsetFunction(shell, operand);
    const variable = shell.state.variables.find(operand);
    if (flags.has("n")) return variable?.is(NAMEREF | READONLY) && unsetVariable(shell, { name: operand, variable });
    const target = resolveReference(shell, operand);
    if (!target && flags.has("v")) throw new Failure(notIdentifier(operand));
    if (target?.variable) return unsetVariable(shell, target);
    if (!flags.has("v")) unsetFunction(shell, operand);
  });
}

function unsetFunction({ state: { functions } }: Shell, name: Bytes): void {
  if ((functions.get(name)?.attributes ?? 0) & READONLY) throw new Failure(`${name}: cannot unset: readonly function`);
  functions.delete(name);
}

function unsetVariable(shell: Shell, target: Target): Maybe<void> {
  const { name, variable, selector } = target;
  if (variable?.is(READONLY)) throw new Failure(`${name}: cannot unset: readonly variable`);
  if (CALL_STACK_VARIABLES.includes(name)) throw new Failure(`${name}: cannot unset`);
  if (selector) return unsetElement(shell, target, selector);
  // Every command sets `_` again.
  if (name !== "_") shell.state.variables.unset(name);
}

function unsetElement(shell: Shell, target: Target, selector: Selector): Maybe<void> {
  const { variables } = shell.state;
  const { name, variable } = target;
  const notArray = (): Failure => new Failure(`${name}: not an array variable`);
  if (selectsAll(selector) && variable?.is(INDEXED))
    return variable.value === undefined ? undefined : variables.store(variables.writable(name), new IndexedArray());
  if (selectsAll(selector) && !variable?.is(ARRAY)) throw notArray();
  return andThen(resolveKey(shell, target, selector), (written) => {
    if (!variable?.is(ARRAY)) {
      if (written !== 0) throw notArray();
      return variables.unset(name);
    }
    const key = absoluteKey(variable.value, written);
    if (key === undefined) throw new Failure(`[${selector.text}]: bad array subscript`);
    if (variable.value !== undefined) variables.storeElement(variables.writable(name), key, undefined);
  });
}
