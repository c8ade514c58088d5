import { nearest } from "../base/suggest.ts";
import { applyWorktree } from "../node/worktrees/apply.ts";
import { findWorktree, worktreeNames } from "../node/worktrees/open.ts";

const USAGE = `Usage: nacre worktrees [list]
       nacre worktrees diff NAME
       nacre worktrees apply NAME
       nacre worktrees remove NAME [--force]

Lists Nacre's git worktrees, shows all the changes in one, brings them into your checkout,
or removes one with its branch.
NAME may also be its path or its branch. A worktree that holds work is removed only with --force.
`;
const ACTIONS = ["list", "diff", "apply", "remove"];

export async function worktreesCommand(args: string[]): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    process.stdout.write(USAGE);
    return 0;
  }
  const words = args.filter((arg) => arg !== "--force" && arg !== "-f");
  const force = words.length < args.length;
  const [action = "list", ...names] = words;
  const problem = usageProblem(action, names, force);
  if (problem) {
    process.stderr.write(`nacre worktrees: ${problem}\n${USAGE}`);
    return 2;
  }
  try {
    if (action === "list") process.stdout.write(await listing());
    else if (action === "diff") process.stdout.write(await (await findWorktree(names[0])).diff());
    else if (action === "apply") await applyWorktree(await findWorktree(names[0]));
    else await (await findWorktree(names[0])).remove(force);
    return 0;
  } catch (error) {
    process.stderr.write(`nacre worktrees: ${(error as Error).message}\n`);
    return 1;
  }
}

function usageProblem(action: string, names: readonly string[], force: boolean): string | undefined {
  const option = [action, ...names].find((word) => word.startsWith("-"));
  if (option) return `unknown option "${option}"`;
  if (!ACTIONS.includes(action)) return `unknown action "${action}"; did you mean "${nearest(action, ACTIONS)}"?`;
  if (force && action !== "remove") return "only remove takes --force";
  if (action === "list") return names.length > 0 ? "list takes no name" : undefined;
  return names.length === 1 ? undefined : `${action} takes the name of one worktree`;
}

async function listing(): Promise<string> {
  const entries: string[] = [];
  for (const name of await worktreeNames()) {
    const lines = await describe(name).catch((error: Error) => [`unreadable  ${error.message}`]);
    entries.push(`${name}\n${lines.map((line) => `  ${line}\n`).join("")}`);
  }
  return entries.join("\n") || "There are no worktrees.\n";
}

async function describe(name: string): Promise<string[]> {
  const worktree = await findWorktree(name);
  const { branch, repository, createdAt } = worktree.record;
  return [
    `path        ${worktree.path}`,
    `branch      ${branch}`,
    `repository  ${repository}`,
    `created     ${createdAt}`,
    `holds       ${(await worktree.work()) ?? "no work"}`,
  ];
}
