import { programOf } from "../operand.ts";
import { leadsWith } from "../options.ts";
import { spellings } from "./hazards.ts";

/** What common commands do, for the person who is asked. The first that fits is used. */
const SUMMARIES: readonly (readonly [commands: string, summary: string])[] = [
  ["rm|unlink", "deletes files"],
  ["rmdir", "deletes empty directories"],
  ["ln", "makes a link"],
  ["chmod|chown|chgrp|chattr", "changes who may use files"],
  ["install|rsync", "copies files, over any that are there"],
  ["patch, git apply|am", "applies a patch to files"],
  ["tar|zip|unzip|7z|xz|unxz|bzip2|bunzip2|zstd", "packs or unpacks files, over any that are there"],
  ["split|csplit|mkfifo", "makes files"],
  ["kill", "signals a process"],
  ["curl|wget", "makes a network request"],
  ["source|.", "runs a script in this shell"],
  ["git add", "stages changes"],
  ["git commit", "makes a commit, and runs the repository's hooks"],
  ["git checkout|switch", "switches branch, which changes files"],
  ["git branch", "makes, renames or deletes a branch"],
  ["git tag", "makes or deletes a tag"],
  ["git stash", "moves changes into or out of the stash"],
  ["git merge|rebase|cherry-pick|revert", "changes the branch's commits and files"],
  ["git reset|restore", "unstages changes or moves the branch"],
  ["git pull", "downloads commits and merges them"],
  ["git fetch|clone|ls-remote", "downloads from a remote"],
  ["git rm|mv", "removes or renames tracked files"],
  ["git config|remote", "changes the repository's settings"],
  ["git init", "makes a repository"],
  ["git", "may change the repository"],
  [
    "npm|pnpm|yarn|bun|pip|pip3|poetry|uv|bundle|composer|cargo install|i|ci|add|update|sync, uv pip install, go get|mod",
    "downloads and installs packages, which can run their own code",
  ],
  ["npm|pnpm|yarn|bun|pip|pip3|poetry|uv|cargo uninstall|remove", "removes packages"],
  [
    "pytest|jest|vitest|mocha|rspec|phpunit|tox|ctest, npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mvn|gradle|make test",
    "runs the project's tests",
  ],
  [
    "npm|pnpm|yarn view|info|outdated|audit|search, brew|dnf|yum info|search|outdated",
    "looks packages up on a registry",
  ],
  ["go list, cargo tree|metadata", "lists dependencies, and may download them"],
  ["npx|pnpx|bunx|uvx, npm|pnpm|yarn exec|dlx", "runs a package's program, and may download it first"],
  ["npm|pnpm|yarn|bun|deno|cargo|go|uv|poetry|dotnet run|start", "runs the project's code"],
  ["make|just|task|rake|ninja|cmake|mvn|mvnw|gradle|gradlew, cargo|go|dotnet build|check", "runs the project's build"],
  ["tsc|gcc|g++|cc|clang|rustc|javac", "compiles code and writes the result"],
  ["eslint|prettier|biome|ruff|black|mypy|gofmt|rustfmt, cargo fmt|clippy", "checks code, and may rewrite it"],
  ["docker|podman|docker-compose", "works with containers"],
  ["node|tsx|ts-node|deno|bun", "runs JavaScript, which can do anything that you can"],
  ["python|python3|py", "runs Python, which can do anything that you can"],
  ["ruby|perl|php|lua|java", "runs code, which can do anything that you can"],
];

const PARSED = SUMMARIES.flatMap(([commands, summary]) => spellings(commands).map((words) => ({ words, summary })));

/** What a command does whose words the rules do not follow, as words to follow it. */
export function summarize([name, ...args]: readonly string[]): string {
  const program = programOf(name);
  const found = PARSED.find(({ words }) => words[0] === program && leadsWith(args, words.slice(1)));
  return found?.summary ?? `runs the program ${name.slice(0, 60)}, which can do anything that you can`;
}
