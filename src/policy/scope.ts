import type { Bytes } from "../base/bytes.ts";
import type { Command } from "../syntax/index.ts";

/** What is known of the shell at one point of a script. */
export interface Scope {
  /** Each directory that it may be in, as `cd` sees it. `undefined` stands for one that is not known. */
  readonly directories: readonly (Bytes | undefined)[];
  /** The functions that are certain to be defined. */
  readonly functions: ReadonlyMap<Bytes, Command>;
  /** Whether the gate sees what it runs. */
  readonly gated: boolean;
  /** The script cannot get here. What follows is still judged, but has no say in where the shell ends up. */
  readonly unreachable?: boolean;
}

/** The scope after a command, by its status: `cd a && x` and `cd a || x` run `x` in different places. */
export interface Flow {
  readonly ok: Scope;
  readonly failed: Scope;
}

const MOST_DIRECTORIES = 4;

export function either(scope: Scope): Flow {
  return { ok: scope, failed: scope };
}

export function unreachable(scope: Scope): Scope {
  return { ...scope, unreachable: true };
}

export function lost(scope: Scope): Scope {
  return { ...scope, directories: [undefined] };
}

/** What is known where two ways through a script meet. */
export function merge(a: Scope, b: Scope): Scope {
  if (a === b || b.unreachable) return a;
  if (a.unreachable) return b;
  const directories = [...new Set([...a.directories, ...b.directories])];
  const functions =
    a.functions === b.functions
      ? a.functions
      : new Map([...a.functions].filter(([name, body]) => b.functions.get(name) === body));
  return { gated: a.gated, functions, directories: directories.length > MOST_DIRECTORIES ? [undefined] : directories };
}

export function settle({ ok, failed }: Flow): Scope {
  return merge(ok, failed);
}
