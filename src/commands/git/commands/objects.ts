// The commands that read and write single objects.

import type { Bytes } from "../../../base/bytes.ts";
import { command, usage } from "../command.ts";
import { fatal, unsupported } from "../errors.ts";
import { writeCommit } from "../history/record.ts";
import { resolve, tryResolve } from "../history/revisions.ts";
import type { Repository } from "../repository.ts";
import { type Entry, formatMode, hashObject as hash, type Oid, TREE, typeOfMode } from "../store/model.ts";
import { checkGrowth, readTree, writeTree as storeTree } from "../store/trees.ts";
import { cut } from "../text.ts";
import { fromTop } from "../worktree/pathspec.ts";
import { requireNoConflicts } from "../worktree/status.ts";

const lookUp = (repo: Repository, name: Bytes, type?: "commit" | "tree"): Promise<Oid> =>
  resolve(repo, name, type, fatal(`Not a valid object name ${name}`));
const describeEntry = ({ mode, oid }: Entry): string => `${formatMode(mode)} ${typeOfMode(mode)} ${oid}`;

const CAT_OPTIONS = {
  type: "-t",
  size: "-s",
  exists: "-e",
  pretty: "-p",
  batch: "--batch[=FORMAT]",
  batchCheck: "--batch-check[=FORMAT]",
} as const;

const BATCH_FORMAT = "%(objectname) %(objecttype) %(objectsize)";

async function catBatch(repo: Repository, format: Bytes, withData: boolean): Promise<void> {
  for (const line of (await repo.readOperand("-")).match(/.+/g) ?? []) {
    const [name, rest = ""] = format.includes("%(rest)") ? cut(line, " ") : [line];
    const oid = await tryResolve(repo, name);
    if (!oid || !(await repo.objects.has(oid))) {
      await repo.print(`${name} missing\n`);
      continue;
    }
    const { type, data } = await repo.objects.read(oid);
    const fields = new Map(Object.entries({ objectname: oid, objecttype: type, objectsize: `${data.length}`, rest }));
    const heading = format.replace(/%\((.*?)\)/g, (atom, field: string) => {
      const value = fields.get(field);
      if (value === undefined) throw unsupported(`the format ${atom}`);
      return value;
    });
    await repo.print(`${heading}\n${withData ? `${data}\n` : ""}`);
  }
}

export const catFile = command("repository", CAT_OPTIONS, async (repo, { options, operands, given }) => {
  const { objects } = repo;
  const batch = given.find(({ key }) => key === "batch" || key === "batchCheck");
  if (batch) return catBatch(repo, batch.value || BATCH_FORMAT, batch.key === "batch");
  if (operands.length + given.length !== 2) throw usage("cat-file (-t | -s | -e | -p | <type>) <object>");
  const name = operands[operands.length - 1];
  let oid: Oid | undefined = await lookUp(repo, name);
  if (options.exists) return Number(!(await objects.has(oid)));
  if (operands.length > 1) oid = await objects.peel(oid, operands[0]);
  if (!oid) throw fatal(`git cat-file ${name}: bad file`);
  const { type, data } = await objects.read(oid);
  if (options.type || options.size) return repo.print(`${options.type ? type : data.length}\n`);
  if (type !== "tree" || !options.pretty) return repo.print(data);
  for (const [file, entry] of await readTree(objects, oid))
    await repo.print(`${describeEntry(entry)}\t${repo.quote(file)}\n`);
});

export const hashObject = command(
  "nothing",
  { write: "-w", stdin: "--stdin", type: "-t=TYPE", noFilters: "--no-filters" },
  async (repo, { options, operands }) => {
    const type = (["blob", "tree", "commit", "tag"] as const).find((name) => name === (options.type ?? "blob"));
    if (!type) throw fatal(`invalid object type "${options.type}"`);
    if (options.write) repo.requireRepository();
    if (options.write && type !== "blob") throw unsupported(`writing a raw ${type}`);
    for (const name of options.stdin ? ["-", ...operands] : operands) {
      const data = await repo.readOperand(name);
      await repo.print(`${await (options.write ? repo.objects.write(type, data) : hash(repo.process, type, data))}\n`);
    }
  },
);

const TREE_OPTIONS = {
  recursive: "-r",
  onlyTrees: "-d",
  withTrees: "-t",
  long: "-l, --long",
  nameOnly: "--name-only, --name-status",
  fullName: "--full-name",
  fullTree: "--full-tree",
  abbrev: "--abbrev[=N]",
  nul: "-z",
} as const;

export const lsTree = command("repository", TREE_OPTIONS, async (repo, { options, operands: [name, ...given] }) => {
  if (!name) throw usage("ls-tree [<options>] <tree-ish> [<path>...]");
  const prefix = options.fullTree ? "" : repo.prefix;
  const wanted =
    given.length === 0
      ? [prefix]
      : given.map((path) => fromTop(repo, path, prefix).replace(/.$/, /(\/|^\.)$/.test(path) ? "$&/" : "$&"));
  const visit = async (tree: Oid, directory: Bytes): Promise<void> => {
    checkGrowth(repo.objects, 0, directory);
    for (const [file, entry] of await readTree(repo.objects, tree)) {
      const path = directory + file;
      const leadsOn = entry.mode === TREE && wanted.some((other) => other.startsWith(`${path}/`));
      if (!leadsOn && !wanted.some((other) => other === "" || `${path}/`.startsWith(other.replace(/\/?$/, "/"))))
        continue;
      const enters = leadsOn || (entry.mode === TREE && options.recursive);
      if (
        enters
          ? options.withTrees || (options.onlyTrees && options.recursive)
          : entry.mode === TREE || !options.onlyTrees
      ) {
        const oid =
          options.abbrev === undefined
            ? entry.oid
            : await repo.abbreviate(entry.oid, Number(options.abbrev) || undefined);
        const size = options.long
          ? String(typeOfMode(entry.mode) === "blob" ? (await repo.objects.content(entry)).length : "-").padStart(8)
          : "";
        const shown = options.fullName || options.fullTree ? path : repo.relative(path);
        await repo.print(
          `${options.nameOnly ? "" : `${describeEntry({ ...entry, oid })}${size}\t`}${options.nul ? `${shown}\0` : `${repo.quote(shown)}\n`}`,
        );
      }
      if (enters) await visit(entry.oid, `${path}/`);
    }
  };
  await visit(await lookUp(repo, name, "tree"), "");
});

export const writeTree = command("repository", {}, async (repo) => {
  await requireNoConflicts(repo, "Writing a tree");
  await repo.print(`${await storeTree(repo.objects, (await repo.index()).files())}\n`);
});

export const commitTree = command(
  "repository",
  { parents: "-p=PARENT...", message: "-m=TEXT..." },
  async (repo, { options, operands }) => {
    if (operands.length !== 1) throw fatal("must give exactly one tree");
    const parents: Oid[] = [];
    for (const name of options.parents) parents.push(await lookUp(repo, name, "commit"));
    const message = options.message.length > 0 ? `${options.message.join("\n\n")}\n` : await repo.readOperand("-");
    await repo.print(`${await writeCommit(repo, await lookUp(repo, operands[0], "tree"), { parents, message })}\n`);
  },
);
