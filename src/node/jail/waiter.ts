import { closeSync, writeSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { Environment } from "../../kernel/system.ts";
import { errorCode } from "../files/errors.ts";
import { frame } from "./init-script.ts";

/** A subshell in the jail that leads a process group, and runs one program at a time in it. */
export class Waiter {
  readonly pid: number;
  /** The id under which it reports each status. */
  readonly reportId: number;
  /** The variables that its children start with. */
  readonly exported: Environment;
  #fd: number | undefined;

  /** Takes over `fd`, which does not block, and which writes to the subshell's input. */
  constructor(pid: number, reportId: number, exported: Environment, fd: number) {
    this.exported = exported;
    this.reportId = reportId;
    this.pid = pid;
    this.#fd = fd;
  }

  /** Says whether it was there to take the request. */
  async send(request: Bytes): Promise<boolean> {
    const data = toBuffer(frame(request));
    for (let sent = 0; sent < data.length; ) {
      if (this.#fd === undefined) return false;
      try {
        sent += writeSync(this.#fd, data, sent);
      } catch (error) {
        if (errorCode(error) !== "EAGAIN") return false;
        await delay(1);
      }
    }
    return true;
  }

  /** It exits at the end of its input. */
  dismiss(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}
