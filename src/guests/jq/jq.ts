import type { Bytes } from "../../base/bytes.ts";
import { flag } from "../../commands/shared/options.ts";
import { helpText } from "../../commands/shared/utility.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { runGuest } from "../bridge/run.ts";
import { workers } from "./workers.ts";

/** jq reads its own command line, so this is only for `--help`. */
const HELP = {
  usage: "[OPTION]... FILTER [FILE]...",
  summary: "Transform JSON with a filter. This is jq 1.8 itself, with all of its options and functions.",
  options: {
    nullInput: flag("-n, --null-input", "run the filter once, on null"),
    rawInput: flag("-R, --raw-input", "take each line as a string"),
    slurp: flag("-s, --slurp", "gather all inputs into one array"),
    stream: flag("--stream", "read the input as [path, leaf] events"),
    compact: flag("-c, --compact-output", "print each result on one line"),
    raw: flag("-r, -j, --raw-output0", "print strings bare, ending in a newline, nothing or NUL"),
    ascii: flag("-a, --ascii-output", "escape all that is not ASCII"),
    sort: flag("-S, --sort-keys", "print objects with their keys in order"),
    indent: flag("--tab, --indent N", "indent with tabs, or with N spaces"),
    status: flag("-e, --exit-status", "fail if the last result is false or null, or there is none"),
    file: flag("-f, --from-file", "take FILTER as the name of a file"),
    library: flag("-L DIR", "look for modules in DIR"),
    arg: flag("--arg, --argjson NAME VALUE", "set $NAME to a string, or to JSON"),
    fileArg: flag("--rawfile, --slurpfile NAME FILE", "set $NAME to a file's text, or to an array of its values"),
    positional: flag("--args, --jsonargs", "put the remaining operands in $ARGS.positional"),
  },
  notes: "Differences:\n- It is jq 1.8, so number literals, colours and some exit codes differ from those of jq 1.6.",
};

export const jq: Command = async (process) => {
  if (process.argv[1] === "--help" || process.argv[1] === "-h") {
    await process.stdout.write(helpText(process.name, HELP));
    return 0;
  }
  process.errorStatus = 2;
  return runGuest(process, workers, ["jq", ...process.argv.slice(1)], await missingStartFiles(process));
};

/** Of the places where jq looks for the user's own definitions, those that do not exist. */
async function missingStartFiles({ env, fs }: Process): Promise<Bytes[]> {
  const home = env.get("HOME");
  const missing: Bytes[] = [];
  for (const path of home ? [`${home}/.jq`, `${home}/jq/main.jq`] : [])
    if (!(await fs.tryStat(path))) missing.push(path);
  return missing;
}
