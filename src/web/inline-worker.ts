import { Mailbox } from "../guests/bridge/mailbox.ts";
import type { GuestFactory, GuestWorker, Reply, Request } from "../guests/bridge/protocol.ts";
import { requirePromiseIntegration } from "./promise-integration.ts";

/** For a runtime with no threads: the guest runs on the caller's, and so can be stopped only at a system call. */
export function inlineWorker(createGuest: GuestFactory, module: WebAssembly.Module): GuestWorker {
  requirePromiseIntegration();
  const mailbox = new Mailbox();
  let resume: ((reply: Reply) => void) | undefined;
  const exchange = (request: Request): Promise<Reply> =>
    new Promise((resolve) => {
      resume = resolve;
      // A guest that never waits for anything would otherwise keep timers, and so its deadline, from ever firing.
      if (request.name === "flush") setTimeout(() => mailbox.deliver(request));
      else mailbox.deliver(request);
    });
  return {
    start(start) {
      const next = mailbox.next();
      Promise.resolve()
        .then(async () => (await createGuest(module, exchange, false))(start))
        .catch((error: Error) => mailbox.fail(error));
      return next;
    },
    answer(reply) {
      resume?.(reply);
      return mailbox.next();
    },
    idle() {
      resume = undefined;
    },
    terminate() {
      resume = undefined;
    },
  };
}
