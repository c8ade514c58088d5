import { type Bytes, countChars } from "../../../base/bytes.ts";
import { command, usage } from "../command.ts";
import { formatMoment, now } from "../dates.ts";
import { findEdits } from "../diff/edits.ts";
import { lineKey } from "../diff/options.ts";
import { linesOf } from "../diff/patch.ts";
import { fatal } from "../errors.ts";
import { linesIn } from "../history/line-ranges.ts";
import { changesIn } from "../history/printer.ts";
import { resolve } from "../history/revisions.ts";
import type { Repository } from "../repository.ts";
import { type Commit, type Entry, NO_OID, TREE } from "../store/model.ts";
import { entryAt } from "../store/trees.ts";
import { joinLines, subjectOf } from "../text.ts";
import { fromTop } from "../worktree/pathspec.ts";
import { Scanner } from "../worktree/scan.ts";

/** A version of the file that may have brought in some lines: pairs of a line's number there and in the final text. */
interface Suspect {
  readonly commit: Commit;
  readonly path: Bytes;
  readonly entry: Entry;
  lines: [own: number, final: number][];
  /** The commit and path of the version before. */
  previous?: Bytes;
}

/** Passes each line back through history, as far as it goes unchanged. Gives the culprit and its own number for each. */
async function trace(repo: Repository, start: Suspect, ignoreAllSpace: boolean): Promise<[Suspect, number][]> {
  const { objects, process } = repo;
  const read = async (entry: Entry): Promise<Bytes[]> => linesOf(process, await objects.content(entry));
  const culprits: [Suspect, number][] = [];
  const queue = [start];
  for (let suspect = queue.pop(); suspect; suspect = queue.pop()) {
    const { commit, path } = suspect;
    const sources: Suspect[] = [];
    for (const oid of commit.parents) {
      const parent = await objects.commit(oid);
      const here = await entryAt(objects, parent.tree, path);
      const rename =
        here || commit.oid === NO_OID
          ? undefined
          : (await changesIn(repo, commit, {}, undefined, oid)).find((change) => change.path === path);
      const entry = here ?? rename?.old;
      if (entry && entry.mode !== TREE)
        sources.push({ commit: parent, path: rename?.oldPath ?? path, entry, lines: [] });
    }
    const same = sources.find(({ entry }) => entry.oid === suspect.entry.oid);
    for (const source of same ? [same] : sources) {
      suspect.previous ??= `${source.commit.oid} ${source.path}`;
      const edits = same
        ? []
        : await findEdits(process, await read(source.entry), await read(suspect.entry), {
            keyOf: lineKey({ ignoreAllSpace }),
            byIndent: true,
          });
      let passed = 0;
      suspect.lines = suspect.lines
        .sort(([a], [b]) => a - b)
        .filter(([own, final]) => {
          while (edits[passed]?.start <= own) passed++;
          const edit = edits[passed - 1];
          return (edit && own < edit.end) || !source.lines.push([edit ? own - edit.end + edit.oldEnd : own, final]);
        });
      const known = queue.find((other) => other.commit.oid === source.commit.oid && other.path === source.path);
      if (known) known.lines = known.lines.concat(source.lines);
      else if (source.lines.length > 0) queue.push(source);
    }
    for (const [own, final] of suspect.lines) culprits[final] = [suspect, own];
    queue.sort((a, b) => a.commit.committer.seconds - b.commit.committer.seconds);
  }
  return culprits;
}

function details({ commit, path, previous }: Suspect): Bytes {
  const people = (["author", "committer"] as const).flatMap((role) => {
    const { name, email, seconds, zone } = commit[role];
    return [`${role} ${name}`, `${role}-mail <${email}>`, `${role}-time ${seconds}`, `${role}-tz ${zone}`];
  });
  const origin = previous ? [`previous ${previous}`] : commit.parents.length === 0 ? ["boundary"] : [];
  return joinLines([...people, `summary ${subjectOf(commit.message)}`, ...origin, `filename ${path}`]);
}

