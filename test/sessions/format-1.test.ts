import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { directoryStore } from "../../src/node/stores/directory.ts";
import { postgresStore } from "../../src/node/stores/postgres.ts";
import { lacksPostgres, startPostgres } from "../support/postgres.ts";
import { session, temporaryDirectory } from "../support/run.ts";

// Each fixture holds a session that ran format-1/script.sh. Every later release must open them as they are.

const fixture = (name) => fileURLToPath(new URL(`./format-1/${name}`, import.meta.url));
const OPTIONS = {
  shared: true,
  env: { secrets: { KEY: "made-up-secret" } },
  filesystem: {
    mounts: [{ path: "/w", backend: { kind: "overlay", upper: { kind: "memory" }, lower: { kind: "memory" } } }],
  },
};
const LOOK = `stat -c '%N %F %a %h %s' *; stat -c %Y text; cksum text sparse; cat many/{1,40} /w/f; rev key; ls many | wc -l
  declare -p list map n ref; echo $copy | rev; greet; ll; trap; umask; dirs; set -o | grep pipefail; echo more >> hard; tail -1 text`;

async function expectWhole(bash) {
  const fresh = await session(OPTIONS);
  await fresh.exec(readFileSync(fixture("script.sh"), "utf8"));
  const { output } = await fresh.exec(LOOK);
  expect(output).toContain("terces-pu-edam");
  expect((await bash.exec(LOOK)).output).toBe(output);
  expect(bash.jobs.list().map((job) => [job.status, job.read().stdout])).toEqual([["exited", "from a job\n"]]);
}

async function expectStored(store) {
  const bash = await session({ ...OPTIONS, store, session: "fixture" });
  expect((await bash.exec("echo again", { callId: "first" })).stdout).toBe("ready\n");
  await expectWhole(bash);
  await bash.rollback((await bash.checkpoints())[0].id);
  expect((await bash.exec("pwd; ls")).output).toBe("/home/agent\n");
}

test("a snapshot of format 1 opens", async () => {
  await expectWhole(await session({ ...OPTIONS, restore: readFileSync(fixture("snapshot.bin")) }));
});

test("a directory store of format 1 opens", async () => {
  const directory = temporaryDirectory();
  cpSync(fixture("store"), directory, { recursive: true });
  await expectStored(directoryStore(directory));
});

test.skipIf(lacksPostgres)("a database dump of format 1 opens", async () => {
  const server = await startPostgres();
  const pool = new pg.Pool({ connectionString: server.url });
  onTestFinished(() => pool.end().then(() => server.close()));
  execFileSync(server.program("psql"), ["-Xq", "-v", "ON_ERROR_STOP=1", "-f", fixture("postgres.sql"), server.url]);
  await expectStored(postgresStore(pool));
});
