import type { Bytes } from "./bytes.ts";

// Paths as scripts see them: POSIX on every OS, and bytes. Nothing here touches a file.

/** A path of the host's own, in its own syntax. It never reaches a script unconverted. */
export type HostPath = string & { readonly encoding?: "host" };

/** Finds a slash that is followed by an empty name, `.` or `..`. */
export const UNTIDY = /\/\.{0,2}(?:\/|$)/;

export function isAbsolute(path: Bytes): boolean {
  return path.charCodeAt(0) === 0x2f;
}

/** Appends with one slash between, and tidies nothing. */
export function joinPath(directory: Bytes, name: Bytes): Bytes {
  return directory === "" || directory.endsWith("/") ? directory + name : `${directory}/${name}`;
}

/** Makes `path` absolute, and folds `.`, `..` and repeated slashes by their text alone. */
export function resolvePath(cwd: Bytes, path: Bytes): Bytes {
  const whole = isAbsolute(path) ? path : joinPath(cwd, path);
  if (isAbsolute(whole) && !UNTIDY.test(whole)) return whole;
  const kept: Bytes[] = [];
  for (const name of whole.split("/")) {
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
