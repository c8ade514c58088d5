import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, lazy, type Maybe } from "../../base/maybe.ts";
import { quoteSingle } from "../../format/quoting.ts";
import { Failure } from "../../kernel/unwind.ts";
import { leadingName } from "../../syntax/index.ts";
import { closingBracket } from "../arithmetic/scanner.ts";
import { notIdentifier } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { quoteForTrace, trace } from "../evaluation/trace.ts";
import { type ArrayItem, itemText } from "../expansion/array-literal.ts";
import { ASSOCIATIVE, attributesFor, CASED, EXPORTED, INDEXED, READONLY } from "../state/variable.ts";
import { type ArrayArguments, type Flags, forEachOperand, parseFlags } from "./builtin.ts";
import { type Declaration, declareVariable, findDeclared, type Operand } from "./declaration.ts";

const loadListing = lazy(() => import("./declare-listing.ts"));

type Lists = ReadonlyMap<Bytes, ArrayItem[]>;

/** `declare`, `typeset`, `local`, `export` and `readonly`. */
export function declare(shell: Shell, args: readonly Bytes[], name: Bytes, arrays?: ArrayArguments): Maybe<number> {
  const { state } = shell;
  const onlyMarks = name === "export" || name === "readonly";
  if (name === "local" && state.functionLevel === 0) throw new Failure("can only be used in a function");
  const parsed = parseFlags(args, onlyMarks ? "aAfnp" : "+aAcfFgiIlnprtux");
  const { flags, operands } = parsed;
  const declaration = onlyMarks ? marking(name, parsed) : declaring(shell, name, parsed);
  const lists = flags.size > 0 && (flags.has("f") || flags.has("F") || (flags.has("p") && !onlyMarks));
  if (lists || operands.length === 0) {
    return andThen(loadListing(), ({ list }) => list(shell, name, parsed, declaration));
  }
  if (arrays || (onlyMarks && state.options.xtrace))
    return expandAndDeclare(shell, declaration, args, operands, arrays);
  return declareAll(shell, declaration, operands);
}

function declareAll(shell: Shell, declaration: Declaration, operands: readonly Bytes[], lists?: Lists): Maybe<number> {
  const { builtin } = declaration;
  return forEachOperand(shell, builtin, operands, (text) => {
    if (text !== "-" || builtin !== "local") return declareVariable(shell, declaration, readOperand(text, lists));
    shell.state.optionsToRestore ??= shell.state.options;
  });
}

/** Every list is expanded before any variable changes: `local a=("${a[@]}")` copies the caller's. */
function expandAndDeclare(
  shell: Shell,
  declaration: Declaration,
  args: readonly Bytes[],
  operands: readonly Bytes[],
  arrays: ArrayArguments | undefined,
): Maybe<number> {
  const { builtin, onlyMarks } = declaration;
  const lists = arrays && new Map<Bytes, ArrayItem[]>();
  const expandList = (text: Bytes): Maybe<unknown> => {
    const itemsIn = arrays?.get(text);
    if (!itemsIn) return;
    const existing = findDeclared(shell, declaration, leadingName(text));
    const associative = ((declaration.add | (existing?.attributes ?? 0)) & ASSOCIATIVE) !== 0;
    return andThen(itemsIn(shell, associative), (items) => lists?.set(text, items));
  };
  const traced = (): Maybe<void> =>
    shell.state.options.xtrace ? traceDeclaration(shell, [builtin, ...args], lists, onlyMarks) : undefined;
  return andThen(each(operands, expandList), () =>
    andThen(traced(), () => declareAll(shell, declaration, operands, lists)),
  );
}

/** xtrace shows a list, once it is expanded, as an assignment before the command; and `export x=1` as one after it. */
function traceDeclaration(
  shell: Shell,
  argv: readonly Bytes[],
  lists: Lists | undefined,
  onlyMarks: boolean,
): Maybe<void> {
  const leftOf = (word: Bytes): Bytes => word.slice(0, word.indexOf("=") + 1);
  const lines = [...(lists ?? [])].map(
    ([word, items]) => `${leftOf(word)}(${items.map((item) => itemText(item, quoteSingle)).join(" ")})`,
  );
  if (lists) lines.push(argv.map((word) => (lists.has(word) ? leadingName(word) : quoteForTrace(word))).join(" "));
  const scalars = argv.filter((word) => onlyMarks && word.includes("=") && !lists?.has(word));
  for (const word of scalars) lines.push(leftOf(word) + quoteForTrace(word.slice(leftOf(word).length)));
  return each(lines, (line) => trace(shell, line));
}

function marking(name: Bytes, { flags }: Flags): Declaration {
  const mark = name === "export" ? EXPORTED : READONLY;
  const kind = flags.has("A") ? ASSOCIATIVE : flags.has("a") ? INDEXED : 0;
  const removes = flags.has("n");
  return {
    builtin: name,
    add: kind | (removes ? 0 : mark),
    remove: removes ? mark & EXPORTED : 0,
    scope: "visible",
    inherits: false,
    onlyMarks: true,
  };
}

function declaring({ state }: Shell, builtin: Bytes, { flags, cleared }: Flags): Declaration {
  let remove = cleared === "" ? 0 : attributesFor(cleared);
  let add = flags.size === 0 ? 0 : attributesFor(flags.keys()) & ~remove;
  const cases = add & CASED;
  if (cases !== 0) remove |= CASED & ~cases;
  // Two ways of changing case cancel out.
  if (cases & (cases - 1)) [add, remove] = [add & ~CASED, remove | CASED];
  if (add & ASSOCIATIVE) add &= ~INDEXED;
  const scope = flags.size > 0 && flags.has("g") ? "global" : state.functionLevel > 0 ? "local" : "visible";
  return {
    builtin,
    add,
    remove,
    scope,
    inherits: (flags.size > 0 && flags.has("I")) || state.options.localvar_inherit,
    onlyMarks: false,
  };
}

/** `name`, `name=value`, `name[subscript]+=value`… */
function readOperand(text: Bytes, lists: Lists | undefined): Operand {
  const name = leadingName(text);
  const end = text[name.length] === "[" ? closingBracket(text, name.length) + 1 : name.length;
  const append = text[end] === "+";
  const equals = append ? end + 1 : end;
  if (name === "" || end === 0 || (end < text.length && text[equals] !== "=")) throw new Failure(notIdentifier(text));
  const subscript = end > name.length ? text.slice(name.length + 1, end - 1) : undefined;
  const value = end < text.length ? (lists?.get(text)?.slice() ?? text.slice(equals + 1)) : undefined;
  return { name, subscript, append, value };
}
