import type { Bytes } from "../../../base/bytes.ts";
import { isWithin, joinPath, resolvePath } from "../../../base/path.ts";
import { compileGlob, hasGlob } from "../../../pattern/glob.ts";
import { Rule } from "../../shared/ignore-rules.ts";
import { fatal, unsupported } from "../errors.ts";
import type { Repository } from "../repository.ts";

export interface PathPattern {
  /** As it was typed. */
  readonly source: Bytes;
  /** From the top of the work tree. */
  readonly path: Bytes;
  /** What every match starts with. */
  readonly stem: Bytes;
  matches(path: Bytes): boolean;
}

/** The path from the top of the work tree, for one from the cwd. */
export function fromTop(repo: Repository, path: Bytes, prefix = repo.prefix): Bytes {
  const top = repo.workTree || repo.process.cwd;
  const absolute = resolvePath(joinPath(top, prefix), path);
  if (!isWithin(top, absolute)) throw fatal(`${path}: '${path}' is outside repository at '${top}'`);
  return absolute.slice(joinPath(top, "").length);
}

/** The paths that a command is limited to. With none, it matches everything. */
export class Pathspec {
  readonly patterns: PathPattern[] = [];
  readonly #excluded: PathPattern[] = [];
  readonly #plain = new Set<Bytes>();
  readonly #globs: PathPattern[] = [];

  constructor(repo: Repository, sources: readonly Bytes[] = []) {
    for (const source of sources) {
      if (source === "")
        throw fatal("empty string is not a valid pathspec. please use . instead if you meant to match all paths");
      const [, long, short = "", rest] = /^(?::\(([^)]*)\)|:([/!^]+):?)?(.*)$/s.exec(source) ?? [];
      const magic = long?.split(",") ?? [...short].map((sign) => (sign === "/" ? "top" : "exclude"));
      const unknown = magic.find((word) => !["top", "exclude", "glob", "icase", "literal"].includes(word));
      if (unknown) throw unsupported(`the pathspec magic '${unknown}'`);
      const path = fromTop(repo, rest, magic.includes("top") ? "" : repo.prefix);
      const ignoreCase = magic.includes("icase");
      const isGlob = ignoreCase || (hasGlob(path) && !magic.includes("literal"));
      const rule = isGlob && magic.includes("glob") ? new Rule(`/${path}`, ignoreCase) : undefined;
      const glob = isGlob ? compileGlob(path, { ignoreCase }) : undefined;
      const pattern: PathPattern = {
        source,
        path,
        stem: ignoreCase ? "" : isGlob ? path.replace(/[*?[\\].*/s, "") : path,
        matches: (other) =>
          path === "" ||
          isWithin(path, other) ||
          (rule?.matches(other.split("/"), false) ?? glob?.matches(other) ?? false),
      };
      if (magic.includes("exclude")) this.#excluded.push(pattern);
      else {
        this.patterns.push(pattern);
        if (isGlob) this.#globs.push(pattern);
        else this.#plain.add(path);
      }
    }
  }

  get isEmpty(): boolean {
    return this.patterns.length + this.#excluded.length === 0;
  }

  matches(path: Bytes): boolean {
    if (this.#excluded.some((pattern) => pattern.matches(path))) return false;
    if (this.patterns.length === 0 || this.#plain.has("")) return true;
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      if (this.#plain.has(path.slice(0, end))) return true;
    }
    return this.#globs.some((pattern) => pattern.matches(path));
  }

  /** Whether anything below `directory` could match. */
  reaches(directory: Bytes): boolean {
    const inside = `${directory}/`;
    return (
      this.patterns.length === 0 || this.patterns.some(({ stem }) => stem.startsWith(inside) || inside.startsWith(stem))
    );
  }

  /** The patterns that none of `paths` matches. */
  unmatched(paths: readonly Bytes[]): PathPattern[] {
    const known = new Set(paths);
    return this.patterns.filter((pattern) => !known.has(pattern.path) && !paths.some(pattern.matches));
  }
}
