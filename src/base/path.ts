import type { Bytes } from "./bytes.ts";

// Paths as scripts see them: POSIX on every OS, and bytes. Nothing here touches a file.

/** A path of the host's own, in its own syntax. It never reaches a script unconverted. */
export type HostPath = string & { readonly encoding?: "host" };

export function isAbsolute(path: Bytes): boolean {
  return path.charCodeAt(0) === 0x2f;
}

/** Appends with one slash between, and tidies nothing. */
export function joinPath(directory: Bytes, name: Bytes): Bytes {
  return directory === "" || directory.endsWith("/") ? directory + name : `${directory}/${name}`;
}

/** Makes `path` absolute, and folds `.`, `..` and repeated slashes by their text alone. */
export function resolvePath(cwd: Bytes, path: Bytes): Bytes {
  const kept: Bytes[] = [];
  for (const name of (isAbsolute(path) ? path : `${cwd}/${path}`).split("/")) {
    if (name === "..") kept.pop();
    else if (name !== "" && name !== ".") kept.push(name);
  }
  return `/${kept.join("/")}`;
}

export function trimTrailingSlashes(path: Bytes): Bytes {
  let end = path.length;
  while (end > 1 && path[end - 1] === "/") end--;
  return path.slice(0, end);
}

export function basename(path: Bytes): Bytes {
  const trimmed = trimTrailingSlashes(path);
  return trimmed === "/" ? trimmed : trimmed.slice(trimmed.lastIndexOf("/") + 1);
}

export function dirname(path: Bytes): Bytes {
  const trimmed = trimTrailingSlashes(path);
  const slash = trimmed.lastIndexOf("/");
  return slash < 0 ? "." : trimTrailingSlashes(trimmed.slice(0, slash + 1));
}

/** Whether `path` is `directory` or lies below it. Both are absolute and tidy. */
export function isWithin(directory: Bytes, path: Bytes): boolean {
  if (directory === "/") return true;
  return path.startsWith(directory) && (path.length === directory.length || path[directory.length] === "/");
}
