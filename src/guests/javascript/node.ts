import { runNode } from "#runtime/javascript";
import { flag } from "../../commands/shared/options.ts";
import { helpText } from "../../commands/shared/utility.ts";
import type { Command } from "../../kernel/system.ts";

/** The guest reads its own command line, so this is only for `--help`. */
const HELP = {
  usage: "[OPTION]... [-e CODE | -p CODE | FILE | -] [ARGUMENT]...",
  summary: "Run JavaScript, with the common parts of Node 20's modules.",
  options: {
    evaluate: flag("-e, --eval CODE", "run CODE"),
    print: flag("-p, --print CODE", "run CODE and print its value"),
    check: flag("-c, --check", "only check the syntax"),
    require: flag("-r, --require MODULE", "load MODULE first"),
    inputType: flag("--input-type=module", "take CODE or stdin as an ES module"),
    envFile: flag("--env-file FILE", "take variables from FILE"),
    test: flag("--test", "run test files"),
    version: flag("-v, --version", "print the version"),
  },
  notes:
    "Differences:\n- The engine is QuickJS, so heavy computing is slower, and stack traces differ.\n" +
    "- There is no npm, no server or socket, no worker thread and no native addon. Use fetch for HTTP.",
};

export const node: Command = async (process) => {
  if (process.argv[1] !== "--help" && process.argv[1] !== "-h") return runNode(process);
  await process.stdout.write(helpText(process.name, HELP));
  return 0;
};
