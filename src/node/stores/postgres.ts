import { randomUUID } from "node:crypto";
import type { Lease, SessionStore, StoredSession } from "../../session/durable/store.ts";

// Every request is one statement. A client that stalls then holds no lock, and a pooler in transaction mode works.

/** What is used of a `Pool` from `pg`. */
export interface PostgresPool {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
  on?(event: "error", listener: (error: Error) => void): unknown;
}

const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtext('nacre_sessions'));
  CREATE TABLE IF NOT EXISTS nacre_sessions (
    name text COLLATE "C" PRIMARY KEY,
    head text,
    updated_at timestamptz,
    holder uuid,
    held_until timestamptz
  );
  CREATE TABLE IF NOT EXISTS nacre_objects (
    session text COLLATE "C" REFERENCES nacre_sessions ON DELETE CASCADE,
    hash text COLLATE "C",
    data bytea NOT NULL,
    PRIMARY KEY (session, hash)
  )`;

const TAKE = `
  INSERT INTO nacre_sessions AS s (name, holder, held_until) VALUES ($1, $2, now() + $3 * interval '1 ms')
  ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, held_until = excluded.held_until
  WHERE s.holder IS NULL OR s.held_until < now()
  RETURNING head`;

/** The fence: it finds the row only while the lease is ours, and keeps it locked until the statement ends. */
const held = (changes = ""): string => `
  WITH held AS (
    UPDATE nacre_sessions SET held_until = now() + $3 * interval '1 ms' ${changes}
    WHERE name = $1 AND holder = $2 RETURNING name
  )`;

/** The objects come as one string of bytes, which `pg` sends as it is. An array of them would go as hexadecimal text. */
const COMMIT = `${held(", head = coalesce($4, head), updated_at = now()")}, added AS (
    INSERT INTO nacre_objects
    SELECT name, hash, substring($5::bytea FROM start FOR length)
    FROM held, unnest($6::text[], $7::int[], $8::int[]) AS given (hash, start, length)
    ON CONFLICT DO NOTHING
  ) SELECT FROM held`;

const KEEP_ONLY = `${held()}, deleted AS (
    DELETE FROM nacre_objects USING held
    WHERE session = name AND NOT EXISTS (SELECT FROM unnest($4::text[]) AS kept WHERE kept = hash)
  ) SELECT FROM held`;

const BATCH_SIZE = 8 * 2 ** 20;

type Query = <Row>(text: string, ...values: unknown[]) => Promise<Row[]>;

/** Keeps durable sessions in PostgreSQL, for any number of machines. It makes its two tables on first use. */
export function postgresStore(pool: PostgresPool): SessionStore {
  if (typeof pool?.query !== "function") throw new TypeError("postgresStore needs a Pool from pg");
  // Unheard, the loss of an idle connection would end the process. The pool opens a new one.
  pool.on?.("error", () => {});
  let hasTables = false;
  const query: Query = async <Row>(text: string, ...values: unknown[]) => {
    if (!hasTables) {
      // Asking first lets a role that may not create tables use those that are there.
      const { rows } = await pool.query("SELECT WHERE to_regclass('nacre_objects') IS NOT NULL");
      if (rows.length === 0) await pool.query(SCHEMA);
      hasTables = true;
    }
    return (await pool.query(text, values)).rows as Row[];
  };
  const head = async (name: string): Promise<string | undefined> =>
    (await query<{ head: string | null }>("SELECT head FROM nacre_sessions WHERE name = $1", name))[0]?.head ??
    undefined;
  return {
    head,
    has: async (name) => (await head(name)) !== undefined,
    async read(name, hash) {
      const text = "SELECT data FROM nacre_objects WHERE session = $1 AND hash = $2";
      return (await query<{ data: Uint8Array }>(text, name, hash))[0]?.data;
    },
    async lease(name, ms) {
      const holder = randomUUID();
      const [row] = await query<{ head: string | null }>(TAKE, name, holder, ms);
      return row && leaseOn(query, [name, holder, ms], row.head ?? undefined);
    },
    list: () =>
      query<StoredSession>(`
        SELECT name, to_char(updated_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "updatedAt"
        FROM nacre_sessions WHERE head IS NOT NULL ORDER BY name`),
    async remove(name) {
      const [row] = await query<{ head: string | null }>(
        "DELETE FROM nacre_sessions WHERE name = $1 RETURNING head",
        name,
      );
      return typeof row?.head === "string";
    },
  };
}

function leaseOn(query: Query, terms: [name: string, holder: string, ms: number], head: string | undefined): Lease {
  const fenced = async (text: string, ...values: unknown[]): Promise<boolean> =>
    (await query(text, ...terms, ...values)).length > 0;
  return {
    head,
    renew: () => fenced(`${held()} SELECT FROM held`),
    async commit(next, objects) {
      const batches = inBatches(objects);
      for (const batch of batches) {
        const { hashes, starts, data } = batch;
        const lengths = data.map(({ length }) => length);
        const newHead = batch === batches.at(-1) ? next : null;
        if (!(await fenced(COMMIT, newHead, Buffer.concat(data), hashes, starts, lengths))) return false;
      }
      return true;
    },
    keepOnly: (hashes) => fenced(KEEP_ONLY, [...hashes]),
    async release() {
      await query("UPDATE nacre_sessions SET holder = NULL WHERE name = $1 AND holder = $2", terms[0], terms[1]);
    },
  };
}

interface Batch {
  readonly hashes: string[];
  /** Counted from 1, as SQL does. */
  readonly starts: number[];
  readonly data: Uint8Array[];
}

/** There is always at least one. */
function inBatches(objects: ReadonlyMap<string, Uint8Array>): Batch[] {
  const batches: Batch[] = [{ hashes: [], starts: [], data: [] }];
  let size = 0;
  for (const [hash, object] of objects) {
    if (size >= BATCH_SIZE) {
      batches.push({ hashes: [], starts: [], data: [] });
      size = 0;
    }
    const batch = batches[batches.length - 1];
    batch.hashes.push(hash);
    batch.starts.push(size + 1);
    batch.data.push(object);
    size += object.length;
  }
  return batches;
}
