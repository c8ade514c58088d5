import type { Bytes } from "../../../base/bytes.ts";
import { joinPath } from "../../../base/path.ts";
import { command } from "../command.ts";
import { fatal, hint } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { HEADS, isRefName } from "../store/refs.ts";

const NAME_ADVICE = `Using 'master' as the name for the initial branch. This default branch name
is subject to change. To configure the initial branch name to use in all
of your new repositories, which will suppress this warning, call:

\tgit config --global init.defaultBranch <name>

Names commonly chosen instead of 'master' are 'main', 'trunk' and
'development'. The just-created branch can be renamed via this command:

\tgit branch -m <name>`;

/** Makes whatever a repository in `directory` still lacks. */
export async function createRepository(
  outer: Repository,
  directory: Bytes,
  bare: boolean,
  branch?: Bytes,
): Promise<{ repo: Repository; existed: boolean }> {
  const { fs } = outer;
  const name = branch ?? outer.config.get("init.defaultbranch") ?? "master";
  if (!isRefName(HEADS + name)) throw fatal(`invalid initial branch name: '${name}'`);
  await fs.mkdirAll(directory);
  const top = await fs.realpath(directory);
  const gitDir = bare ? top : joinPath(top, ".git");
  const existed = (await fs.tryStat(`${gitDir}/HEAD`)) !== undefined;
  for (const part of ["branches", "hooks", "info", "objects/info", "objects/pack", "refs/heads", "refs/tags"])
    await fs.mkdirAll(`${gitDir}/${part}`);
  const files = {
    config: `[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = ${bare}\n${bare ? "" : "\tlogallrefupdates = true\n"}`,
    description: "Unnamed repository; edit this file 'description' to name the repository.\n",
    "info/exclude": "# Patterns to ignore in this repository alone.\n",
    HEAD: `ref: ${HEADS}${name}\n`,
  };
  for (const [file, text] of Object.entries(files))
    if (!(await fs.tryLstat(`${gitDir}/${file}`))) await fs.writeFile(`${gitDir}/${file}`, text);
  return { repo: await outer.openOther({ gitDir, workTree: bare ? "" : top }), existed };
}

export const init = command(
  "nothing",
  { quiet: "-q, --quiet", bare: "--bare", branch: "-b, --initial-branch=NAME" },
  async (outer, { options, operands }) => {
    const { repo, existed } = await createRepository(outer, operands[0] ?? ".", options.bare, options.branch);
    if (existed && options.branch) await repo.warn(`warning: re-init: ignored --initial-branch=${options.branch}`);
    if (options.quiet) return;
    if (!existed && !options.branch && !repo.config.get("init.defaultbranch")) await repo.warn(hint(NAME_ADVICE));
    await repo.print(`${existed ? "Reinitialized existing" : "Initialized empty"} Git repository in ${repo.gitDir}/\n`);
  },
);
