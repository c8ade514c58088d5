import type { Bytes } from "../../../base/bytes.ts";
import type { Subcommand } from "../command.ts";
import { fatal, unsupported } from "../errors.ts";
import { parseRange } from "../history/ranges.ts";
import { resolve, resolveRef, tryResolve } from "../history/revisions.ts";
import type { Repository } from "../repository.ts";
import { shortName } from "../store/refs.ts";
import { cut, joinLines } from "../text.ts";

const MODES = ["--verify", "-q", "--quiet", "--short", "--abbrev-ref", "--symbolic-full-name"];

async function answer(repo: Repository, option: Bytes): Promise<Bytes[]> {
  const { gitDir, commonDir, workTree, prefix, process } = repo;
  const near = (path: Bytes): Bytes => (path === process.cwd ? "." : path === `${process.cwd}/.git` ? ".git" : path);
  if (option === "--show-toplevel") repo.requireWorkTree();
  if (/^--(all|branches|tags|remotes)$/.test(option)) {
    return [
      ...(
        await repo.refs.list(option === "--all" ? "refs/" : `refs/${option.slice(2).replace("branches", "heads")}/`)
      ).values(),
    ];
  }
  const answers: Record<string, Bytes | boolean> = {
    "--show-toplevel": workTree,
    "--git-dir": near(gitDir),
    "--git-common-dir": near(commonDir),
    "--absolute-git-dir": gitDir,
    "--show-prefix": prefix,
    "--show-cdup": prefix.replace(/[^/]+/g, ".."),
    "--show-object-format": "sha1",
    "--is-inside-work-tree": workTree !== "",
    "--is-inside-git-dir": workTree === "",
    "--is-bare-repository": repo.config.flag("core.bare"),
    "--is-shallow-repository": (await repo.objects.sources()).shallow.size > 0,
  };
  if (answers[option] === undefined) throw unsupported(`'git rev-parse ${option}'`);
  return [String(answers[option])];
}

/** It answers each word in turn, so it has no table of options. */
export const revParse: Subcommand = async (repo, words) => {
  repo.requireRepository();
  const modes = new Map(words.map((word) => cut(word, "=")).filter(([name]) => MODES.includes(name)));
  const verifies = modes.has("--verify") || modes.has("--short");
  const rest = words.filter((word) => !MODES.includes(cut(word, "=")[0]));
  if (verifies && (rest.length !== 1 || !(await tryResolve(repo, rest[0])))) {
    if (modes.has("-q") || modes.has("--quiet")) return 1;
    throw fatal("Needed a single revision");
  }
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const ends = word.startsWith("-") ? undefined : await parseRange(repo, word);
    if (word === "--git-path") await repo.print(`${(await answer(repo, "--git-dir"))[0]}/${rest.shift()}\n`);
    else if (word.startsWith("-"))
      await repo.print(joinLines(word === "--" ? [word, ...rest.splice(0)] : await answer(repo, word)));
    else if (!ends) {
      repo.printLater(`${word}\n`);
      if (!(await repo.fs.tryLstat(word))) await resolve(repo, word);
    }
    for (const { name, oid, hidden } of ends?.some((end) => end.hidden) ? ends.reverse() : (ends ?? [])) {
      let text = modes.has("--short") ? await repo.abbreviate(oid, Number(modes.get("--short")) || undefined) : oid;
      if (modes.has("--abbrev-ref") || modes.has("--symbolic-full-name")) {
        const ref = await resolveRef(repo, name);
        if (!ref) continue;
        text = (await repo.refs.follow(ref)).name;
      }
      await repo.print(`${hidden ? "^" : ""}${modes.has("--abbrev-ref") ? shortName(text) : text}\n`);
    }
  }
  return 0;
};
