import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Output } from "../../kernel/streams.ts";
import { quoteValue } from "../shared/options.ts";
import type { Entry } from "../shared/walk.ts";
import { commandAction } from "./exec.ts";
import { longListing } from "./listing.ts";
import { compileFormat } from "./printf.ts";
import type { Predicate, Primary, Search, Words } from "./search.ts";

type Describer = (entry: Entry) => Maybe<Bytes>;

const DESCRIBERS: Readonly<Record<string, (words: Words, search: Search) => Maybe<Describer>>> = {
  print:
    () =>
    ({ path }) =>
      `${path}\n`,
  print0:
    () =>
    ({ path }) =>
      `${path}\0`,
  printf: (words, search) => compileFormat(words.take(), search),
  ls: (_, { process }) => longListing(process),
};

/** The primaries that take the place of the -print that is otherwise implied. */
export const ACTIONS: Readonly<Record<string, Primary>> = {
  ...Object.fromEntries(
    Object.entries(DESCRIBERS).flatMap(([name, read]): [string, Primary][] => [
      [name, async (words, search) => printing(search.process.stdout, await read(words, search))],
      [`f${name}`, async (words, search) => printing(await search.outputTo(words.take()), await read(words, search))],
    ]),
  ),
  exec: commandAction({ inDirectory: false, asks: false }),
  execdir: commandAction({ inDirectory: true, asks: false }),
  ok: commandAction({ inDirectory: false, asks: true }),
  okdir: commandAction({ inDirectory: true, asks: true }),
  delete: (_, search) => (entry) => remove(search, entry),
};

/** The primaries that steer the walk. */
export const CONTROLS: Readonly<Record<string, Primary>> = {
  prune: (_, search) => () => {
    search.pruned = true;
    return true;
  },
  quit: (_, search) => () => {
    search.quitting = true;
    return true;
  },
};

function printing(output: Output, describe: Describer): Predicate {
  const write = (text: Bytes): Maybe<boolean> => andThen(output.write(text), () => true);
  return (entry) => andThen(describe(entry), write);
}

async function remove(search: Search, { path, kind }: Entry): Promise<boolean> {
  const { fs } = search.process;
  try {
    if (path !== ".") await (kind === "directory" ? fs.rmdir(path) : fs.unlink(path));
    return true;
  } catch (caught) {
    const { code, message } = systemError(caught);
    return (
      (code === "ENOENT" && search.ignoresVanished) || search.complain(`cannot delete ${quoteValue(path)}: ${message}`)
    );
  }
}
