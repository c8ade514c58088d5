export interface Checkpoint {
  id: string;
  label: string | undefined;
  /** In ISO 8601. */
  createdAt: string;
}

/** One way in which a call or a rollback changed the files. */
export interface PathChange {
  /** Absolute, as scripts know it. */
  path: string;
  /** "modified" is a change of contents, mode, kind or a link's target; never of times alone. */
  change: "added" | "modified" | "deleted";
}

export interface RollbackOptions {
  /** Also puts back what was changed outside the calls, as in an editor. */
  all?: boolean;
}

/** What a rollback did. */
export interface Rollback {
  /** Taken just before. Rolling back to it undoes the rollback. */
  checkpoint: Checkpoint;
  changes: PathChange[];
  /** Paths that differ from the checkpoint because they were changed outside the calls. Those changes stay. */
  kept: string[];
  /** Files that had such a change and could not keep it. `copy` holds each as it was. */
  conflicts: { path: string; copy: string }[];
  /** Paths that could not be put back. */
  failures: { path: string; reason: string }[];
}

/** The saved states of one session's files. A workspace and a sandbox each have their own kind. */
export interface Checkpoints {
  take(label: string | undefined): Promise<Checkpoint>;
  /** Oldest first. */
  list(): Promise<Checkpoint[]>;
  /** Takes a checkpoint first. Rejects if `id` names none. */
  rollback(id: string, options: RollbackOptions): Promise<Rollback>;
  /**
   * Present where others write to the files too, so that a rollback must know which changes were the session's.
   * It is called before work that may write. With a label, the state before that work is listed as a checkpoint.
   */
  record?(label: string | undefined): Promise<Recording>;
  close(): Promise<void>;
}

export interface Recording {
  /** Of the checkpoint that it began with. */
  readonly id: string;
  /** Gives all that has changed since the recording began. */
  end(): Promise<PathChange[]>;
}
