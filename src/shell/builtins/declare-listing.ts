import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { complete } from "../../base/steps.ts";
import { sparingStyle } from "../../format/quoting.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName, printFunction, printingFunction } from "../../syntax/index.ts";
import type { Shell } from "../evaluation/shell.ts";
import { joinInBatches } from "../expansion/batches.ts";
import { describeAttributes, describeValue } from "../state/describe.ts";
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
  const commandFor = ({ attributes }: Variable): Bytes => {
    if (!declaration.onlyMarks || !shell.state.options.posix) return `declare ${describeAttributes(attributes)}`;
    return attributes & ARRAY ? `${name} ${describeAttributes(attributes & ARRAY)}` : name;
  };
  function* describe(variableName: Bytes, variable: Variable): Iterable<Bytes> {
    yield `${commandFor(variable)} ${variableName}`;
    yield* describeValue(variables.valueOf(variable));
    yield "\n";
  }
  if (operands.length > 0) {
    return forEachOperand(shell, name, operands, (operand) => {
      const variable = find(operand);
      if (!variable) throw new Failure(`${operand}: not found`);
      return printPieces(shell, describe(operand, variable));
    });
  }
  const add = name === "local" ? 0 : declaration.add;
  if (add === 0 && name !== "local" && !flags.has("p")) return listAssignments(shell);
  const isWanted = (variable: Variable): boolean =>
    [add & ARRAY, add & ~ARRAY].every((mask) => !mask || variable.is(mask));
  function* describeAll(): Iterable<Bytes> {
    if (name === "local" && shell.state.optionsToRestore) yield "local -\n";
    for (const variableName of variables.names()) {
      const variable = find(variableName);
      if (variable && isName(variableName) && isWanted(variable)) yield* describe(variableName, variable);
    }
  }
  return printPieces(shell, describeAll());
}

/** What `set` prints. */
export function listAssignments(shell: Shell): Maybe<number> {
  return printPieces(shell, assignmentsOf(shell));
}

function* assignmentsOf({ state: { variables, functions, options } }: Shell): Iterable<Bytes> {
  for (const name of variables.names()) {
    const value = variables.valueOf(variables.find(name));
    if (value === undefined || !isName(name)) continue;
    yield name;
    yield* describeValue(value, sparingStyle);
    yield "\n";
  }
  if (!options.posix) for (const [name, { body }] of functions.sorted()) yield `${printFunction(name, body)}\n`;
}

function printPieces(shell: Shell, pieces: Iterable<Bytes>): Maybe<number> {
  return andThen(joinInBatches(shell, pieces), (text) => shell.print(text));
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
    if (!flags.has("F"))
      return andThen(complete(shell.process, printingFunction(name, body)), (text) => printLines(shell, [text]));
    return printLines(shell, [options.extdebug ? `${name} ${line} ${source}` : name]);
  });
}
