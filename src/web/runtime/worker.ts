import { Mailbox } from "../../guests/bridge/mailbox.ts";
import type { GuestWorker, Reply, Request, Start } from "../../guests/bridge/protocol.ts";
import { Unavailable } from "../../guests/bridge/protocol.ts";
import { requirePromiseIntegration } from "../promise-integration.ts";

/** Starts a Web Worker that runs `script`, which must call `serveGuests`. */
export function startWorker(script: string, module?: WebAssembly.Module): GuestWorker {
  if (module) requirePromiseIntegration();
  if (typeof Worker === "undefined") throw new Unavailable("this runtime has no workers");
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
  const mailbox = new Mailbox();
  worker.onmessage = ({ data }: MessageEvent<Request>) => mailbox.deliver(data);
  worker.onerror = ({ message }) =>
    mailbox.fail(new Error(message ?? "its worker did not start; the page's policy must allow worker-src blob:"));
  worker.postMessage(module);
  const send = (message: Start | Reply): Promise<Request> => {
    worker.postMessage(message);
    return mailbox.next();
  };
  return {
    start: send,
    answer: send,
    idle() {},
    terminate() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
