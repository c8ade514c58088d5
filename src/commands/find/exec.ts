import type { Bytes } from "../../base/bytes.ts";
import { dirname, isAbsolute } from "../../base/path.ts";
import { Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { Batch, start } from "../shared/batch.ts";
import { confirm } from "../shared/confirm.ts";
import { quoteValue } from "../shared/options.ts";
import type { Entry } from "../shared/walk.ts";
import type { Predicate, Primary, Search, Words } from "./search.ts";

interface Manner {
  /** Runs the command in the directory of the file, which it then names as `./name`. */
  readonly inDirectory: boolean;
  readonly asks: boolean;
}

/** Where a command runs, and what it calls the file. */
interface Site {
  readonly cwd: Bytes | undefined;
  readonly name: Bytes;
}

/** -exec, -execdir, -ok and -okdir. */
export function commandAction(manner: Manner): Primary {
  return (words, search) => {
    if (manner.inDirectory) requireAbsolutePath(search.process, words.name);
    const command: Bytes[] = [];
    for (let word = words.take(); word !== ";"; word = words.take()) {
      if (word === "+" && !manner.asks && command.at(-1)?.includes("{}"))
        return batched(words, command, manner, search);
      command.push(word);
    }
    if (command.length === 0) throw words.invalid(";");
    return oneByOne(command, manner, search.process);
  };
}

function oneByOne(command: readonly Bytes[], manner: Manner, process: Process): Predicate {
  return async (entry) => {
    if (manner.asks && !(await confirm(process, `< ${command[0]} ... ${entry.path} > ? `))) return false;
    const { cwd, name } = await siteOf(process, entry, manner);
    const argv = command.map((word) => word.replaceAll("{}", () => name));
    return run(process, argv, cwd, manner);
  };
}

function batched({ name: action }: Words, command: readonly Bytes[], manner: Manner, search: Search): Predicate {
  const [marker, ...others] = command.filter((word) => word.includes("{}"));
  if (others.length > 0) throw new Failure(`Only one instance of {} is supported with ${action} ... +`);
  if (marker !== "{}") {
    const rule = `In ${quoteValue(`${action} ... {} +`)} the ${quoteValue("{}")} must appear by itself`;
    throw new Failure(`${rule}, but you specified ${quoteValue(marker)}`);
  }
  const batch = new Batch(command.slice(0, -1));
  let directory: Bytes | undefined;
  const flush = async (): Promise<void> => {
    if (batch.count > 0 && !(await run(search.process, batch.take(), directory, manner))) search.status = 1;
  };
  search.pending.push(flush);
  return async (entry) => {
    const { cwd, name } = await siteOf(search.process, entry, manner);
    if (cwd !== directory || !batch.fits(name)) await flush();
    directory = cwd;
    batch.add(name);
    return true;
  };
}

async function siteOf({ fs }: Process, { path, name }: Entry, { inDirectory }: Manner): Promise<Site> {
  if (!inDirectory) return { cwd: undefined, name: path };
  return {
    cwd: await fs.realpath(dirname(path)),
    name: name === "/" ? name : `./${name}${path.endsWith("/") ? "/" : ""}`,
  };
}

async function run(
  process: Process,
  argv: readonly Bytes[],
  cwd: Bytes | undefined,
  { asks }: Manner,
): Promise<boolean> {
  const name = quoteValue(argv[0]);
  const { status, signal } = await process.wait(
    start(process, argv, name, { cwd, stdin: asks ? new Source("") : undefined }),
  );
  if (signal !== undefined) await process.warn(`${name} terminated by signal ${signal}`);
  return status === 0;
}

/** With a relative directory on the PATH, the tree that is searched could supply the command. */
function requireAbsolutePath({ env }: Process, action: Bytes): void {
  const relative = env
    .get("PATH")
    ?.split(":")
    .find((directory) => !isAbsolute(directory));
  if (relative === undefined) return;
  const what = relative === "" || relative === "." ? "current directory" : `relative path ${quoteValue(relative)}`;
  throw new Failure(
    `The ${what} is included in the PATH environment variable, which is insecure in combination with the ${action} action of find.  Please remove it from $PATH`,
  );
}
