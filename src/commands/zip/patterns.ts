import type { Bytes } from "../../base/bytes.ts";
import { compileGlob, type Glob } from "../../pattern/glob.ts";

/** Globs for the names in an archive, where `*` matches slashes too. They remember which of them have matched. */
export class Patterns {
  readonly #globs: ReadonlyMap<Bytes, Glob>;
  readonly unmatched: Set<Bytes>;

  constructor(patterns: readonly Bytes[], ignoreCase = false) {
    this.#globs = new Map(patterns.map((pattern) => [pattern, compileGlob(pattern, { ignoreCase })]));
    this.unmatched = new Set(patterns);
  }

  get size(): number {
    return this.#globs.size;
  }

  matches(name: Bytes): boolean {
    const found = [...this.#globs].filter(([, glob]) => glob.matches(name));
    for (const [pattern] of found) this.unmatched.delete(pattern);
    return found.length > 0;
  }
}

/** `-x a b` takes all the words up to the next option. This turns it into `-x a -x b`. */
export function spreadLists(args: readonly Bytes[], listOption: RegExp): Bytes[] {
  let open: Bytes | undefined;
  return args.flatMap((arg, at) => {
    if (arg.startsWith("-")) open = listOption.test(arg) ? arg : undefined;
    else if (open !== undefined && args[at - 1] !== open) return [open, arg];
    return arg;
  });
}
