const ERRNOS: Readonly<Record<string, readonly [number, string]>> = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  ESRCH: [3, "no such process"],
  EIO: [5, "i/o error"],
  EBADF: [9, "bad file descriptor"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EMFILE: [24, "too many open files"],
  ENOSPC: [28, "no space left on device"],
  ESPIPE: [29, "invalid seek"],
  EROFS: [30, "read-only file system"],
  EPIPE: [32, "broken pipe"],
  ENAMETOOLONG: [36, "name too long"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
};

export function coded<E extends Error>(error: E, code: string): E {
  if (code.startsWith("ERR_")) error.stack = error.stack?.replace(error.name, `${error.name} [${code}]`);
  return Object.assign(error, { code });
}

export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

export function systemError(code: string, syscall: string, path?: string, dest?: string): Error {
  const [number, description] = ERRNOS[code] ?? [5, "i/o error"];
  const paths = (path === undefined ? "" : ` '${path}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
  const error = new Error(`${code}: ${description}, ${syscall}${paths}`);
  return Object.assign(error, { errno: -number, code, syscall }, path !== undefined && { path }, dest && { dest });
}

export function wrongType(name: string, expected: string, value: unknown): Error {
  const received =
    value === undefined || value === null
      ? value
      : typeof value === "object"
        ? `an instance of ${value.constructor?.name}`
        : `type ${typeof value} (${String(value)})`;
  const message = `The "${name}" argument must be ${expected}. Received ${received}`;
  return coded(new TypeError(message), "ERR_INVALID_ARG_TYPE");
}

export function absent(name: string): Error {
  return coded(new Error(`${name} is not available in this sandbox`), "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM");
}

/** Gives `target` a function for each of the `names` that says that it is absent. */
export function lacking<T extends object>(target: T, prefix: string, names: string): T {
  for (const name of names.split(" ")) {
    Reflect.set(target, name, function refuse() {
      throw absent(prefix + name);
    });
  }
  return target;
}
