import type { Bytes } from "../../../base/bytes.ts";
import { joinPath } from "../../../base/path.ts";
import { compileGlob } from "../../../pattern/glob.ts";
import { command, integer, type Options } from "../command.ts";
import { type FilePatch, type Hunk, parsePatch } from "../diff/parse-patch.ts";
import { linesOf } from "../diff/patch.ts";
import { formatNumstat, formatStat, formatSummary } from "../diff/stat.ts";
import { failure, GitError } from "../errors.ts";
import { tryResolve } from "../history/revisions.ts";
import { mergeLines } from "../merge/lines.ts";
import type { Repository } from "../repository.ts";
import { requireSafePath } from "../store/index-file.ts";
import { EXECUTABLE, isRegular, NO_OID, REGULAR, SYMLINK, sameEntry } from "../store/model.ts";
import { parentsOf } from "../store/trees.ts";
import { plural, trimEnd } from "../text.ts";
import { Scanner } from "../worktree/scan.ts";
import { Writer } from "../worktree/update.ts";

const OPTIONS = {
  check: "--check",
  stat: "--stat",
  numstat: "--numstat",
  summary: "--summary",
  apply: "--apply",
  cached: "--cached",
  index: "--index",
  threeWay: "-3, --3way",
  reverse: "-R, --reverse",
  strip: "-p=N",
  directory: "--directory=ROOT",
  include: "--include=GLOB...",
  exclude: "--exclude=GLOB...",
  noContext: "--unidiff-zero",
  ignoreSpace: "--ignore-whitespace, --ignore-space-change",
  whitespace: "--whitespace=ACTION",
  allowEmpty: "--allow-empty",
  reject: "--reject",
  verbose: "-v, --verbose",
  quiet: "-q, --quiet",
} as const;

type ApplyOptions = Partial<Options<typeof OPTIONS>>;

interface Version {
  readonly mode: number;
  readonly text: Bytes;
  /** The base, ours and theirs, where a three-way merge left a conflict. */
  readonly stages?: Bytes[];
}

/** Each hunk must match exactly, though it may have moved. */
async function applyHunks(
  repo: Repository,
  text: Bytes,
  { hunks, paths }: FilePatch,
  options: ApplyOptions,
): Promise<Bytes> {
  let lines = await linesOf(repo.process, text);
  const key = (line: Bytes | undefined): Bytes | undefined =>
    options.ignoreSpace ? line?.replace(/[ \t\r]+/g, " ") : line;
  const added = (line: Bytes): Bytes =>
    options.whitespace === "fix" && line.endsWith("\n") ? `${trimEnd(line)}\n` : line;
  for (const hunk of hunks) {
    const old = hunk.lines.filter((line) => line[0] !== "+").map((line) => key(line.slice(1)));
    const last = lines.length - old.length;
    const atStart = hunk.starts[0] <= (options.noContext ? 0 : 1);
    const atEnd = !options.noContext && hunk.lines.at(-1)?.[0] !== " ";
    const guess = Math.max(0, Math.min(last, hunk.starts[1] - 1));
    const fits = (at: number): boolean =>
      at >= 0 &&
      at <= last &&
      (!atStart || at === 0) &&
      (!atEnd || at === last) &&
      old.every((line, offset) => line === key(lines[at + offset]));
    let found: number | undefined;
    for (let distance = 0; found === undefined && distance <= last; distance++) {
      found = [guess + distance, guess - distance].find(fits);
      await repo.process.tick(1 + (old.length >> 6));
    }
    if (found === undefined)
      throw failure(`patch failed: ${paths[0]}:${hunk.starts[0]}\nerror: ${paths[0]}: patch does not apply`);
    let at = found;
    const replacement = hunk.lines.flatMap((line) =>
      line[0] === "+" ? added(line.slice(1)) : lines.slice(at++, line[0] === " " ? at : 0),
    );
    lines = lines.slice(0, found).concat(replacement, lines.slice(at));
  }
  return lines.join("");
}

async function patchVersion(
  repo: Repository,
  old: Version | undefined,
  patch: FilePatch,
  options: ApplyOptions,
): Promise<Version> {
  const wanted = patch.modes[1] ?? old?.mode ?? REGULAR;
  const mode = wanted === SYMLINK ? SYMLINK : isRegular(wanted) && wanted & 0o100 ? EXECUTABLE : REGULAR;
  const base = options.threeWay && old && patch.base && !options.reverse && (await tryResolve(repo, patch.base));
  if (!base) return { mode, text: await applyHunks(repo, old?.text ?? "", patch, options) };
  const original = await repo.objects.readAs("blob", base);
  const stages = [original, old.text, await applyHunks(repo, original, patch, options)];
  const { text, clean } = await mergeLines(repo.process, stages, { labels: ["base", "ours", "theirs"] });
  if (!options.quiet) await repo.warn(`Applied patch to '${patch.paths[1]}' ${clean ? "cleanly" : "with conflicts"}.`);
  return clean ? { mode, text } : { mode, text, stages };
}

