import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacksPostgres, startPostgres } from "../../../test/support/postgres.ts";
import { session, temporaryDirectory } from "../../../test/support/run.ts";
import { directoryStore } from "./directory.ts";
import { postgresStore } from "./postgres.ts";

const [A, B] = ["a", "b"].map((digit) => digit.repeat(64));
const objects = (...hashes) => new Map(hashes.map((hash) => [hash, Buffer.from([0, 255, hash.charCodeAt(0)])]));
const LONG = 60_000;

function contract(open) {
  test("a session exists from its first commit", async () => {
    const [store, name] = [open(), `../it's "odd" é ${randomUUID()}`];
    expect([await store.has(name), await store.head(name), await store.read(name, A)]).toEqual([
      false,
      undefined,
      undefined,
    ]);
    const lease = await store.lease(name, LONG);
    expect([lease.head, await store.has(name)]).toEqual([undefined, false]);
    expect((await store.list()).map((found) => found.name)).not.toContain(name);
    expect(await lease.commit("one", objects(A, B))).toBe(true);
    expect(await lease.commit("two", objects(A))).toBe(true);
    expect([await store.has(name), await store.head(name)]).toEqual([true, "two"]);
    expect([...(await store.read(name, B))]).toEqual([0, 255, 98]);
    expect(await store.list()).toContainEqual({ name, updatedAt: expect.stringMatching(/^\d{4}-.*\.\d{3}Z$/) });
    expect(await store.read(name.toUpperCase(), A)).toBeUndefined();
  });

  test("of many that ask at once, one gets the lease", async () => {
    const [store, name] = [open(), randomUUID()];
    for (const head of [undefined, "1"]) {
      const leases = (await Promise.all(Array.from({ length: 8 }, () => store.lease(name, LONG)))).filter(Boolean);
      expect(leases.map((lease) => lease.head)).toEqual([head]);
      await leases[0].commit("1", objects());
      await leases[0].release();
      expect(await leases[0].commit("late", objects())).toBe(false);
    }
  });

  test("a holder that stalled changes nothing", async () => {
    const [store, name] = [open(), randomUUID()];
    const stalled = await store.lease(name, 20);
    await stalled.commit("old", objects(A));
    await sleep(60);
    const next = await store.lease(name, 20);
    expect(next.head).toBe("old");
    const answers = [
      await stalled.renew(),
      await stalled.commit("stale", objects(B)),
      await stalled.keepOnly(new Set()),
    ];
    expect(answers).toEqual([false, false, false]);
    await stalled.release();
    expect([await store.head(name), await store.read(name, B)]).toEqual(["old", undefined]);
    expect(await store.read(name, A)).toBeDefined();
    expect(await next.commit("new", objects())).toBe(true);
  });

  test("renewing keeps a lease", async () => {
    const [store, name] = [open(), randomUUID()];
    const lease = await store.lease(name, 1000);
    await sleep(1050);
    expect(await lease.renew()).toBe(true);
    expect(await store.lease(name, 1000)).toBeUndefined();
  });

  test("collecting and removing touch one session", async () => {
    const [store, name, other] = [open(), randomUUID(), randomUUID()];
    const lease = await store.lease(name, LONG);
    await lease.commit("1", objects(A, B));
    await (await store.lease(other, LONG)).commit("1", objects(A));
    await lease.keepOnly(new Set([B]));
    expect([await store.read(name, A), (await store.read(name, B)).length]).toEqual([undefined, 3]);
    expect([await store.remove(name), await store.remove(name), await store.has(name)]).toEqual([true, false, false]);
    expect([await lease.commit("2", objects(A)), await store.read(name, B)]).toEqual([false, undefined]);
    expect(await store.read(other, A)).toBeDefined();
  });

  test("keeps a large session", async () => {
    const options = { store: open(), session: randomUUID() };
    const { stdout } = await (await session(options)).exec("head -c 20000000 /dev/urandom > big; md5sum big");
    expect((await (await session(options)).exec("md5sum big")).stdout).toBe(stdout);
  });
}

describe("directoryStore", () => contract(() => directoryStore(`${temporaryDirectory()}/new/store`)));

describe.skipIf(lacksPostgres)("postgresStore", () => {
  let server;
  let pool;
  beforeAll(async () => {
    server = await startPostgres();
    pool = new pg.Pool({ connectionString: server.url });
  });
  afterAll(async () => {
    await pool.end();
    await server.close();
  });

  contract(() => postgresStore(pool));

  test("a call fails clearly while the server is down, and what was answered stays", async () => {
    const bash = await session({ store: postgresStore(pool), session: "down" });
    await bash.exec("echo kept > f");
    await server.crash();
    await expect(bash.exec("echo lost >> f")).rejects.toThrow('the session "down" cannot reach its store: ');
    await server.start();
    expect((await bash.exec("cat f")).stdout).toBe("kept\n");
  });
});