const OPTIONS = {
  ranges: "-L=START,END...",
  short: "-s",
  email: "-e, --show-email",
  long: "-l",
  names: "-f, --show-name",
  date: "--date=FORMAT",
  root: "--root",
  ignoreSpace: "-w",
  porcelain: "-p, --porcelain",
  linePorcelain: "--line-porcelain",
} as const;

export const blame = command("repository", OPTIONS, async (repo, { options, operands }) => {
  if (operands.length === 0) throw usage("blame [<options>] [<rev>] [--] <file>");
  const [path, revision] = [fromTop(repo, operands[operands.length - 1]), operands.at(-2)];
  let commit = await repo.objects.commit(
    await resolve(repo, revision ?? "HEAD", "commit", fatal(`bad revision '${revision ?? "HEAD"}'`)),
  );
  let entry = await entryAt(repo.objects, commit.tree, path);
  if (!revision && repo.workTree && (entry || (await repo.index()).has(path))) {
    const nobody = { name: "Not Committed Yet", email: "not.committed.yet", ...now(repo.process.env) };
    commit = {
      ...commit,
      oid: NO_OID,
      parents: [commit.oid],
      author: nobody,
      committer: nobody,
      message: `Version of ${path} from ${path}`,
    };
    entry = await new Scanner(repo).read(path);
  }
  if (!entry || entry.mode === TREE)
    throw fatal(revision ? `no such path ${path} in ${revision}` : `no such path '${path}' in HEAD`);
  const text = await linesOf(repo.process, await repo.objects.content(entry));
  const ranges = await Promise.all(options.ranges.map((range) => linesIn(repo, range, text, path)));
  const wanted = ranges.length > 0 ? [...new Set(ranges.flat())].sort((a, b) => a - b) : [...text.keys()];
  const culprits = await trace(repo, { commit, path, entry, lines: wanted.map((at) => [at, at]) }, options.ignoreSpace);
  const suspects = [...new Set(wanted.map((at) => culprits[at][0]))];
  const nameOf = ({ commit: { author } }: Suspect): Bytes => (options.email ? `<${author.email}>` : author.name);
  const widest = (label: (suspect: Suspect) => Bytes): number =>
    suspects.reduce((most, suspect) => Math.max(most, countChars(label(suspect))), 0);
  const nameWidth = widest(nameOf);
  const pathWidth =
    options.names || suspects.some((suspect) => suspect.path !== path) ? widest((suspect) => suspect.path) : 0;
  const continues = (at: number): boolean =>
    culprits[at] && culprits[at][0] === culprits[at - 1]?.[0] && culprits[at][1] === culprits[at - 1][1] + 1;
  const described = new Set<Suspect>();
  for (const at of wanted) {
    const [suspect, own] = culprits[at];
    const { oid, parents, author } = suspect.commit;
    const line = text[at].replace(/\n?$/, "\n");
    if (options.porcelain || options.linePorcelain) {
      let size = 1;
      while (!continues(at) && continues(at + size)) size++;
      await repo.print(
        `${oid} ${own + 1} ${at + 1}${continues(at) ? "" : ` ${size}`}\n${described.has(suspect) ? "" : details(suspect)}\t${line}`,
      );
      if (!options.linePorcelain) described.add(suspect);
      continue;
    }
    const id = ((parents.length === 0 && !options.root ? "^" : "") + oid).slice(0, options.long ? 40 : 8);
    const name = nameOf(suspect) + " ".repeat(nameWidth - countChars(nameOf(suspect)));
    const who = options.short ? "" : `(${name} ${formatMoment(author, options.date ?? "iso", repo.process.env)} `;
    const number = String(at + 1).padStart(String(wanted[wanted.length - 1] + 1).length);
    await repo.print(`${id} ${pathWidth ? `${suspect.path.padEnd(pathWidth)} ` : ""}${who}${number}) ${line}`);
  }
});