/** Applies all of the patches or none. Gives false if a three-way merge left conflicts. */
export async function applyPatches(
  repo: Repository,
  patches: readonly FilePatch[],
  options: ApplyOptions,
): Promise<boolean> {
  const index = options.cached || options.index || options.threeWay ? await repo.index() : undefined;
  const place = index ? "index" : "working directory";
  const scanner = new Scanner(repo);
  const results = new Map<Bytes, Version | undefined>();
  const read = async (path: Bytes): Promise<Version | undefined> => {
    if (results.has(path)) return results.get(path);
    const staged = index?.entries.get(path);
    const working = options.cached ? undefined : await scanner.read(path, staged);
    if (index && working && !sameEntry(staged, working))
      throw failure(`${path}: does not ${staged ? "match" : "exist in"} index`);
    const entry = index ? staged : working;
    return entry && { mode: entry.mode, text: await repo.objects.content(entry) };
  };
  for (const patch of patches) {
    const [from, to] = patch.paths;
    for (const path of patch.paths) if (path !== undefined) requireSafePath(path);
    if (options.verbose) await repo.warn(`Checking patch ${to ?? from}...`);
    const old = from === undefined ? undefined : await read(from);
    if (from && !old) throw failure(`${from}: ${index ? "does not exist in index" : "No such file or directory"}`);
    if (to && to !== from) {
      const isDirectory = !options.cached && (await scanner.stat(to))?.kind === "directory";
      if (isDirectory || (await read(to))) throw failure(`${to}: already exists in ${place}`);
      for (const parent of parentsOf(to))
        if (await read(parent)) throw failure(`affected file '${to}' is beyond a symbolic link or a file`);
    }
    const next = await patchVersion(repo, old, patch, options);
    if (!to && next.text !== "")
      throw failure(`removal patch leaves file contents\nerror: ${from}: patch does not apply`);
    repo.process.hold(next.text.length);
    if (from && !patch.isCopy) results.set(from, undefined);
    if (to) results.set(to, next);
  }
  if (options.check) return true;
  const writer = new Writer(repo);
  // New versions come first, so that a rename that is stopped half way loses nothing.
  for (const [path, version] of [...results].sort(([, a], [, b]) => Number(!a) - Number(!b))) {
    if (!options.cached) await (version ? writer.write(path, version.mode, version.text) : writer.remove(path));
    if (options.verbose) await repo.warn(`Applied patch ${path} cleanly.`);
    if (!index) continue;
    const entries = [];
    for (const text of version ? (version.stages ?? [version.text]) : [])
      entries.push({ mode: version?.mode ?? 0, oid: await repo.objects.write("blob", text) });
    index.set(path, version?.stages ? undefined : entries[0]);
    if (version?.stages) index.conflicts.set(path, entries);
    if (version?.stages) await repo.warn(`U ${path}`);
  }
  await index?.save();
  return ![...results.values()].some((version) => version?.stages);
}

/** `--reject`: applies hunk by hunk, and leaves those that do not fit in a `.rej` file. */
async function applyWhatFits(repo: Repository, patches: readonly FilePatch[], options: ApplyOptions): Promise<boolean> {
  const reports: Bytes[] = [];
  let allFit = true;
  for (const patch of patches) {
    const path = patch.paths[1] ?? patch.paths[0] ?? "";
    await repo.warn(`Checking patch ${path}...`);
    const [fitting, rejected]: Hunk[][] = [[], []];
    for (const hunk of patch.hunks) {
      try {
        await applyPatches(repo, [{ ...patch, hunks: [...fitting, hunk] }], {
          ...options,
          check: true,
          verbose: false,
        });
        fitting.push(hunk);
      } catch (error) {
        if (!(error instanceof GitError && error.message.includes("patch failed"))) throw error;
        const sought = hunk.lines.map((line) => (line[0] === "+" ? "" : line.slice(1))).join("");
        await repo.warn(`error: while searching for:\n${sought}\n${error.message.split("\n")[0]}`);
        rejected.push(hunk);
      }
    }
    if (fitting.length > 0 || rejected.length === 0)
      await applyPatches(repo, [{ ...patch, hunks: fitting }], { ...options, verbose: false });
    reports.push(
      rejected.length > 0
        ? `Applying patch ${path} with ${plural(rejected.length, "reject")}...`
        : `Applied patch ${path} cleanly.`,
    );
    if (rejected.length === 0) continue;
    allFit = false;
    reports.push(
      ...patch.hunks.map((hunk, at) =>
        fitting.includes(hunk) ? `Hunk #${at + 1} applied cleanly.` : `Rejected hunk #${at + 1}.`,
      ),
    );
    await new Writer(repo).write(
      `${path}.rej`,
      REGULAR,
      `diff a/${path} b/${path}\t(rejected hunks)\n${rejected.map(({ source }) => source).join("")}`,
    );
  }
  for (const report of reports) await repo.warn(report);
  return allFit;
}

