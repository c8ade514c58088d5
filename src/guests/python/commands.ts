import { runPython } from "#runtime/python";
import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { dirname, joinPath, resolvePath } from "../../base/path.ts";
import { flag } from "../../commands/shared/options.ts";
import { helpText } from "../../commands/shared/utility.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";

/** `argv[0]` is the absolute path of the interpreter, by which it finds its virtual environment. */
export type RunPython = (process: Process, argv: readonly Bytes[]) => Maybe<number>;

/** Python reads its own command line, so these are only for `--help`. */
const PYTHON_HELP = {
  usage: "[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARGUMENT]...",
  summary: "Run Python. This is CPython 3.14 with its standard library.",
  options: {
    command: flag("-c CODE", "run CODE"),
    module: flag("-m MODULE", "run MODULE as a script"),
    unbuffered: flag("-u", "do not buffer stdout and stderr"),
    noBytecode: flag("-B", "write no .pyc files"),
    optimize: flag("-O", "leave out assert statements"),
    isolated: flag("-E, -I, -P, -s, -S", "ignore PYTHON* variables, the script's directory or installed packages"),
    warnings: flag("-W ACTION", "filter warnings"),
    implementation: flag("-X OPTION", "set an option of the implementation"),
    version: flag("-V, --version", "print the version"),
  },
  notes:
    "Differences:\n- It is a 32-bit build. Threads and process pools run their tasks in turn.\n" +
    "- There is no fork, and no socket other than for HTTP requests.",
};

const PIP_HELP = {
  usage: "install | uninstall | list | freeze | show | check [OPTION]... [PACKAGE]...",
  summary:
    "Install Python wheels from the app's packages, from files, or from an index that the network policy allows.",
  options: {
    requirement: flag("-r, --requirement FILE", "take the packages from FILE"),
    upgrade: flag("-U, --upgrade", "take the newest version, though one is installed"),
    findLinks: flag("-f, --find-links DIR", "look for wheels in DIR too"),
    index: flag("-i, --index-url URL", "the index to ask"),
    noIndex: flag("--no-index", "ask no index"),
    noDeps: flag("--no-deps", "leave out dependencies"),
    target: flag("-t, --target DIR", "install into DIR"),
    quiet: flag("-q, --quiet", "print only errors"),
  },
  notes: "Differences:\n- It installs only wheels that are pure Python or built for Pyodide, and builds nothing.",
};

function command(help: typeof PYTHON_HELP | typeof PIP_HELP, ...leading: Bytes[]): Command {
  return async (process) => {
    const [name, ...args] = process.argv;
    if (args[0] === "--help" || args[0] === "-h") {
      await process.stdout.write(helpText(process.name, help));
      return 0;
    }
    const [found = "/usr/bin/python3"] = await process.system.programs.locate(name, process.env.get("PATH"), process);
    const path = resolvePath(process.cwd, found);
    return runPython(process, [leading.length > 0 ? joinPath(dirname(path), "python3") : path, ...leading, ...args]);
  };
}

export const python = command(PYTHON_HELP);
export const pip = command(PIP_HELP, "-P", "-m", "pip");
