// The commands that read and write refs directly.

import { compileGlob } from "../../../pattern/glob.ts";
import { command, usage } from "../command.ts";
import { fatal } from "../errors.ts";
import { formatRef, LIST_OPTIONS, selectRefs } from "../history/ref-list.ts";
import { resolve } from "../history/revisions.ts";
import { NO_OID } from "../store/model.ts";
import { HEADS, isRefName, shortName, TAGS } from "../store/refs.ts";

export const forEachRef = command(
  "repository",
  { ...LIST_OPTIONS, count: "--count=N" },
  async (repo, { options, operands }) => {
    const patterns = operands.filter((operand) => operand.startsWith("refs"));
    const matches = (name: string, pattern: string): boolean =>
      name.startsWith(pattern.replace(/\/?$/, "/")) || compileGlob(pattern, { pathname: true }).matches(name);
    const refs = [...(await repo.refs.list())].filter(
      ([name]) => patterns.length === 0 || patterns.some((pattern) => matches(name, pattern)),
    );
    const selected = await selectRefs(
      repo,
      refs,
      options,
      operands.filter((operand) => !patterns.includes(operand)),
    );
    for (const ref of selected.slice(0, Number(options.count) || undefined)) {
      await repo.print(`${await formatRef(repo, ref, options.format ?? "%(objectname) %(objecttype)\t%(refname)")}\n`);
    }
  },
);

const SHOW_OPTIONS = {
  heads: "--heads",
  tags: "--tags",
  head: "--head",
  verify: "--verify",
  quiet: "-q, --quiet",
  hash: "-s, --hash",
  peel: "-d, --dereference",
  abbrev: "--abbrev",
} as const;

export const showRef = command("repository", SHOW_OPTIONS, async (repo, { options, operands }) => {
  const all = [...(await repo.refs.list()).keys()].filter(
    (name) =>
      (options.heads || options.tags
        ? (options.heads && name.startsWith(HEADS)) || (options.tags && name.startsWith(TAGS))
        : true) &&
      (operands.length === 0 || operands.some((pattern) => `/${name}`.endsWith(`/${pattern}`))),
  );
  const names = options.verify ? operands : options.head ? ["HEAD", ...all] : all;
  for (const name of names) {
    const oid = await repo.refs.get(name);
    if (!oid && options.quiet) return 1;
    if (!oid) throw fatal(`'${name}' - not a valid ref`);
    if (options.quiet) continue;
    await repo.print(`${options.abbrev ? await repo.abbreviate(oid) : oid}${options.hash ? "" : ` ${name}`}\n`);
    const peeled = options.peel ? await repo.objects.peel(oid) : oid;
    if (peeled !== oid) await repo.print(`${peeled} ${name}^{}\n`);
  }
  return Number(names.length === 0);
});

export const symbolicRef = command(
  "repository",
  { short: "--short", quiet: "-q, --quiet" },
  async (repo, { options, operands: [name, target] }) => {
    if (!name) throw usage("symbolic-ref [-q] [--short] <name> [<ref>]");
    if (target && !(target.startsWith("refs/") && isRefName(target)))
      throw fatal(`Refusing to point ${name} outside of refs/`);
    if (target) return repo.refs.point(name, target);
    const found = (await repo.refs.follow(name)).name;
    if (found !== name) return repo.print(`${options.short ? shortName(found) : found}\n`);
    if (options.quiet) return 1;
    throw fatal(`ref ${name} is not a symbolic ref`);
  },
);

export const updateRef = command(
  "repository",
  { remove: "-d", reason: "-m=REASON" },
  async (repo, { options, operands: [name, ...values] }) => {
    if (!name || (!options.remove && values.length === 0))
      throw usage("update-ref [-m <reason>] (-d <ref> [<old>] | <ref> <new> [<old>])");
    const oids = await Promise.all(
      values.map((value) => resolve(repo, value || NO_OID, undefined, fatal(`${value}: not a valid SHA1`))),
    );
    const [current, expected] = [await repo.refs.follow(name), oids[options.remove ? 0 : 1]];
    if (expected && expected !== (current.oid ?? NO_OID))
      throw fatal(`cannot lock ref '${name}': is at ${current.oid} but expected ${expected}`);
    if (options.remove) return repo.refs.remove(current.name);
    await (current.name.startsWith(HEADS) ? repo.objects.commit(oids[0]) : repo.objects.read(oids[0]));
    await repo.refs.update(name, oids[0], options.reason ?? "");
  },
);
