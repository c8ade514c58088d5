import type { Bytes } from "../../../base/bytes.ts";
import { systemError } from "../../../kernel/errno.ts";
import { command } from "../command.ts";
import type { FileChange } from "../diff/changes.ts";
import { printChanges } from "../diff/output.ts";
import { fatal, GitError } from "../errors.ts";
import { describeTracking, distanceOf, trackingOf } from "../remote/tracking.ts";
import type { Repository } from "../repository.ts";
import type { Stages } from "../store/index-file.ts";
import { formatMode, NO_OID } from "../store/model.ts";
import { joinLines } from "../text.ts";
import { describeHead, describeOperation } from "../worktree/operations.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { readStatus, type Status } from "../worktree/status.ts";

const LABELS = { A: "new file", D: "deleted", M: "modified", T: "typechange", R: "renamed", U: "unmerged" };
/** By which of the base, ours and theirs there are, as bits. */
const CONFLICTS = [
  [],
  ["DD", "both deleted"],
  ["AU", "added by us"],
  ["UD", "deleted by them"],
  ["UA", "added by them"],
  ["DU", "deleted by us"],
  ["AA", "both added"],
  ["UU", "both modified"],
];

function kindOf([base, ours, theirs]: Stages): string[] {
  return CONFLICTS[(base ? 1 : 0) + (ours ? 2 : 0) + (theirs ? 4 : 0)];
}

export async function formatLongStatus(repo: Repository, status: Status, forCommit = false): Promise<Bytes> {
  const { staged, unstaged, conflicts, untracked, ignored } = status;
  const [head, branch] = [await repo.head(), await repo.branch()];
  const name = (path: Bytes): Bytes => repo.quote(repo.relative(path));
  const row = ({ status: letter, oldPath, path }: FileChange): Bytes =>
    `${LABELS[letter]}:`.padEnd(12) + (letter === "R" ? `${name(oldPath)} -> ` : "") + name(path);
  const section = (title: string, hints: (string | false)[], rows: Bytes[]): Bytes =>
    rows.length === 0
      ? ""
      : `${title}:\n${joinLines(
          hints.flatMap((text) => (text ? `(use ${text})` : [])),
          "  ",
        )}${joinLines(rows, "\t")}\n`;
  const tracking = head && (await trackingOf(repo, branch));
  const isMerging = (await repo.readState("MERGE_HEAD")) !== undefined;
  const isPicking = (await repo.readState("CHERRY_PICK_HEAD")) !== undefined;
  const unstage = !isMerging && !isPicking && `"git ${head ? "restore --staged" : "rm --cached"} <file>..." to unstage`;
  const codes = conflicts.map(([, stages]) => kindOf(stages)[0]);
  const resolution = codes.every((code) => code === "DD")
    ? 'rm <file>..."'
    : codes.some((code) => code.includes("D"))
      ? 'add/rm <file>..." as appropriate'
      : 'add <file>..."';
  const add = unstaged.some((change) => change.status === "D") ? "add/rm" : "add";
  const text = [
    `${await describeHead(repo)}\n`,
    tracking ? `${describeTracking(tracking)}\n` : "",
    await describeOperation(repo),
    head ? "" : `\n${forCommit ? "Initial commit" : "No commits yet"}\n\n`,
    section("Changes to be committed", [unstage], staged.map(row)),
    section(
      "Unmerged paths",
      [unstage, `"git ${resolution} to mark resolution`],
      conflicts.map(([path, stages]) => `${kindOf(stages)[1]}:`.padEnd(17) + name(path)),
    ),
    section(
      "Changes not staged for commit",
      [
        `"git ${add} <file>..." to update what will be committed`,
        '"git restore <file>..." to discard changes in working directory',
      ],
      unstaged.map(row),
    ),
    section("Untracked files", ['"git add <file>..." to include in what will be committed'], untracked.map(name)),
    section("Ignored files", ['"git add -f <file>..." to include in what will be committed'], ignored.map(name)),
  ].join("");
  if (staged.length > 0 || (isMerging && conflicts.length === 0)) {
    return text + (status.hidesUntracked ? "Untracked files not listed (use -u option to show untracked files)\n" : "");
  }
  if (unstaged.length + conflicts.length > 0)
    return `${text}no changes added to commit (use "git add" and/or "git commit -a")\n`;
  if (untracked.length > 0)
    return `${text}nothing added to commit but untracked files present (use "git add" to track)\n`;
  if (!head) return `${text}nothing to commit (create/copy files and use "git add" to track)\n`;
  return `${text}nothing to commit${status.hidesUntracked ? " (use -u to show untracked files)" : ", working tree clean"}\n`;
}

/** Each tracked path's staged and unstaged change, in order. */
function pairUp({ staged, unstaged }: Status): [Bytes, FileChange | undefined, FileChange | undefined][] {
  const [first, second] = [staged, unstaged].map((changes) => new Map(changes.map((change) => [change.path, change])));
  return [...new Set([...first.keys(), ...second.keys()])]
    .sort()
    .map((path) => [path, first.get(path), second.get(path)]);
}

