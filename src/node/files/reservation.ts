import type { Stat } from "../../kernel/filesystem.ts";

/** Where names belong to no file, so that the system frees one as soon as its holder ends, however that happens. */
const NAMESPACES: Partial<Record<NodeJS.Platform, string>> = { linux: "\0", win32: "\\\\.\\pipe\\" };
/** Versions of Node differ in whether they pad a shorter name. */
const NAME_LENGTH = 107;

/** Node has no call that locks a file. But only one thread of the machine can listen under a name, so that stands in. */
export async function reserve({ dev, ino }: Stat): Promise<(() => void) | undefined> {
  const namespace = NAMESPACES[process.platform];
  if (namespace === undefined) return () => {};
  const server = (await import("node:net")).createServer((socket) => socket.destroy()).unref();
  const path = namespace + `nacre-lock-${dev}-${ino}`.padEnd(NAME_LENGTH, "-");
  return new Promise((resolve) => {
    // A process that may not listen at all still has the locks among its own sessions.
    server.on("error", ({ code }: NodeJS.ErrnoException) => resolve(code === "EADDRINUSE" ? undefined : () => {}));
    server.listen({ path, exclusive: true }, () => resolve(() => void server.close()));
  });
}
