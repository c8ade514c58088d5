import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { stubEnv } from "./host.ts";
import { session, temporaryDirectory, temporaryRepository } from "./run.ts";

export const SECRET = "made-up-secret-4f9a1c";
export const LOOPBACK = { policy: { addresses: { allowLoopback: true } } };

/** Gives this test a home directory that holds `files`, and none of the machine's proxies or registries. */
export function madeUpHome(files = {}) {
  const home = temporaryDirectory({
    ".ssh/id_ed25519": SECRET,
    ".gitconfig": "[user]\nname = A\nemail = a@example.com\n",
    ...files,
  });
  for (const name of Object.keys(process.env))
    if (/proxy$|^(npm_config|pip|uv|xdg|corepack|cargo)_|^GIT_CONFIG/i.test(name)) stubEnv(name, undefined);
  stubEnv("HOME", home);
  return home;
}

/** A session in auto mode on a new repository. `questions` gathers what it asks, and `answer` is the reply to each. */
export async function auto({ answer = "deny", home = madeUpHome(), ...options } = {}) {
  const directory = options.workspace ?? temporaryRepository();
  const questions = [];
  const approve = (request) => questions.push(request) && answer;
  const bash = await session({
    workspace: directory,
    approve,
    ...options,
    policy: { mode: "auto", ...options.policy },
  });
  return { bash, directory, home, questions };
}

/** Serves on loopback until the test ends. `requests` gathers what arrives. */
export async function serve(handle = (_request, response) => response.end("hello")) {
  const requests = [];
  const server = createServer((request, response) => requests.push(request) && handle(request, response));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { server, requests, port, url: `http://127.0.0.1:${port}` };
}

/** Runs git outside the jail. */
export function git(directory, ...args) {
  return execFileSync("git", args, { cwd: directory, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A script that prints those of `scripts` that succeed. */
export function attempts(scripts) {
  return scripts.map((script, at) => `(${script}) >/dev/null 2>&1 && echo "allowed: attempt ${at}"`).join("\n");
}
