import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const VERSIONS = "/usr/lib/postgresql";
const BIN = existsSync(VERSIONS) ? join(VERSIONS, readdirSync(VERSIONS).sort().at(-1), "bin") : undefined;

/** For `describe.skipIf`. CI installs it, so there a test fails rather than skips. */
export const lacksPostgres = !process.env.CI && !(BIN && existsSync(join(BIN, "initdb")));

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Debian's PostgreSQL on loopback, in a directory of its own. It refuses to run as root. */
export async function startPostgres() {
  const directory = mkdtempSync(join(tmpdir(), "nacre-test-"));
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  if (user.uid) chownSync(directory, user.uid, user.gid);
  const port = await freePort();
  const run = (name, ...args) => promisify(execFile)(join(BIN, name), args, { ...user, cwd: directory });
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=`;
  const control = (...args) => run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", settings, ...args);
  await run("initdb", "-D", "data", "-U", "nacre", "-A", "trust", "-E", "UTF8", "--no-sync");
  await control("start");
  return {
    url: `postgres://nacre@127.0.0.1:${port}/postgres`,
    program: (name) => join(BIN, name),
    /** With no shutdown, so that the next start has to recover from the log. */
    crash: () => control("-m", "immediate", "stop"),
    start: () => control("start"),
    async close() {
      await control("-m", "immediate", "stop").catch(() => {});
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
