// Small commands that report on a repository.

import { command, usage } from "../command.ts";
import { patchId } from "../history/patch-id.ts";
import { resolve } from "../history/revisions.ts";
import { between } from "../history/walk.ts";
import { listBelow } from "../store/files.ts";
import { formatSignature, type Oid } from "../store/model.ts";
import { subjectOf } from "../text.ts";

export const cherry = command(
  "repository",
  { verbose: "-v" },
  async (repo, { options, operands: [upstream = "@{u}", head = "HEAD"] }) => {
    const [theirs, ours] = [await resolve(repo, upstream, "commit"), await resolve(repo, head, "commit")];
    const applied = new Set<Oid>();
    for (const commit of await between(repo.objects, [ours], theirs)) applied.add(await patchId(repo, commit));
    for (const commit of (await between(repo.objects, [theirs], ours))
      .filter(({ parents }) => parents.length < 2)
      .reverse()) {
      await repo.print(
        `${applied.has(await patchId(repo, commit)) ? "-" : "+"} ${commit.oid}${options.verbose ? ` ${subjectOf(commit.message)}` : ""}\n`,
      );
    }
  },
);

export const countObjects = command("repository", { verbose: "-v" }, async (repo, { options }) => {
  const paths = await listBelow(repo.fs, `${repo.commonDir}/objects`);
  const [loose, packed] = [/^\w\w\//, /^pack\/.*\.(pack|idx)$/].map((pattern) =>
    paths.filter((path) => pattern.test(path)),
  );
  const kilobytes = async (names: string[]): Promise<number> => {
    let blocks = 0;
    for (const name of names) blocks += (await repo.fs.stat(`${repo.commonDir}/objects/${name}`)).blocks;
    return blocks >> 1;
  };
  if (!options.verbose) return repo.print(`${loose.length} objects, ${await kilobytes(loose)} kilobytes\n`);
  const { packs } = await repo.objects.sources();
  const inPacks = packs.reduce((sum, { index }) => sum + index.count, 0);
  await repo.print(
    `count: ${loose.length}\nsize: ${await kilobytes(loose)}\nin-pack: ${inPacks}\npacks: ${packs.length}\nsize-pack: ${await kilobytes(packed)}\n`,
  );
});

export const variable = command("nothing", {}, async (repo, { operands: [name] }) => {
  if (name !== "GIT_AUTHOR_IDENT" && name !== "GIT_COMMITTER_IDENT")
    throw usage("var (GIT_AUTHOR_IDENT | GIT_COMMITTER_IDENT)");
  await repo.print(`${formatSignature(repo.signature(name === "GIT_AUTHOR_IDENT" ? "author" : "committer"))}\n`);
});
