import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { ForwardedPort } from "../../session/programs/host-programs.ts";
import { tryHost } from "../files/errors.ts";
import { splice } from "../http/connect.ts";

const LISTENING = "0A";
const MOST_FORWARDS = 64;
const FIRST_UNPRIVILEGED_PORT = 1024;

export interface TcpSocket {
  /** The loopback address at which it can be reached. */
  readonly host: string;
  readonly port: number;
  readonly listens: boolean;
  readonly inode: number;
}

/** How many sockets a network namespace has, listening or connected. Unlike a list of them, this costs next to nothing. */
export function countTcpSockets(pid: number): number {
  const counts = ["sockstat", "sockstat6"].map((name) =>
    tryHost(() => readFileSync(`/proc/${pid}/net/${name}`, "latin1")),
  );
  return counts.reduce((sum, text) => sum + Number(/^TCP6?: inuse (\d+)/m.exec(text ?? "")?.[1] ?? 0), 0);
}

/** The sockets in the network namespace of a process. The kernel takes milliseconds to list them. */
export async function tcpSockets(pid: number | "self"): Promise<TcpSocket[]> {
  const tables = ["tcp", "tcp6"];
  const texts = await Promise.all(
    tables.map((table) => readFile(`/proc/${pid}/net/${table}`, "latin1").catch(() => "")),
  );
  return tables.flatMap((table, index) => {
    const lines = texts[index].split("\n").slice(1, -1);
    return lines.map((line) => {
      const fields = line.trim().split(/\s+/);
      const [address, port] = fields[1].split(":");
      const octets = Buffer.from(address.slice(-8), "hex").reverse();
      const host =
        octets[0] === 127 ? octets.join(".") : table === "tcp" || !octets.some(Boolean) ? "127.0.0.1" : "::1";
      return { host, port: Number.parseInt(port, 16), listens: fields[3] === LISTENING, inode: Number(fields[9]) };
    });
  });
}

/** Opens the jail's ports on the host's loopback, each under its own number if that is free. */
export class PortForwards {
  readonly #connect: (port: number) => Promise<Socket | undefined>;
  readonly #servers = new Map<number, Promise<Server | undefined>>();
  readonly #sockets = new Set<Socket>();

  constructor(connect: (port: number) => Promise<Socket | undefined>) {
    this.#connect = connect;
  }

  /** Forwards these ports and no others. */
  async update(ports: readonly number[]): Promise<ForwardedPort[]> {
    const wanted = [...new Set(ports)].sort((a, b) => a - b).slice(0, MOST_FORWARDS);
    const stale = [...this.#servers].filter(([port]) => !wanted.includes(port));
    for (const [port] of stale) this.#servers.delete(port);
    for (const port of wanted) if (!this.#servers.has(port)) this.#servers.set(port, this.#open(port));
    const servers = wanted.map((port) => this.#servers.get(port));
    for (const [, server] of stale) (await server)?.close();
    return (await Promise.all(servers)).flatMap((server, index) => {
      const address = server?.address() as AddressInfo | null | undefined;
      return address ? { port: wanted[index], hostPort: address.port } : [];
    });
  }

  async close(): Promise<void> {
    await this.update([]);
    for (const socket of this.#sockets) socket.destroy();
  }

  async #open(port: number): Promise<Server | undefined> {
    for (const hostPort of port >= FIRST_UNPRIVILEGED_PORT ? [port, 0] : [0]) {
      const server = createServer({ allowHalfOpen: true }, (socket) => void this.#join(socket, port)).unref();
      const listening = once(server.listen(hostPort, "127.0.0.1"), "listening");
      if (await listening.catch(() => undefined)) return server.on("error", () => undefined);
    }
    return undefined;
  }

  async #join(outside: Socket, port: number): Promise<void> {
    this.#sockets.add(outside.on("error", () => undefined).once("close", () => this.#sockets.delete(outside)));
    const inside = await this.#connect(port);
    if (inside && !outside.destroyed) return splice(outside, inside);
    inside?.destroy();
    outside.destroy();
  }
}
