import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { run, temporaryDirectory } from "../../../test/support/run.ts";

const FOREVER = "with recursive n(i) as (select 1 union all select i + 1 from n)";

test.each(["delete", "wal"])("writers at once lose nothing, with journal_mode %s", async (mode) => {
  const { output } = await run(`
    sqlite3 a.db 'pragma journal_mode = ${mode}; create table t(n); insert into t values (0)' > /dev/null
    for i in 1 2 3; do yes 'update t set n = n + 1;' | head -20 | sqlite3 -cmd '.timeout 50000' a.db & done
    python3 -c 'import sqlite3
db = sqlite3.connect("a.db", isolation_level=None, timeout=50)
for _ in range(20): db.execute("update t set n = n + 1")
db.close()'
    wait; sqlite3 a.db 'select n from t; pragma integrity_check'`);
  expect(output).toBe("80\nok\n");
});

test("a command that is stopped in a transaction leaves a sound database", async () => {
  const { stdout } = await run(`
    sqlite3 a.db 'create table t(n); insert into t values (1)'
    sqlite3 a.db 'pragma cache_size = 2; begin; insert into t select value from generate_series(1, 20000)' \\
      '.shell touch written' '${FOREVER} select count(*) from n' &
    until [ -e written ]; do sleep 0.02; done
    sqlite3 -cmd '.timeout 0' a.db 'select count(*) from t' 2>&1
    kill $!; wait; ls a.db*; sqlite3 a.db 'select count(*) from t; pragma integrity_check'`);
  expect(stdout).toMatch(/database is locked \(5\)\na.db\na.db-journal\n1\nok\n$/);
});

test("a database in a host mount is a real file, and no other of the host's is reached", async () => {
  const [root, outside] = [temporaryDirectory({}), temporaryDirectory({})];
  const { stdout } = await run(
    `sqlite3 /data/a.db 'create table t(n)'; head -c 15 /data/a.db
     sqlite3 /data/a.db "vacuum into '${outside}/b.db'" || sqlite3 /data/a.db "attach '${outside}/b.db' as b" || echo !`,
    { filesystem: { mounts: [{ path: "/data", backend: { kind: "host", root } }] } },
  );
  expect([stdout, existsSync(join(root, "a.db")), existsSync(join(outside, "b.db"))]).toEqual([
    "SQLite format 3!\n",
    true,
    false,
  ]);
});

test.each([`'${FOREVER} select group_concat(hex(zeroblob(1000))) from n'`, `-box '${FOREVER} select i from n'`])(
  "the memory limit stops %s",
  async (args) => {
    const { stderr } = await run(`sqlite3 :memory: ${args}`, { limits: { maxMemorySize: 32 * 1024 * 1024 } });
    expect(stderr).toMatch(/memory/i);
  },
);

test("each run has fresh randomness", async () => {
  const { stdout } = await run(
    "for i in 1 2 3; do sqlite3 :memory: 'select random()'; done | sort -u | wc -l; test -c /dev/urandom && echo",
  );
  expect(stdout).toBe("3\n\n");
});

const mounting = (backend) => ({ cwd: "/data", filesystem: { mounts: [{ path: "/data", backend }] } });

test.each(["delete", "wal"])("sessions that write one host file lose nothing, with journal_mode %s", async (mode) => {
  const options = mounting({ kind: "host", root: temporaryDirectory({}) });
  await run(`sqlite3 a.db 'pragma journal_mode = ${mode}; create table t(n); insert into t values (0)'`, options);
  await Promise.all([1, 2, 3].map(() => run("yes 'update t set n = n + 1;' | head -50 | sqlite3 a.db", options)));
  expect((await run("sqlite3 a.db 'select n from t; pragma integrity_check'", options)).stdout).toBe("150\nok\n");
});

test.skipIf(process.platform !== "linux")("nor do processes that write one host file", async () => {
  const options = mounting({ kind: "host", root: temporaryDirectory({}) });
  await run("sqlite3 a.db 'create table t(n); insert into t values (0)'", options);
  const app = `import { createBash } from "nacre";
    const bash = await createBash(${JSON.stringify(options)});
    await bash.exec("touch ready$RANDOM$RANDOM; until [ $(ls ready* | wc -l) = 2 ]; do sleep 0.01; done");
    await bash.exec("yes 'update t set n = n + 1;' | head -60 | sqlite3 -cmd '.timeout 20000' a.db");`;
  await Promise.all([1, 2].map(() => promisify(execFile)(process.execPath, ["--input-type=module", "-e", app])));
  expect((await run("sqlite3 a.db 'select n from t; pragma integrity_check'", options)).stdout).toBe("120\nok\n");
});

test.each([
  ["can write to it", (host) => host, "1\n"],
  ["only read it", (inner) => ({ kind: "read_only", inner }), "0\n"],
  ["have overlays on it", (lower) => ({ kind: "overlay", lower, upper: { kind: "memory" } }), "0\n"],
])("flock on a host file, between sessions that %s", async (_, wrap, status) => {
  const options = mounting(wrap({ kind: "host", root: temporaryDirectory({ lock: "" }) }));
  const other = async () => (await run("flock -n lock true; echo $?", options)).stdout;
  let seen;
  const look = async () => {
    seen = await other();
    return { exitCode: 0 };
  };
  await run("exec 9< lock; flock 9; look", { ...options, customCommands: { look } });
  expect([seen, await other()]).toEqual([status, "0\n"]);
});
