import type { Bytes } from "../../../base/bytes.ts";
import { compileGlob } from "../../../pattern/glob.ts";
import { command } from "../command.ts";
import { fatal } from "../errors.ts";
import { resolve } from "../history/revisions.ts";
import { between, walk } from "../history/walk.ts";
import { type Oid, parseTag } from "../store/model.ts";
import { shortName, TAGS } from "../store/refs.ts";
import { readStatus } from "../worktree/status.ts";

const MOST_CANDIDATES = 10;
const OPTIONS = {
  tags: "--tags",
  all: "--all",
  always: "--always",
  long: "--long",
  abbrev: "--abbrev=N",
  dirty: "--dirty[=MARK]",
  exact: "--exact-match",
  match: "--match=GLOB",
} as const;

export const describe = command("repository", OPTIONS, async (repo, { options, operands: [given = "HEAD"] }) => {
  const { objects } = repo;
  const oid = await resolve(repo, given, "commit", fatal(`Not a valid object name ${given}`));
  /** Annotated tags rank by their dates, above light ones, and those above other refs. */
  const names = new Map<Oid, { name: Bytes; rank: number }>();
  for (const [ref, target] of await repo.refs.list(options.all ? "refs/" : TAGS)) {
    if (options.match && !compileGlob(options.match).matches(shortName(ref))) continue;
    const { type, data } = await objects.read(target);
    const rank = type === "tag" ? 2 + (parseTag(target, data).tagger?.seconds ?? 0) : Number(ref.startsWith(TAGS));
    const commit = (await objects.peel(target)) ?? target;
    if (rank > (names.get(commit)?.rank ?? -1))
      names.set(commit, { name: options.all ? ref.slice(5) : shortName(ref), rank });
  }
  const candidates: { name: Bytes; distance: number }[] = [];
  let sawLight = false;
  for await (const commit of walk(objects, [oid])) {
    const found = names.get(commit.oid);
    if (found && found.rank < 2 && !options.tags && !options.all) sawLight = true;
    else if (found) candidates.push({ name: found.name, distance: (await between(objects, [commit.oid], oid)).length });
    if (options.exact || candidates.length === MOST_CANDIDATES || candidates[0]?.distance === 0) break;
  }
  const [best] = candidates.sort((a, b) => a.distance - b.distance);
  if (!best && names.size === 0 && !options.always) throw fatal("No names found, cannot describe anything.");
  if (!best && options.exact) throw fatal(`no tag exactly matches '${oid}'`);
  if (!best && !options.always) {
    throw fatal(
      sawLight
        ? `No annotated tags can describe '${oid}'.\nHowever, there were unannotated tags: try --tags.`
        : `No tags can describe '${oid}'.\nTry --always, or create some tags.`,
    );
  }
  const short = await repo.abbreviate(oid, Number(options.abbrev) || undefined);
  const text = !best
    ? short
    : (best.distance > 0 || options.long) && options.abbrev !== "0"
      ? `${best.name}-${best.distance}-g${short}`
      : best.name;
  const status = options.dirty === undefined ? undefined : await readStatus(repo, { untracked: "no" });
  await repo.print(`${text}${status?.staged.length || status?.unstaged.length ? options.dirty || "-dirty" : ""}\n`);
});
