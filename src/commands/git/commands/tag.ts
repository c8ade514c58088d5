import { command } from "../command.ts";
import { fatal } from "../errors.ts";
import { formatRef, hasFilter, LIST_OPTIONS, selectRefs } from "../history/ref-list.ts";
import { resolve } from "../history/revisions.ts";
import { edit } from "../programs.ts";
import { formatSignature } from "../store/model.ts";
import { isRefName, shortName, TAGS } from "../store/refs.ts";
import { tidyMessage, trimEnd } from "../text.ts";

const OPTIONS = {
  ...LIST_OPTIONS,
  list: "-l, --list",
  lines: "-n[N]",
  annotate: "-a, --annotate",
  message: "-m, --message=TEXT...",
  file: "-F, --file=FILE",
  remove: "-d, --delete",
  force: "-f, --force",
} as const;

export const tag = command("repository", OPTIONS, async (repo, { options, operands }) => {
  const { refs, objects } = repo;
  if (options.remove) {
    let status = 0;
    for (const name of operands) {
      const oid = await refs.get(TAGS + name);
      if (oid) await refs.remove(TAGS + name);
      else status = 1;
      await (oid
        ? repo.printLater(`Deleted tag '${name}' (was ${await repo.abbreviate(oid)})\n`)
        : repo.warn(`error: tag '${name}' not found.`));
    }
    return status;
  }
  if (operands.length === 0 || options.list || options.lines !== undefined || hasFilter(options)) {
    options.sort.unshift(...repo.config.all("tag.sort"));
    for (const ref of await selectRefs(repo, await refs.list(TAGS), options, operands)) {
      let line = await formatRef(repo, ref, options.format ?? "%(refname:short)");
      if (options.lines !== undefined) {
        const lines = trimEnd(await formatRef(repo, ref, "%(contents)")).split("\n", Number(options.lines || 1));
        line = `${shortName(ref[0]).padEnd(15)} ${lines.join("\n    ")}`;
      }
      await repo.print(`${line}\n`);
    }
    return;
  }
  const [name, target = "HEAD"] = operands;
  let oid = await resolve(repo, target, undefined, fatal(`Failed to resolve '${target}' as a valid ref.`));
  if (!isRefName(TAGS + name)) throw fatal(`'${name}' is not a valid tag name.`);
  const old = await refs.get(TAGS + name);
  if (old && !options.force) throw fatal(`tag '${name}' already exists`);
  const { type } = await objects.read(oid);
  const parts = options.file ? [await repo.readOperand(options.file)] : options.message;
  if (options.annotate || parts.length > 0) {
    const message = tidyMessage(parts.length > 0 ? parts.join("\n\n") : await edit(repo, "TAG_EDITMSG", ""), true);
    if (!message && parts.length === 0) throw fatal("no tag message?");
    oid = await objects.write(
      "tag",
      `object ${oid}\ntype ${type}\ntag ${name}\ntagger ${formatSignature(repo.signature("committer"))}\n\n${message}`,
    );
  }
  await refs.update(TAGS + name, oid);
  if (old && old !== oid) await repo.print(`Updated tag '${name}' (was ${await repo.abbreviate(old)})\n`);
});
