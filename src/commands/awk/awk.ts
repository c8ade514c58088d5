import type { Bytes } from "../../base/bytes.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { type Arguments, flag, list, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { BUILTINS } from "./builtins/index.ts";
import { InPlaceEditor } from "./in-place.ts";
import { interpret } from "./interpreter.ts";
import { Runtime } from "./runtime/runtime.ts";
import { AwkError, StrNum } from "./runtime/values.ts";
import { ProgramLoader } from "./sources.ts";
import { KEYWORDS } from "./syntax/lexer.ts";

const OPTIONS = {
  separator: value("-F, --field-separator=FS", "split fields at FS"),
  assign: list("-v, --assign=VAR=VALUE", "set a variable before the program starts"),
  file: list("-f, --file=FILE", "read the program from FILE"),
  source: list("-e, --source=TEXT", "take TEXT as part of the program"),
  exec: value("-E, --exec=FILE", "the same as -f, for a script's first line"),
  include: list("-i, --include=FILE", "read a library; `-i inplace` makes the output replace each file"),
  load: list("-l, --load=NAME", "load an extension: ordchr or readfile"),
  anyBase: flag("-n, --non-decimal-data", "read numbers in the input as hexadecimal or octal where they look so"),
  csv: flag("-k, --csv", "read records and fields as comma-separated values, with their quoting"),
  bytes: flag("-b, --characters-as-bytes", "count bytes, whatever the locale is"),
  sandbox: flag("-S, --sandbox", "forbid system() and all redirections"),
  intervals: flag("-r, --re-interval", "allow {n,m} in regular expressions, as is the default"),
  posix: flag("-P, --posix", "accepted; the extensions stay available"),
  traditional: flag("-c, --traditional", "accepted; the extensions stay available"),
  optimize: flag("-O, --optimize", "accepted, and changes nothing"),
};

export const awk = utility({
  usage: "[OPTION]... 'PROGRAM' [FILE | VAR=VALUE]...",
  summary: "Run a program of patterns and actions over each record of the input.",
  follows: "GNU Awk 5.2",
  errorStatus: 2,
  options: OPTIONS,
  notes: `Differences:
- Of gawk's libraries and extensions there are only inplace, join, ordchr and readfile.
- There are no namespaces, SYMTAB, FUNCTAB, network files, -M, --lint or --pretty-print.
- With --posix or --traditional, the extensions stay on.
- With -i inplace, each file is replaced only once it has been read.
- Standard input has one buffer, whether it is read as - or as /dev/stdin.`,
  stopAtOperand: true,
  rewrite: (args) => (/^-(?:V|W ?version)$/.test(args.join(" ")) ? ["--version"] : args),
  async run(process, args) {
    const { bytes, sandbox, anyBase, csv } = args.options;
    const runtime = new Runtime(process, { bytes: bytes || usesBytes(process.env), sandbox, anyBase });
    if (csv) runtime.useCsv();
    try {
      return await start(runtime, args);
    } catch (error) {
      if (!(error instanceof AwkError)) throw error;
      await process.warn(`${runtime.location}fatal: ${error.message}`);
      await runtime.redirections.closeAll();
      return 2;
    }
  },
});

async function preassign({ input }: Runtime, word: Bytes): Promise<void> {
  const [name] = word.split("=", 1);
  if (name === word) throw new UsageError(`\`${word}' argument to \`-v' not in \`var=value' form`);
  if (BUILTINS.has(name) || KEYWORDS.has(name))
    throw new AwkError(`cannot use gawk builtin \`${name}' as variable name`);
  if (!(await input.assign(word))) throw new AwkError(`\`${name}' is not a legal variable name`);
}

async function start(runtime: Runtime, { given, operands, last }: Arguments<typeof OPTIONS>): Promise<number> {
  const { process, input } = runtime;
  const loader = new ProgramLoader(runtime);
  for (const { key, value: text } of given) {
    if (key === "separator") runtime.global("FS").set(await input.expand(text));
    else if (key === "file" || key === "exec") await loader.addFile(text);
    else if (key === "source") await loader.addText(text);
    else if (key === "include" || key === "load") await loader.include(text);
    else if (key === "assign") await preassign(runtime, text);
  }
  if (!last("file", "exec", "source")) {
    const text = operands.shift();
    if (text === undefined) throw new UsageError("no program was given");
    await loader.addText(text);
  }
  const words = [process.name].concat(operands);
  for (const [index, word] of words.entries()) runtime.global("ARGV").array().cell(index).set(new StrNum(word));
  runtime.global("ARGC").set(words.length);
  return interpret(runtime, loader.program, loader.inPlace ? new InPlaceEditor(runtime) : undefined);
}
