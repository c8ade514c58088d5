import { lookup } from "node:dns/promises";
import { toBuffer } from "../../base/bytes.ts";
import type { Transport } from "../../net/transport.ts";
import { openSocket } from "./connect.ts";
import { awaitReply, startRequest } from "./request.ts";
import { SocketReply } from "./response.ts";

/** HTTP/1.1, with a connection for each request. */
export const socketTransport: Transport = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  async start(request, headers, addresses, signal) {
    const socket = await openSocket(request.url, addresses, signal, request.onProgress);
    const outgoing = startRequest(socket, request, headers);
    return {
      reply: awaitReply(outgoing).then((message) => new SocketReply(message, request)),
      get closed() {
        return outgoing.destroyed;
      },
      write: (data) => new Promise((sent) => outgoing.write(toBuffer(data), sent)),
      end: () => void outgoing.end(),
    };
  },
};
