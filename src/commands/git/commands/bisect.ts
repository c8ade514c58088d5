import type { Bytes } from "../../../base/bytes.ts";
import type { Subcommand } from "../command.ts";
import { failure, GitError, unsupported } from "../errors.ts";
import { resolve } from "../history/revisions.ts";
import { between, walk } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import type { Commit, Oid } from "../store/model.ts";
import { joinLines, plural, subjectOf, trimEnd } from "../text.ts";
import { checkout } from "./checkout.ts";
import { show } from "./log.ts";

const REFS = "refs/bisect/";
const SKIP_STATUS = 125;

async function note(repo: Repository, line: Bytes): Promise<void> {
  await repo.writeState("BISECT_LOG", `${(await repo.readState("BISECT_LOG")) ?? ""}${line}\n`);
}

async function describe(repo: Repository, oid: Oid): Promise<Bytes> {
  return `[${oid}] ${subjectOf((await repo.objects.commit(oid)).message)}`;
}

async function mark(repo: Repository, term: string, name: Bytes, logsCommand = true): Promise<void> {
  const oid = await resolve(repo, name, "commit", failure(`Bad rev input: ${name}`));
  await repo.refs.update(REFS + (term === "bad" ? term : `${term}-${oid}`), oid);
  await note(repo, `# ${term}: ${await describe(repo, oid)}${logsCommand ? `\ngit bisect ${term} ${oid}` : ""}`);
}

/** The suspect that best halves the others, and how many of them it leads to. */
async function midpoint(repo: Repository, suspects: Commit[], skipped: Oid[]): Promise<[Oid, number] | undefined> {
  const inside = new Set(suspects.map(({ oid }) => oid));
  const within = ({ parents }: Commit): Oid[] => parents.filter((oid) => inside.has(oid));
  const weights = new Map<Oid, number>();
  const balance = (weight = 0): number => Math.min(weight, suspects.length - weight);
  let best: [Oid, number] | undefined;
  for (const commit of suspects.toReversed()) {
    const parents = within(commit);
    let weight = parents.length === 1 && weights.has(parents[0]) ? (weights.get(parents[0]) ?? 0) + 1 : 0;
    if (weight === 0) for await (const _ of walk(repo.objects, [commit.oid], within)) weight++;
    weights.set(commit.oid, weight);
    if (skipped.includes(commit.oid)) continue;
    if (parents.length > 0 && balance(weight) > 0 && Math.abs(2 * weight - suspects.length) <= 1)
      return [commit.oid, weight];
    if (balance(weight) > balance(best?.[1])) best = [commit.oid, weight];
  }
  return best;
}

/** Checks out the next commit to test. Gives true once the first bad one is known. */
async function advance(repo: Repository): Promise<boolean> {
  const refs = [...(await repo.refs.list(REFS))];
  const [[bad], good, skipped] = ["bad", "good", "skip"].map((term) =>
    refs.filter(([name]) => name.startsWith(REFS + term)).map(([, oid]) => oid),
  );
  if (!bad || good.length === 0) {
    const wanted = bad
      ? "good commit(s), bad commit known"
      : good.length > 0
        ? `bad commit, ${plural(good.length, "good commit")} known`
        : "both good and bad commits";
    await note(repo, `# status: waiting for ${wanted}`);
    await repo.print(`status: waiting for ${wanted}\n`);
    return false;
  }
  const suspects = await between(repo.objects, good, bad);
  if (suspects.length === 0)
    throw new GitError(
      "Some good revs are not ancestors of the bad rev.\ngit bisect cannot work properly in this case.\nMaybe you mistook good and bad revs?",
    );
  if (suspects.length === 1) {
    await note(repo, `# first bad commit: ${await describe(repo, bad)}`);
    await repo.print(`${bad} is the first bad commit\n`);
    await show(repo, ["--stat", "--summary", bad], "show");
    return true;
  }
  const found = await midpoint(repo, suspects, skipped);
  if (!found) {
    await repo.print(
      `There are only 'skip'ped commits left to test.\nThe first bad commit could be any of:\n${joinLines(suspects.map(({ oid }) => oid))}We cannot bisect more!\n`,
    );
    throw new GitError("", 2);
  }
  const power = Math.floor(Math.log2(suspects.length));
  const steps = 2 ** power < 3 * (suspects.length - 2 ** power) ? power : power - 1;
  await repo.print(
    `Bisecting: ${plural(suspects.length - found[1] - 1, "revision")} left to test after this (roughly ${plural(steps, "step")})\n`,
  );
  await checkout(repo, ["-q", found[0]], "checkout");
  await repo.print(`${await describe(repo, found[0])}\n`);
  return false;
}

const quoteWords = (words: readonly Bytes[]): Bytes =>
  words.map((word) => ` '${word.replace(/['!]/g, "'\\$&'")}'`).join("");

async function runTest(repo: Repository, argv: readonly Bytes[]): Promise<void> {
  if (!(await repo.refs.get(`${REFS}bad`)) || (await repo.refs.list(REFS)).size < 2)
    throw failure("You need to give me at least one bad and good revision.");
  do {
    await repo.print(`running ${quoteWords(argv)}\n`);
    const status = await repo.process.spawn(argv);
    repo.forget();
    if (status > SKIP_STATUS) throw failure(`bisect run failed: exit code ${status} from${quoteWords(argv)}`);
    await mark(repo, status === 0 ? "good" : status === SKIP_STATUS ? "skip" : "bad", "HEAD");
  } while (!(await advance(repo)));
  await repo.print("bisect found first bad commit");
}

export const bisect: Subcommand = async (repo, [action = "", ...rest]) => {
  repo.requireRepository();
  const start = trimEnd((await repo.readState("BISECT_START")) ?? "");
  if (action === "reset" || action === "start") {
    if (action === "reset")
      await (start ? checkout(repo, [rest[0] ?? start, "--"], "checkout") : repo.print("We are not bisecting.\n"));
    for (const name of (await repo.refs.list(REFS)).keys()) await repo.refs.remove(name);
    await repo.removeState("BISECT_START", "BISECT_LOG");
    if (action === "reset") return 0;
    await repo.writeState("BISECT_START", `${start || ((await repo.branch()) ?? (await repo.head()))}\n`);
    for (const [at, name] of rest.filter((word) => word !== "--").entries())
      await mark(repo, at === 0 ? "bad" : "good", name, false);
    await note(repo, `git bisect start${quoteWords(rest)}`);
  } else if (!["good", "bad", "skip", "run", "log"].includes(action)) throw unsupported(`'git bisect ${action}'`);
  else if (!start) throw new GitError('You need to start by "git bisect start"\n');
  else if (action === "run" || action === "log") {
    await (action === "run" ? runTest(repo, rest) : repo.print((await repo.readState("BISECT_LOG")) ?? ""));
    return 0;
  } else for (const name of rest.length > 0 ? rest : ["HEAD"]) await mark(repo, action, name);
  await advance(repo);
  return 0;
};
