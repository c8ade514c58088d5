import { startWorker } from "#runtime/worker";
import type { Bytes } from "../../base/bytes.ts";
import { commit, openDraft } from "../../commands/shared/draft.ts";
import { explain } from "../../commands/shared/failures.ts";
import { choose, flag, value } from "../../commands/shared/options.ts";
import { utility } from "../../commands/shared/utility.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { WorkerPool } from "../bridge/pool.ts";
import { runGuest } from "../bridge/run.ts";
import type { Task } from "./task.ts";
import script from "./worker.ts?script";

// This side reads the command line. Parsing YAML cannot pause, so all the rest is done in a worker.

const workers = new WorkerPool(async () => startWorker(script));

const SUBCOMMANDS = ["eval", "e", "eval-all", "ea"];
const FORMATS = {
  y: "yaml",
  yml: "yaml",
  j: "json",
  p: "props",
  properties: "props",
  c: "csv",
  t: "tsv",
  s: "shell",
  x: "xml",
};
const INPUTS = ["yaml", "json", "csv", "tsv", "props", "toml", "xml"] as const;

export const yq = utility({
  usage: "[eval | eval-all] [OPTION]... [EXPRESSION] [FILE]...",
  summary: "Read and edit YAML, JSON and CSV with an expression. eval-all takes all documents together.",
  follows: "yq (https://github.com/mikefarah/yq/) version v4.53.2",
  options: {
    inPlace: flag("-i, --inplace", "replace the first file with the result"),
    nullInput: flag("-n, --null-input", "run the expression once, on null"),
    output: value("-o, --output-format=FORMAT", "yaml, json, props, csv, tsv or shell; by default that of the input"),
    input: value(
      "-p, --input-format=FORMAT",
      "yaml, json, csv, tsv, props, toml or xml; by default what the file's name says",
    ),
    toJson: flag("-j, --tojson", "the same as -o json"),
    pretty: flag("-P, --prettyPrint", "drop flow style and needless quotes"),
    indent: value("-I, --indent=NUM", "indent by NUM; 2 by default"),
    raw: flag("-r", "print strings bare in JSON too"),
    unwrap: value("--unwrapScalar[=BOOL]", "whether to print strings bare"),
    noSeparators: flag("-N, --no-doc", "print no --- between documents"),
    nul: flag("-0, --nul-output", "end each result with NUL"),
    exitStatus: flag("-e, --exit-status", "fail if there is no result, or only null and false"),
    expression: value("--expression=TEXT", "the expression, where it could be taken for a file"),
    fromFile: value("--from-file=FILE", "read the expression from FILE"),
    split: value(
      "-s, --split-exp=EXPRESSION",
      "write each result to the file that EXPRESSION names; $index counts them",
    ),
    frontMatter: value("-f, --front-matter=MODE", "extract a text's YAML header, or process it and keep the text"),
    noColours: flag("-M, --no-colors", "ignored: there are never colours"),
    colours: flag("-C, --colors", "ignored too"),
  },
  notes: `Differences:
- TOML and XML are read, without their comments, but not written. There is no HCL or Lua, and no with_dtf.
- A comment in an unusual place may move to the nearest line, and the messages are worded differently.`,
  rewrite: (args) =>
    args.map((arg) =>
      arg
        .replace(/^-V$/, "--version")
        .replace(/^-r=/, "--unwrapScalar=")
        .replace(/^(-[iPNeMn]*[opIf])=/, "$1"),
    ),
  async run(process, { options, operands }) {
    const subcommand = SUBCOMMANDS.includes(operands[0]) ? operands.shift() : undefined;
    const isFile = async (word: Bytes): Promise<boolean> =>
      word === "-" || ((await process.fs.tryStat(word))?.kind ?? "directory") !== "directory";
    const expression =
      options.expression ??
      (options.fromFile && (await explain(process.fs.readFile(options.fromFile), options.fromFile))) ??
      (operands.length > 0 && !(await isFile(operands[0])) ? operands.shift() : undefined);
    if (options.inPlace && (operands[0] ?? "-") === "-")
      throw new Failure("-i needs an expression and at least one file");
    if (options.inPlace && options.split) throw new Failure("-i cannot be used with -s");
    if (options.nullInput && operands.length > 0) throw new Failure("cannot pass files in when using -n");

    const suffix = /\.(json|csv|tsv|properties|toml|xml)$/i.exec(operands[0] ?? "")?.[1].toLowerCase();
    const input = format("-p", options.input, INPUTS);
    const output = options.toJson ? "json" : format("-o", options.output, [...INPUTS, "shell"]);
    const detected = format("-p", suffix, INPUTS) ?? "yaml";
    const outputFormat = output ?? (input ? "yaml" : detected);
    const task: Task = {
      expression: expression || ".",
      files: options.nullInput ? [] : operands.length > 0 ? operands : ["-"],
      together: subcommand === "eval-all" || subcommand === "ea",
      split: options.split,
      input: input ?? detected,
      output: outputFormat,
      pretty: options.pretty,
      indent: Math.min(Number(options.indent ?? 2) || 0, 9),
      unwrap: options.unwrap === undefined ? options.raw || outputFormat !== "json" : options.unwrap !== "false",
      separators: !options.noSeparators,
      terminator: options.nul ? "\0" : "\n",
      exitStatus: options.exitStatus,
      frontMatter:
        options.frontMatter === undefined
          ? undefined
          : choose("-f", options.frontMatter, ["extract", "process"] as const),
    };
    const run = (): Promise<number> => runGuest(process, workers, [JSON.stringify(task)]);
    return options.inPlace ? inPlace(process, operands[0], run) : run();
  },
});

function format<Name extends string>(
  option: string,
  given: Bytes | undefined,
  names: readonly Name[],
): Name | undefined {
  if (given === undefined || given === "auto" || given === "a") return undefined;
  return choose(option, Object.entries(FORMATS).find(([short]) => short === given)?.[1] ?? given, names);
}

/** The output goes to a draft, which replaces the file's contents only if all went well. */
async function inPlace(process: Process, path: Bytes, run: () => Promise<number>): Promise<number> {
  await explain(process.fs.stat(path), `stat ${path}`);
  const draft = await explain(openDraft(process, path), path);
  process.fds.set(1, draft.file.retain());
  const status = await run();
  if (status === 0) await commit(draft);
  return status;
}
