import { SystemError } from "../../kernel/errno.ts";
import type { HostSignaller } from "../../kernel/process-table.ts";
import { hostCall } from "../files/errors.ts";

/** Signals as the user may, except where the embedding process would be hit: `kill 0`, `kill -1` and its own pid. */
export const signalHost: HostSignaller = (pid, signal) => {
  if (signal && [0, 1, process.pid].includes(Math.abs(pid))) throw new SystemError("EPERM");
  if (pid !== (pid | 0)) throw new SystemError("ESRCH");
  hostCall(() => process.kill(pid, signal ? `SIG${signal}` : 0));
};
