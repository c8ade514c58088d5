import type { GuestFactory, Reply, Request, Start } from "../../guests/bridge/protocol.ts";

/** The main loop of a Web Worker. The messages come in a fixed order: the module, then each start with its replies. */
export function serveGuests(createGuest: GuestFactory): void {
  const messages = new ReadableStream({
    start: (queue) => addEventListener("message", ({ data }) => queue.enqueue(data)),
  }).getReader();
  const receive = async <Message>(): Promise<Message> => (await messages.read()).value;
  const exchange = (request: Request): Reply | Promise<Reply> => {
    postMessage(request);
    return request.name === "exit" ? {} : receive<Reply>();
  };
  const serve = async (): Promise<void> => {
    const module = await receive<WebAssembly.Module>();
    for (;;) {
      const guest = await createGuest(module, exchange, false);
      await guest(await receive<Start>());
    }
  };
  serve().catch(reportError);
}
