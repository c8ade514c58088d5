export type * from "./ast.ts";
export { type BraceExpansion, expandBraces } from "./braces.ts";
export { detachTree } from "./detach.ts";
export { ParseError, parseError } from "./errors.ts";
export {
  Parser,
  parseArrayLiteral,
  parseQuotedText,
  parseReference,
  parseScript,
  parseSubscript,
  parseWord,
} from "./parser.ts";
export { printCommand, printFunction, printingFunction, printList, printStatement, printTest } from "./printer.ts";
export type { ParseOptions } from "./reader.ts";
export { isName, leadingName } from "./tokens.ts";
