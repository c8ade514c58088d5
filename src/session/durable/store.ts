/**
 * Where durable sessions are kept. A session is a head, which is a short text, and objects, which are named by their
 * hashes and never change. Sessions share no objects, so that none can learn what another holds.
 */
export interface SessionStore {
  /** Whether anything has been committed under the name. It creates nothing. */
  has(name: string): Promise<boolean>;
  /** What was last committed. It neither waits for a lease nor takes one. */
  head(name: string): Promise<string | undefined>;
  read(name: string, hash: string): Promise<Uint8Array | undefined>;
  /** Takes the session for `ms` milliseconds. Gives undefined while another lease on it is running. */
  lease(name: string, ms: number): Promise<Lease | undefined>;
  /** In the order of their names. */
  list(): Promise<StoredSession[]>;
  /** Removes a session with its objects, and ends any lease on it. False if there was none. */
  remove(name: string): Promise<boolean>;
}

export interface StoredSession {
  name: string;
  /** The time of the last commit, in ISO 8601. */
  updatedAt: string;
}

/**
 * The right to change one session. It is fenced: once it has been released, or has run out and another has been taken,
 * no method changes anything, however long its caller had stalled. Those that give a boolean then give false.
 */
export interface Lease {
  /** As it was when the lease was taken. */
  readonly head: string | undefined;
  /** Starts its time afresh. */
  renew(): Promise<boolean>;
  /** Adds the objects, and then replaces the head in one step. Both outlast a power cut once it has given true. */
  commit(head: string, objects: ReadonlyMap<string, Uint8Array>): Promise<boolean>;
  /** Deletes every object but these. */
  keepOnly(hashes: ReadonlySet<string>): Promise<boolean>;
  release(): Promise<void>;
}
