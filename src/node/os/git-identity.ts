import { writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import type { HostPath } from "../../base/path.ts";
import { hostCall, tryHost } from "../files/errors.ts";
import { ask } from "./helper.ts";

/**
 * Writes a git configuration that holds the host user's name and email, and nothing else of theirs. Given as the
 * system's, it is the weakest, so a repository or a script can still choose another identity.
 */
export async function writeGitIdentity(git: HostPath, directory: HostPath): Promise<HostPath> {
  const configured = async (key: string): Promise<string | undefined> => (await ask(git, ["config", key]))?.trim();
  const [name, email] = await Promise.all([configured("user.name"), configured("user.email")]);
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, EMAIL } = process.env;
  const login = tryHost(() => userInfo().username) ?? "agent";
  const quote = (value: string): string => `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", " ")}"`;
  const lines = [
    "[user]",
    `name = ${quote(GIT_AUTHOR_NAME || name || login)}`,
    `email = ${quote(GIT_AUTHOR_EMAIL || email || EMAIL || `${login}@${hostname()}`)}`,
  ];
  const path = join(directory, "gitconfig");
  hostCall(() => writeFileSync(path, `${lines.join("\n")}\n`));
  return path;
}
