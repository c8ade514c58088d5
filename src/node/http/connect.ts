import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { connect as connectTls, type TLSSocket } from "node:tls";
import { NetworkError, type Progress, portOf } from "../../kernel/network.ts";
import { bareHost } from "../../net/egress.ts";

/** Connects to one of `addresses` and to nothing else: the name is never looked up a second time. */
export async function openSocket(
  url: URL,
  addresses: readonly string[],
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<Socket> {
  const started = performance.now();
  const lookup: LookupFunction = (_name, _options, answer) => {
    setImmediate(
      answer,
      null,
      addresses.map((address) => ({ address, family: isIP(address) })),
    );
  };
  const socket = tie(
    connect({ host: bareHost(url), port: portOf(url), lookup, autoSelectFamily: true, noDelay: true }),
    signal,
  );
  await once(socket, "connect", { signal }).catch(() => {
    const elapsed = Math.round(performance.now() - started);
    throw new NetworkError(
      "unreachable",
      `Failed to connect to ${bareHost(url)} port ${portOf(url)} after ${elapsed} ms: Couldn't connect to server`,
    );
  });
  report({
    stage: "connected",
    local: { address: socket.localAddress ?? "", port: socket.localPort ?? 0 },
    remote: { address: socket.remoteAddress ?? "", port: socket.remotePort ?? 0 },
  });
  if (url.protocol === "http:") return socket;
  const secured = await secure(socket, bareHost(url), signal);
  report({ stage: "secured" });
  return secured;
}

async function secure(plain: Socket, host: string, signal: AbortSignal): Promise<TLSSocket> {
  // Spelled out, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
  const options = { socket: plain, host, rejectUnauthorized: true, ALPNProtocols: ["http/1.1"] };
  const socket = tie(connectTls(isIP(host) ? options : { ...options, servername: host }), signal);
  await once(socket, "secureConnect", { signal }).catch((error: NodeJS.ErrnoException & { reason?: string }) => {
    if (!socket.authorizationError)
      throw new NetworkError("handshake", `TLS connect error: ${error.reason ?? error.message}`);
    const problem =
      error.code === "ERR_TLS_CERT_ALTNAME_INVALID"
        ? `SSL: no alternative certificate subject name matches target host name '${host}'`
        : `SSL certificate problem: ${error.message.split(";")[0]}`;
    throw new NetworkError("certificate", problem);
  });
  return socket;
}

/** Ends the socket with the signal. Its errors reach whoever waits on it; one that comes later must not be fatal. */
function tie<Kind extends Socket>(socket: Kind, signal: AbortSignal): Kind {
  signal.addEventListener("abort", () => socket.destroy(), { once: true });
  return socket.on("error", () => {});
}

/** Joins two connections. Each may go on after the other has finished writing, and a failure of one ends both. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ]) {
    from.allowHalfOpen = true;
    from.on("error", () => to.destroy()).once("close", () => to.destroySoon());
    from.pipe(to);
  }
}
