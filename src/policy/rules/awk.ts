import type { Bytes } from "../../base/bytes.ts";
import { type CommandRule, type Effects, type PathUse, uses } from "../effects.ts";
import { known } from "../operand.ts";
import { ProgramScanner } from "./scanner.ts";
import { inspectProgram } from "./sed.ts";
import { reader } from "./utilities.ts";

const UNCLEAR = "has a program that could not be checked for side effects";
const TOKEN = /[A-Za-z_]\w*|0[xX][\da-fA-F]+|[\d.]+(?:[eE][-+]?\d+)?|\|\||&&|\+\+|--|[<>]=|[\s\S]/y;
const STRING_REST = /(?:[^"\\\n]|\\[\s\S])*"/y;
const ENDS_VALUE = /^["\w.)\]]/;
const BEFORE_VALUE = new Set(["print", "printf", "return", "exit", "case", "do", "else", "in"]);
/** After these, one awk reads a slash as division and another as a regex. */
const AMBIGUOUS = new Set(["++", "--", "length", "getline", "$", "case"]);
const CONTINUES_LINE = new Set([",", "&&", "||", "?", ":", "\n"]);
const ENDS_STATEMENT = new Set([";", "}", "\n"]);
const CONDITIONS = new Set(["if", "while", "for"]);
const REACHING = new Map([
  ["system", "runs a command from its program"],
  ["|", "runs a command from its program"],
  ["@", "loads or calls code by name"],
  ["extension", "loads or calls code by name"],
  ["ARGV", "may choose other files to read"],
  ["SYMTAB", "may choose other files to read"],
]);

/** A regex comes out as the token `""`: like a string, it is a value with nothing to look into. */
function tokenize(program: Bytes): Bytes[] | undefined {
  const scanner = new ProgramScanner(program);
  const tokens: Bytes[] = [];
  const opensCondition: boolean[] = [];
  let afterValue = false;
  while (!scanner.done) {
    if (scanner.read(/[ \t\r]+|\\\r?\n|#[^\n]*/y)) continue;
    const previous = tokens.at(-1) ?? "";
    let token = scanner.read(TOKEN);
    if (token === "\n" && CONTINUES_LINE.has(previous)) continue;
    if (token === "/" && AMBIGUOUS.has(previous)) return undefined;
    if (token === "/" && !afterValue) token = scanner.skipDelimited("/", true) ? '""' : '"';
    else if (token === '"') token += scanner.read(STRING_REST);
    if (token === '"' || token === "\\") return undefined;
    if (token === "(") opensCondition.push(CONDITIONS.has(previous));
    afterValue = token === ")" ? !opensCondition.pop() : ENDS_VALUE.test(token) && !BEFORE_VALUE.has(token);
    tokens.push(token);
  }
  return tokens;
}

/** Looks for `system`, pipes, and the redirections of `print` and `getline`. */
function inspect(program: Bytes): Effects {
  const tokens = tokenize(program);
  if (!tokens) return { beyond: UNCLEAR };
  const paths: PathUse[] = [];
  let depth = 0;
  /** The depth of brackets at which a `print` or a `getline` is under way. */
  let printing: number | undefined;
  const reading = new Set<number>();
  for (const [at, token] of tokens.entries()) {
    const beyond = REACHING.get(token);
    if (beyond) return { beyond };
    if (token === "(" || token === "[") depth++;
    else if (token === ")" || token === "]") reading.delete(depth--);
    else if (token === "print" || token === "printf") printing = depth;
    else if (token === "getline") reading.add(depth);
    else if (ENDS_STATEMENT.has(token)) {
      reading.delete(depth);
      if (printing === depth) printing = undefined;
    } else if ((token === ">" && printing === depth) || (token === "<" && reading.has(depth))) {
      const name = tokens[at + 1] === ">" ? at + 2 : at + 1;
      const literal = /^"[^\\]+"$/.test(tokens[name] ?? "") && /^[;})\n]?$/.test(tokens[name + 1] ?? "");
      if (!literal) return { beyond: "opens a file whose name is not known before it runs" };
      paths.push({ operand: known(tokens[name].slice(1, -1)), access: token === ">" ? "write" : "read" });
    }
  }
  return { paths };
}

export const AWK_RULE: CommandRule = {
  names: "awk gawk mawk nawk",
  describe: reader({ text: "-F --field-separator -v --assign", ordered: true }, (args) => {
    const { beyond, paths = [] } = inspectProgram(args.operands.slice(0, 1), inspect);
    const plain = args.hasOnly("-F --field-separator -v --assign -b --posix --csv --version");
    return {
      beyond: plain ? beyond : "has options that may load code or write files",
      paths: paths.concat(uses(args.operands.slice(1), "read")),
    };
  }),
};
