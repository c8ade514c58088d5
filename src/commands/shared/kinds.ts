import type { FileKind, Stat } from "../../kernel/filesystem.ts";

const KIND_NAMES: Readonly<Record<FileKind, string>> = {
  file: "regular file",
  directory: "directory",
  symlink: "symbolic link",
  fifo: "fifo",
  character: "character special file",
  block: "block special file",
  socket: "socket",
};

export function describeKind({ kind, size }: Stat): string {
  return kind === "file" && size === 0 ? "regular empty file" : KIND_NAMES[kind];
}

const INDICATORS: Partial<Record<FileKind, string>> = { directory: "/", symlink: "@", fifo: "|", socket: "=" };

/** The mark that `ls -F` puts after a name. */
export function indicator(kind: FileKind, mode: number): string {
  return INDICATORS[kind] ?? (kind === "file" && mode & 0o111 ? "*" : "");
}