async function shortRows(
  repo: Repository,
  status: Status,
  name: (path: Bytes) => Bytes,
  nul: boolean,
  withBranch: boolean,
): Promise<Bytes[]> {
  const rows = new Map<Bytes, Bytes>(
    status.conflicts.map(([path, stages]) => [path, `${kindOf(stages)[0]} ${name(path)}`]),
  );
  for (const [path, staged, unstaged] of pairUp(status)) {
    const names =
      staged?.status !== "R"
        ? name(path)
        : nul
          ? `${path}\0${staged.oldPath}`
          : `${name(staged.oldPath)} -> ${name(path)}`;
    rows.set(path, `${staged?.status ?? " "}${unstaged?.status ?? " "} ${names}`);
  }
  const branch = await repo.branch();
  const tracking = withBranch ? await trackingOf(repo, branch) : undefined;
  const upstream = tracking ? `...${tracking.upstream}${distanceOf(tracking).replace(/.+/, " [$&]")}` : "";
  return [
    ...(withBranch
      ? [`## ${(await repo.head()) ? "" : "No commits yet on "}${branch ?? "HEAD (no branch)"}${upstream}`]
      : []),
    ...[...rows.keys()].sort().map((path) => rows.get(path) ?? ""),
    ...status.untracked.map((path) => `?? ${name(path)}`),
    ...status.ignored.map((path) => `!! ${name(path)}`),
  ];
}

async function secondVersionRows(
  repo: Repository,
  status: Status,
  nul: boolean,
  withBranch: boolean,
): Promise<Bytes[]> {
  const name = (path: Bytes): Bytes => (nul ? path : repo.quote(repo.relative(path)));
  const branch = await repo.branch();
  const tracking = await trackingOf(repo, branch);
  const rows = withBranch
    ? [`# branch.oid ${(await repo.head()) ?? "(initial)"}`, `# branch.head ${branch ?? "(detached)"}`]
    : [];
  if (withBranch && tracking)
    rows.push(`# branch.upstream ${tracking.upstream}`, `# branch.ab +${tracking.ahead} -${tracking.behind}`);
  for (const [path, staged, unstaged] of pairUp(status)) {
    const indexed = staged ? staged.next : unstaged?.old;
    const versions = [staged ? staged.old : indexed, indexed, unstaged ? unstaged.next : indexed];
    const fields = [
      ...versions.map((entry) => formatMode(entry?.mode)),
      ...versions.slice(0, 2).map((entry) => entry?.oid ?? NO_OID),
    ];
    const start = `${staged?.status ?? "."}${unstaged?.status ?? "."} N... ${fields.join(" ")}`;
    rows.push(
      staged?.status === "R"
        ? `2 ${start} R${staged.similarity} ${name(path)}${nul ? "\0" : "\t"}${name(staged.oldPath)}`
        : `1 ${start} ${name(path)}`,
    );
  }
  for (const [path, stages] of status.conflicts) {
    const [base, ours, theirs] = stages;
    const modes = [base, ours, theirs, ours ?? theirs].map((entry) => formatMode(entry?.mode));
    rows.push(
      `u ${kindOf(stages)[0]} N... ${modes.join(" ")} ${[base, ours, theirs].map((entry) => entry?.oid ?? NO_OID).join(" ")} ${name(path)}`,
    );
  }
  return [
    ...rows,
    ...status.untracked.map((path) => `? ${name(path)}`),
    ...status.ignored.map((path) => `! ${name(path)}`),
  ];
}

const OPTIONS = {
  short: "-s, --short",
  branch: "-b, --branch",
  porcelain: "--porcelain[=VERSION]",
  long: "--long",
  verbose: "-v, --verbose",
  untracked: "-u[MODE], --untracked-files[=MODE]",
  ignored: "--ignored[=MODE]",
  nul: "-z, --null",
  noRenames: "--no-renames",
} as const;

export const status = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  const untracked =
    options.untracked === "" ? "all" : (options.untracked ?? repo.config.get("status.showuntrackedfiles") ?? "normal");
  if (!["no", "normal", "all"].includes(untracked)) throw fatal(`Invalid untracked files mode '${untracked}'`);
  const withIgnored = options.ignored !== undefined && options.ignored !== "no";
  const found = await readStatus(repo, {
    pathspec: new Pathspec(repo, operands),
    untracked,
    withIgnored,
    renames: !options.noRenames,
  });
  const index = await repo.index();
  // This only spares the next command some reading, so it may fail, as on a read-only mount.
  if (index.refreshed) await index.save().catch((error: unknown) => error instanceof GitError || systemError(error));
  const { porcelain, nul, branch } = options;
  if (!options.short && porcelain === undefined && !nul) {
    await repo.print(await formatLongStatus(repo, found));
    return options.verbose ? printChanges(repo, found.staged, { patch: true }) : 0;
  }
  const name = (path: Bytes): Bytes =>
    nul ? path : repo.quote(porcelain === undefined ? repo.relative(path) : path).replace(/^(?!").* .*/, '"$&"');
  const rows = porcelain?.endsWith("2")
    ? await secondVersionRows(repo, found, nul, branch)
    : await shortRows(repo, found, name, nul, branch);
  for (const row of rows) await repo.print(row + (nul ? "\0" : "\n"));
});
