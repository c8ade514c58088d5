import type { SessionStore } from "../../session/durable/store.ts";
import { directoryStore } from "./directory.ts";
import { postgresStore } from "./postgres.ts";

const CONNECT_MS = 10_000;

/** The store that `--store` names: a PostgreSQL URL, or a directory. It does not keep the process alive. */
export async function storeAt(address: string): Promise<SessionStore> {
  if (!/^[a-z][a-z\d+]+:\/\//i.test(address)) return directoryStore(address);
  if (!/^postgres(?:ql)?:/i.test(address)) throw new Error("--store needs a directory or a postgres:// URL");
  const { default: pg } = await import("pg").catch((cause: unknown) => {
    throw new Error("--store postgres://… needs the package pg: npm install pg", { cause });
  });
  return postgresStore(
    new pg.Pool({ connectionString: address, allowExitOnIdle: true, connectionTimeoutMillis: CONNECT_MS }),
  );
}