function reverse({ paths, modes, hunks }: FilePatch): void {
  paths.reverse();
  modes.splice(0, 2, modes[1], modes[0]);
  for (const { starts, lines } of hunks) {
    starts.reverse();
    for (const [at, line] of lines.entries()) lines[at] = ({ "+": "-", "-": "+" }[line[0]] ?? " ") + line.slice(1);
  }
}

async function describePatches(repo: Repository, patches: readonly FilePatch[], options: ApplyOptions): Promise<void> {
  const stats = patches.map(({ paths, hunks }) => {
    const [added, removed] = ["+", "-"].map(
      (sign) => hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length,
    );
    return { name: repo.quote(paths[1] ?? paths[0] ?? ""), added, removed };
  });
  if (options.stat)
    await repo.print(formatStat(stats, 80).replace(/ \| +(\d+) ?/g, (_, count: string) => ` | ${count.padStart(4)} `));
  if (options.numstat) await repo.print(stats.map((stat) => formatNumstat(stat)).join(""));
  for (const {
    paths: [from, to],
    modes,
    similarity = 100,
  } of options.summary ? patches : []) {
    const [old, next] = [0, 1].map((side) => ({ mode: modes[side] ?? REGULAR, oid: NO_OID }));
    const status = !from ? "A" : !to ? "D" : from === to ? "M" : "R";
    await repo.print(
      formatSummary(repo, { status, oldPath: from ?? to ?? "", path: to ?? from ?? "", old, next, similarity }),
    );
  }
}

export const apply = command("nothing", OPTIONS, async (outer, { options, operands }) => {
  if (!outer.gitDir && (options.cached || options.index || options.threeWay))
    throw new GitError("error: '--index' outside a repository", 128);
  const repo = outer.workTree ? outer : await outer.openOther({ gitDir: outer.gitDir, workTree: outer.process.cwd });
  const [included, excluded] = [options.include, options.exclude].map((globs) =>
    globs.map((glob) => compileGlob(glob)),
  );
  for (const operand of operands.length > 0 ? operands : ["-"]) {
    if (operand !== "-" && !(await repo.fs.tryStat(operand)))
      throw failure(`can't open patch '${operand}': No such file or directory`, 128);
    const text = await repo.readOperand(operand);
    const all = parsePatch(await linesOf(repo.process, text), integer(options.strip ?? "1"));
    if (all.length === 0 && !options.allowEmpty)
      throw failure('No valid patches in input (allow with "--allow-empty")', 128);
    // Git's own patches name files from the top of the work tree, and others from the cwd.
    const root = (/^diff --git /m.test(text) ? "" : repo.prefix) + joinPath(options.directory ?? "", "");
    const patches = all.filter(({ paths }) => {
      paths.splice(0, 2, ...paths.map((path) => path && root + path));
      const matches = (globs: typeof included): boolean =>
        globs.some((glob) => glob.matches(paths[1] ?? paths[0] ?? ""));
      return (
        (paths[1] ?? paths[0])?.startsWith(repo.prefix) &&
        !matches(excluded) &&
        (included.length === 0 || matches(included))
      );
    });
    if (options.reverse) patches.reverse().forEach(reverse);
    if (options.reject && !options.check) {
      if (await applyWhatFits(repo, patches, options)) continue;
      return 1;
    }
    const onlyDescribes = (options.stat || options.numstat || options.summary) && !options.apply && !options.check;
    const check = options.check && !options.apply;
    if (
      !onlyDescribes &&
      !(await applyPatches(repo, patches, { ...options, check: check || (!options.apply && options.stat) }))
    )
      return 1;
    await describePatches(repo, patches, options);
  }
});
