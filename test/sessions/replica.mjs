// A process that serves calls to durable sessions over IPC, and keeps each session open as a server would.
import pg from "pg";
import { createBash } from "../../dist/index.js";
import { postgresStore } from "../../dist/postgres.js";
import { directoryStore } from "../../dist/store.js";

const [address] = process.argv.slice(2);
const store = address.startsWith("postgres:")
  ? postgresStore(new pg.Pool({ connectionString: address }))
  : directoryStore(address);
const sessions = new Map();

async function call({ session, script, callId }) {
  if (!sessions.has(session)) sessions.set(session, await createBash({ store, session, shared: true }));
  return sessions.get(session).exec(script, { callId });
}

process.on("message", (request) =>
  call(request).then(
    (result) => process.send({ id: request.id, result }),
    ({ code, message }) => process.send({ id: request.id, error: { code, message } }),
  ),
);
process.on("disconnect", () => process.exit());
