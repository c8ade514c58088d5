import type { Bytes } from "../base/bytes.ts";

// The syntax tree of a bash script. Lines count from 1. Nodes are plain data, and nothing changes them once parsed.

export interface Word {
  /** As written, less line continuations: for printing, and for messages such as "ambiguous redirect". */
  text: Bytes;
  parts: WordPart[];
}

export type WordPart =
  | Literal
  | Quoted
  | DoubleQuoted
  | Tilde
  | Parameter
  | CommandSubstitution
  | DeferredSubstitution
  | ArithmeticExpansion
  | ProcessSubstitution
  | BadSubstitution;

/** Unquoted text, in which glob characters are active. An extglob group is literal text around its expansions. */
export interface Literal {
  type: "literal";
  value: Bytes;
}

/** Text that stands for itself, escapes resolved: `'…'`, `$'…'`, `\x`, and all text between double quotes. */
export interface Quoted {
  type: "quoted";
  value: Bytes;
}

/** `"…"` or `$"…"`. `""` has no parts. */
export interface DoubleQuoted {
  type: "double";
  parts: WordPart[];
}

/** A tilde prefix, wherever bash expands one. `prefix` follows the `~`: nothing, a user, `+`, `-`, `+2`… */
export interface Tilde {
  type: "tilde";
  prefix: Bytes;
}

/** `$name` or `${…}`. */
export interface Parameter {
  type: "parameter";
  /** As written, from the `$` on. */
  text: Bytes;
  /** A variable's name, digits, or one of `@*#?-$!`. */
  name: Bytes;
  subscript?: Subscript;
  /** `${!name…}`: the value names the parameter to expand. Never set with the operations `names` and `keys`. */
  indirect: boolean;
  operation?: ParameterOperation;
}

/** What stands between brackets. Its `text` is `@` or `*` for all elements. */
export interface Subscript {
  text: Bytes;
  /** Read as a word, for an associative array. */
  key: Word;
  /** Read as arithmetic, for an indexed array. */
  index: Word;
}

/**
 * Operands come with their quoting settled. Where `${x:-word}` is itself quoted, `word` holds no `literal` part,
 * and keeps its single quotes. In patterns and replacements, `literal` parts are active even then.
 */
export type ParameterOperation =
  | { type: "length" }
  /** `${!prefix@}` and `${!prefix*}` */
  | { type: "names"; selector: "@" | "*" }
  /** `${!name[@]}` and `${!name[*]}` */
  | { type: "keys" }
  | { type: "default"; operator: "-" | "=" | "?" | "+"; colon: boolean; word: Word }
  | { type: "trim"; operator: "#" | "##" | "%" | "%%"; pattern: Word }
  | { type: "replace"; operator: "/" | "//" | "/#" | "/%"; pattern: Word; replacement?: Word }
  | { type: "case"; operator: "^" | "^^" | "," | ",," | "~" | "~~"; pattern: Word }
  /** Both words are arithmetic. */
  | { type: "slice"; offset: Word; length?: Word }
  /** With no operator, bash knows none of that name, and objects only if the parameter is set. */
  | { type: "transform"; operator: Transformation | undefined };

export type Transformation = "Q" | "E" | "P" | "A" | "K" | "a" | "k" | "U" | "u" | "L";

/** `$(…)` */
export interface CommandSubstitution {
  type: "command";
  body: List;
}

/** A command substitution that bash parses only when it runs: `` `…` ``, and a `$((…) …)` that is no arithmetic. */
export interface DeferredSubstitution {
  type: "deferred";
  /** The script, without the backslashes that belonged to the backquotes. */
  source: Bytes;
  line: number;
}

/** `$((…))` or `$[…]`. Like all arithmetic, the word expands as if quoted, and the result is then parsed. */
export interface ArithmeticExpansion {
  type: "arithmetic";
  expression: Word;
}

export interface ProcessSubstitution {
  type: "process";
  operator: "<" | ">";
  body: List;
}

/** An expansion that fails when it is reached, with a message such as `${x!}: bad substitution`. */
export interface BadSubstitution {
  type: "bad";
  message: Bytes;
}

/** `name=value`, `name+=value`, `name[subscript]=value` or `name=(…)`. */
export interface Assignment {
  text: Bytes;
  name: Bytes;
  subscript?: Subscript;
  append: boolean;
  value: Word | ArrayElement[];
}

