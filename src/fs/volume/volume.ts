export interface VolumeStat {
  kind: "file" | "directory" | "symlink";
  /** In bytes; 0 by default. */
  size?: number;
  /** Permission bits; 0o644 for a file and 0o755 for a directory by default. */
  mode?: number;
  /** By default, when the session began. */
  mtimeMs?: number;
}

type VolumeListing = readonly (string | (VolumeStat & { name: string }))[];

/**
 * Files that an app keeps itself: in a database, an object store, an editor's buffers. With the three required
 * methods it is read-only. Each method may answer at once or with a promise.
 *
 * Paths are absolute within the volume and tidy (`/`, `/docs/a.txt`), with every link and `..` resolved.
 * A method is called only where it makes sense: the parent is a directory, what is read exists, what is removed
 * is empty. To fail, throw an error whose `code` is an errno name such as `"EACCES"`; any other is an I/O error.
 */
export interface Volume {
  /** Describes the entry itself, not what a link points to. Gives undefined if there is none. */
  stat(path: string): VolumeStat | undefined | Promise<VolumeStat | undefined>;
  /** What is in a directory, in any order. An entry that is more than a name spares a call of `stat`. */
  readdir(path: string): VolumeListing | Promise<VolumeListing>;
  readFile(path: string): Uint8Array | string | Promise<Uint8Array | string>;
  /** Part of a file, which lies within its size. With it, a large file is read only as far as a script needs. */
  readRange?(path: string, offset: number, length: number): Uint8Array | Promise<Uint8Array>;

  /** Creates or replaces a file. The volume may keep `data`. */
  writeFile?(path: string, data: Uint8Array): unknown;
  /** Without it, `writeFile` gets the whole file each time. */
  appendFile?(path: string, data: Uint8Array): unknown;
  mkdir?(path: string): unknown;
  /** Removes a file, a link or an empty directory. */
  remove?(path: string): unknown;
  /** Replaces what is at `to`. Without it, moving is copying and removing. */
  rename?(from: string, to: string): unknown;
  symlink?(target: string, path: string): unknown;
  readlink?(path: string): string | Promise<string>;
  /** Without it, changes of mode are ignored. */
  chmod?(path: string, mode: number): unknown;
  /** Without it, changes of time are ignored. */
  utimes?(path: string, atimeMs: number, mtimeMs: number): unknown;

  /** A call that takes longer fails with an I/O error. 20,000 by default. */
  readonly timeoutMs?: number;
}
