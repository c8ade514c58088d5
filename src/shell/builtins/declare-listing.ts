import type { Bytes } from "../../kernel/bytes.ts";
import type { Maybe } from "../../kernel/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName, printFunction } from "../../syntax/index.ts";
import type { Shell } from "../evaluation/shell.ts";
import { describeArray, describeVariable, quoteIfNeeded } from "../state/describe.ts";
import type { ShellFunction } from "../state/state.ts";
import { ARRAY, attributeLetters, EXPORTED, READONLY, TRACED, type Variable } from "../state/variable.ts";
import { type Flags, forEachOperand, printLines } from "./builtin.ts";
import type { Declaration } from "./declaration.ts";

const OF_FUNCTIONS = EXPORTED | READONLY | TRACED;

/** The forms of `declare` and its kin that print, or that work on functions. */
export function list(shell: Shell, name: Bytes, parsed: Flags, declaration: Declaration): Maybe<number> {
  const { flags, operands } = parsed;
  const { variables } = shell.state;
  if (flags.has("f") || flags.has("F")) return handleFunctions(shell, name, parsed, declaration);
  const find = (variableName: Bytes): Variable | undefined => {
    const variable = variables.find(variableName);
    return name !== "local" || variable?.depth === variables.functionDepth ? variable : undefined;
  };
  const describe = (variableName: Bytes, variable: Variable): Bytes => {
    const text = describeVariable(variableName, variable.attributes, variables.valueOf(variable));
    if (!declaration.onlyMarks || !shell.state.options.posix) return text;
    return text.replace(/^declare -([aA]?)\S*/, (_, kind: Bytes) => (kind ? `${name} -${kind}` : name));
  };
  if (operands.length > 0) {
    return forEachOperand(shell, name, operands, (operand) => {
      const variable = find(operand);
      if (!variable) throw new Failure(`${operand}: not found`);
      return printLines(shell, [describe(operand, variable)]);
    });
  }
  const add = name === "local" ? 0 : declaration.add;
  if (add === 0 && name !== "local" && !flags.has("p")) return listAssignments(shell);
  const isWanted = (variable: Variable): boolean =>
    [add & ARRAY, add & ~ARRAY].every((mask) => !mask || variable.is(mask));
  const lines = variables.names().flatMap((variableName) => {
    const variable = find(variableName);
    return variable && isName(variableName) && isWanted(variable) ? [describe(variableName, variable)] : [];
  });
  return printLines(shell, name === "local" && shell.state.optionsToRestore ? ["local -", ...lines] : lines);
}

/** What `set` prints. */
export function listAssignments(shell: Shell): Maybe<number> {
  const { variables, functions, options } = shell.state;
  const assignments = variables.names().flatMap((name) => {
    const value = variables.valueOf(variables.find(name));
    if (value === undefined || !isName(name)) return [];
    return [`${name}=${typeof value === "string" ? quoteIfNeeded(value) : describeArray(value)}`];
  });
  const definitions = options.posix ? [] : functions.sorted().map(([name, { body }]) => printFunction(name, body));
  return printLines(shell, assignments.concat(definitions));
}

function handleFunctions(
  shell: Shell,
  builtin: Bytes,
  { flags, operands }: Flags,
  declaration: Declaration,
): Maybe<number> {
  const { functions, options } = shell.state;
  const add = declaration.add & OF_FUNCTIONS;
  const remove = declaration.remove & OF_FUNCTIONS;
  const describe = (name: Bytes, { body, attributes }: ShellFunction): Bytes[] => {
    const heading = `declare -f${attributeLetters(attributes)} ${name}`;
    if (flags.has("F")) return [heading];
    return attributes === 0 ? [printFunction(name, body)] : [printFunction(name, body), heading];
  };
  if (operands.length === 0) {
    const wanted = functions.sorted().filter(([, { attributes }]) => add === 0 || attributes & add);
    return printLines(
      shell,
      wanted.flatMap(([name, definition]) => describe(name, definition)),
    );
  }
  return forEachOperand(shell, builtin, operands, (name) => {
    const definition = functions.get(name);
    if (!definition) {
      if (name.includes("=")) throw new Failure("cannot use `-f' to make functions");
      throw new Failure(declaration.onlyMarks ? `${name}: not a function` : flags.has("p") ? `${name}: not found` : "");
    }
    const { attributes, body, line, source } = definition;
    if (attributes & remove & READONLY) throw new Failure(`${name}: readonly function`);
    if (add | remove) return functions.set(name, { ...definition, attributes: (attributes | add) & ~remove });
    if (flags.has("p")) return printLines(shell, describe(name, definition));
    if (!flags.has("F")) return printLines(shell, [printFunction(name, body)]);
    return printLines(shell, [options.extdebug ? `${name} ${line} ${source}` : name]);
  });
}
