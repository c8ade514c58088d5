import { flag } from "../../commands/shared/options.ts";
import { helpText } from "../../commands/shared/utility.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import type { Command } from "../../kernel/system.ts";
import { type Thread, ThreadPool } from "./pool.ts";
import type { Call, Reply } from "./protocol.ts";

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
  notes:
    "Differences:\n- It is jq 1.8, so number literals, colours and some exit codes differ from those of jq 1.6.\n- One run can use 256 MiB at most.",
};

const READ_SIZE = 256 * 1024;
const FIRST_FILE = 3;

/** Sessions share it, since a thread is costly and keeps nothing from one job to the next. */
const THREADS = new ThreadPool();

export const jq: Command = async (process) => {
  if (process.argv[1] === "--help" || process.argv[1] === "-h") {
    await process.stdout.write(helpText(process.name, HELP));
    return 0;
  }
  const thread = await THREADS.borrow(process);
  let finished = false;
  try {
    const status = await serve(process, thread);
    finished = thread.usable;
    return status;
  } finally {
    if (finished) THREADS.giveBack(thread);
    else THREADS.discard(thread);
  }
};

/** Answers jq's system calls until it exits. It waits for each answer, which is the back-pressure. */
async function serve(process: Process, thread: Thread): Promise<number> {
  const { argv, env, cwd } = process;
  const inputs = new Map<number, Input>();
  let next = thread.start({ argv: ["jq"].concat(argv.slice(1)), env: new Map(env), cwd });
  for (;;) {
    const { output, call } = await process.wait(next);
    if (output !== "") await process.write(1, output);
    if (call.name === "exit") {
      if (call.crash) await process.warn(`error: ${call.crash}`);
      return call.status & 0xff;
    }
    next = thread.answer(await perform(process, inputs, call).catch((error) => ({ error: systemError(error).code })));
  }
}

async function perform(process: Process, inputs: Map<number, Input>, call: Call): Promise<Reply> {
  if (call.name === "stat") return { directory: (await process.fs.stat(call.path)).kind === "directory" };
  if (call.name === "read") return { data: await (inputs.get(call.fd) ?? process.stdin).read(READ_SIZE) };
  if (call.name === "open") {
    const input = await process.openInput(call.path);
    let fd = FIRST_FILE;
    while (inputs.has(fd)) fd++;
    inputs.set(fd, input);
    return { fd, directory: input.file.kind === "directory" };
  }
  if (call.name === "close") {
    inputs.get(call.fd)?.close();
    inputs.delete(call.fd);
  } else if (call.name === "warn") await process.printError(call.data);
  else if (call.name === "grow") process.hold(call.size);
  return {};
}
