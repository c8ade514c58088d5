export type { Lease, SessionStore, StoredSession } from "../../session/durable/store.ts";
export { directoryStore } from "./directory.ts";
