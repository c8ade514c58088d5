import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { Waiter } from "../../kernel/open-file.ts";
import { startHelper, stopHelper } from "../os/helper.ts";

// The path comes as octal escapes, since it may not be UTF-8. The shell holds the FIFO open until it is stopped.
const SCRIPT = 'path=$(printf "$1/"); exec 3< "${path%/}" && echo && read -r _';

/**
 * Calls `open` once the FIFO has, or has had, a writer. Only a blocking open(2) can tell that everywhere: polling misses
 * a writer that writes nothing. Node's threads are few and cannot be interrupted, so an `sh` does the waiting.
 */
export async function whenWriterComes<T>(path: Bytes, waiter: Waiter, open: () => T): Promise<T> {
  const escaped = [...toBuffer(path)].map((byte) => `\\${byte.toString(8)}`).join("");
  const shell = startHelper("/bin/sh", ["-c", SCRIPT, "nacre-fifo", escaped], { stdout: "pipe" });
  shell.ref();
  try {
    await waiter.wait(
      new Promise((resolve) => shell.on("exit", resolve).on("error", resolve).stdout?.on("data", resolve)),
    );
    return open();
  } finally {
    await stopHelper(shell);
  }
}
