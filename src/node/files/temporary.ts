import type { ChildProcess } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HostPath } from "../../base/path.ts";
import type { Platform } from "../../kernel/platform.ts";
import { startHelper, stopHelper } from "../os/helper.ts";
import { hostPlatform } from "../os/platform.ts";
import { hostCall, tryHost } from "./errors.ts";

// Both scripts remove the directory when their stdin closes, which happens when this process dies, even by SIGKILL.
const SH_JANITOR = 'read -r _; chmod -R u+rwx "$1"; rm -rf "$1"';
const NODE_JANITOR = `process.stdin.resume().on("close", () =>
  fs.rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 }))`;

/** A session's private directory on the host. It is made on first use, and outlives neither `close` nor this process. */
export class TemporaryDirectory {
  readonly #platform: Platform;
  #path: HostPath | undefined;
  #janitor: ChildProcess | undefined;

  constructor(platform: Platform = hostPlatform()) {
    this.#platform = platform;
  }

  /** With no link in it. Throws a `SystemError` if the directory cannot be made. */
  get path(): HostPath {
    if (this.#path === undefined) {
      this.#path = hostCall(() => realpathSync.native(mkdtempSync(join(tmpdir(), "nacre-"))));
      this.#janitor = startJanitor(this.#path, this.#platform);
    }
    return this.#path;
  }

  /** Gives a directory inside, which is made if need be. */
  subdirectory(name: string): HostPath {
    const path = join(this.path, name);
    hostCall(() => mkdirSync(path, { recursive: true }));
    return path;
  }

  async close(): Promise<void> {
    const [path, janitor] = [this.#path, this.#janitor];
    this.#path = this.#janitor = undefined;
    if (path === undefined) return;
    const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
    await remove()
      .catch(() => {
        unlock(Buffer.from(path));
        return remove();
      })
      .catch(() => undefined);
    if (janitor) await stopHelper(janitor);
  }
}

function startJanitor(path: HostPath, platform: Platform): ChildProcess {
  const [file, ...args] = platform.posix
    ? ["/bin/sh", "-c", SH_JANITOR, "nacre-janitor"]
    : [process.execPath, "-e", NODE_JANITOR];
  return startHelper(file, [...args, path]);
}

/** Makes a tree removable, in which a script has taken its own permissions away. */
function unlock(directory: Buffer): void {
  tryHost(() => {
    chmodSync(directory, 0o700);
    for (const entry of readdirSync(directory, { withFileTypes: true, encoding: "buffer" })) {
      if (entry.isDirectory()) unlock(Buffer.concat([directory, Buffer.from("/"), entry.name]));
    }
  });
}
