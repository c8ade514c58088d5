import type { Bytes } from "../../base/bytes.ts";
import { isWithin, resolvePath } from "../../base/path.ts";
import { hasCode, SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { flag, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const MAY_LACK = { existing: undefined, canonical: "last", missing: "any" } as const;
type Strictness = keyof typeof MAY_LACK;

const COMMON_OPTIONS = {
  existing: flag("-e, --canonicalize-existing", "resolve links; every component must exist"),
  missing: flag("-m, --canonicalize-missing", "resolve links; no component need exist"),
  zero: flag("-z, --zero", "end each line with NUL"),
};

export const realpath = utility({
  usage: "[OPTION]... FILE...",
  summary: "Print absolute paths with every link resolved. All but the last component must exist.",
  options: {
    ...COMMON_OPTIONS,
    logical: flag("-L, --logical", "resolve .. before links"),
    physical: flag("-P, --physical", "resolve links as they are met (the default)"),
    quiet: flag("-q, --quiet", "leave out error messages"),
    relativeTo: value("--relative-to=DIR", "print paths relative to DIR"),
    relativeBase: value("--relative-base=DIR", "print relative paths only for what lies below DIR"),
    strip: flag("-s, --strip, --no-symlinks", "do not resolve links"),
  },
  async run(process, { options, operands, last }) {
    requireOperands(operands, 1);
    const strictness = last("existing", "missing") ?? "canonical";
    const style = last("logical", "physical", "strip") ?? "physical";
    const resolve = async (path: Bytes): Promise<Bytes> => {
      const folded = style === "physical" ? path : await foldText(process, path, strictness);
      return style === "strip" ? folded : process.fs.realpath(folded, MAY_LACK[strictness]);
    };
    const directory = async (path?: Bytes): Promise<Bytes | undefined> =>
      path === undefined
        ? path
        : explain(resolve(path && strictness === "existing" ? `${path}/` : path), quoteIfNeeded(path));
    const from = await directory(options.relativeTo ?? options.relativeBase);
    const base = (await directory(options.relativeBase)) ?? "/";
    return printEach(process, operands, options.zero ? "\0" : "\n", options.quiet, async (operand) => {
      const path = await resolve(operand);
      return from !== undefined && isWithin(base, from) && isWithin(base, path) ? relativePath(from, path) : path;
    });
  },
});

export const readlink = utility({
  usage: "[OPTION]... FILE...",
  summary: "Print the target of each symbolic link.",
  options: {
    canonical: flag("-f, --canonicalize", "resolve links; all but the last component must exist"),
    ...COMMON_OPTIONS,
    noNewline: flag("-n, --no-newline", "do not end the line"),
    quiet: flag("-q, -s, --quiet, --silent", "leave out error messages (the default)"),
    verbose: flag("-v, --verbose", "report errors"),
  },
  async run(process, { options, operands, last }) {
    requireOperands(operands, 1);
    if (options.noNewline && operands.length > 1) await process.warn("ignoring --no-newline with multiple arguments");
    const end = options.noNewline && operands.length === 1 ? "" : options.zero ? "\0" : "\n";
    const strictness = last("canonical", "existing", "missing");
    return printEach(process, operands, end, last("quiet", "verbose") !== "verbose", (path) =>
      strictness ? process.fs.realpath(path, MAY_LACK[strictness]) : process.fs.readlink(path),
    );
  },
});

function printEach(
  process: Process,
  paths: readonly Bytes[],
  end: Bytes,
  quiet: boolean,
  answer: (path: Bytes) => Promise<Bytes>,
): Promise<number> {
  return eachOperand(process, paths, async (path) => {
    let line: Bytes;
    try {
      line = await answer(path);
    } catch (caught) {
      const { message } = systemError(caught);
      if (!quiet) await process.warn(`${quoteIfNeeded(path)}: ${message}`);
      return false;
    }
    return process.stdout.write(line + end);
  });
}

async function foldText(process: Process, path: Bytes, strictness: Strictness): Promise<Bytes> {
  if (path === "") throw new SystemError("ENOENT");
  try {
    if (strictness !== "missing") await process.fs.stat(path);
  } catch (error) {
    if (strictness === "existing" || !hasCode(error, "ENOENT")) throw error;
  }
  return resolvePath(process.cwd, path);
}

/** The way from one directory to `path`. Both are absolute and tidy. */
export function relativePath(directory: Bytes, path: Bytes): Bytes {
  const from = directory.split("/").filter(Boolean);
  const to = path.split("/").filter(Boolean);
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).fill(".."), ...to.slice(shared)].join("/") || ".";
}