/** `word`, `[subscript]=value` or `[subscript]+=value`. */
export interface ArrayElement {
  /** The whole element. */
  word: Word;
  keyed?: { subscript: Subscript; append: boolean; value: Word };
}

export interface Argument extends Word {
  /**
   * The same word read as an assignment, if it has that form and the command's first word is `declare`, `typeset`,
   * `local`, `export`, `readonly`, `alias`, `eval` or `let`. For `name=(…)`, `parts` spell the list as one word.
   */
  assignment?: Assignment;
}

export type RedirectOperator = "<" | ">" | ">>" | ">|" | "<>" | "<&" | ">&" | "&>" | "&>>" | "<<<" | "<<" | "<<-";

export interface Redirect {
  operator: RedirectOperator;
  /** The number before the operator. */
  fd?: number;
  /** The name in `{name}>file`, which may have a subscript. */
  variable?: Bytes;
  /** A file; after `<&` and `>&` perhaps `2`, `2-` or `-`; or a here-document's delimiter as written. */
  target: Word;
  heredoc?: Heredoc;
}

export interface Heredoc {
  /** Without its quotes. */
  delimiter: Bytes;
  /** Expands as if between double quotes. Under a quoted delimiter it is one `quoted` part. */
  body: Word;
}

/** Statements, run in order. */
export type List = Statement[];

/** Pipelines joined by `&&` and `||`. */
export interface Statement {
  first: Pipeline;
  rest: { operator: "&&" | "||"; pipeline: Pipeline }[];
  /** What ended it. `&` runs it in the background. */
  separator: ";" | "&" | "\n" | "";
}

export interface Pipeline {
  /** Empty after a lone `!` or `time`. `a |& b` arrives as `a 2>&1 | b`. */
  commands: Command[];
  negated: boolean;
  /** `time`, or `time -p`. */
  timed?: "default" | "posix";
  line: number;
}

export type Command =
  | SimpleCommand
  | Group
  | If
  | Loop
  | For
  | ArithmeticFor
  | Case
  | ArithmeticCommand
  | Conditional
  | FunctionDefinition
  | Coproc;

interface CommandBase {
  /** What LINENO and error messages say while it runs. */
  line: number;
  redirects: Redirect[];
}

export interface SimpleCommand extends CommandBase {
  type: "simple";
  assignments: Assignment[];
  words: Argument[];
}

/** `{ …; }` or `( … )` */
export interface Group extends CommandBase {
  type: "group" | "subshell";
  body: List;
}

export interface If extends CommandBase {
  type: "if";
  /** The `if`, then each `elif`. */
  branches: { condition: List; body: List }[];
  otherwise?: List;
}

export interface Loop extends CommandBase {
  type: "while" | "until";
  condition: List;
  body: List;
}

export interface For extends CommandBase {
  type: "for" | "select";
  /** As written. Whether it is a valid identifier is checked when the loop runs. */
  name: Bytes;
  /** `"$@"` where there is no `in`. */
  words: Word[];
  body: List;
}

/** An expression that was left out is `1`, as in bash. */
export interface ArithmeticFor extends CommandBase {
  type: "arithmetic-for";
  init: Word;
  test: Word;
  step: Word;
  body: List;
}

export interface Case extends CommandBase {
  type: "case";
  subject: Word;
  clauses: CaseClause[];
}

export interface CaseClause {
  patterns: Word[];
  body: List;
  terminator: ";;" | ";&" | ";;&";
}

/** `((…))` */
export interface ArithmeticCommand extends CommandBase {
  type: "arithmetic";
  expression: Word;
}

/** `[[ … ]]` */
export interface Conditional extends CommandBase {
  type: "conditional";
  test: Test;
}

/** A lone word is a `unary` test with the operator `-n`. */
export type Test =
  | { type: "unary"; operator: Bytes; operand: Word }
  | { type: "binary"; operator: Bytes; left: Word; right: Word }
  | { type: "not" | "parenthesized"; test: Test }
  | { type: "and" | "or"; tests: Test[] };

/** Redirections after the body belong to the body. */
export interface FunctionDefinition extends CommandBase {
  type: "function";
  /** As written. A name with quotes or a `$` is refused when the definition runs. */
  name: Bytes;
  body: Command;
  /** The length of the body's source, with its here-documents and without comments. */
  size: number;
}

export interface Coproc extends CommandBase {
  type: "coproc";
  /** `COPROC` where none is given. */
  name: Bytes;
  body: Command;
}
