import { nodeHost } from "../node/host.ts";
import { findBounds } from "../node/jail/bounds.ts";
import { PASSES_SOCKETS } from "../node/jail/bridge.ts";
import { probeConfinement } from "../node/jail/isolation.ts";
import { parseFlags } from "./flags.ts";

/** Says what this machine can confine. It exits with 1 if auto mode would have to ask. */
export async function doctorCommand(args: string[]): Promise<number> {
  parseFlags(args, {}, 0);
  const { platform } = nodeHost;
  const means = await probeConfinement(platform);
  const say = (rows: Record<string, string>): void => {
    for (const [name, text] of Object.entries(rows)) console.log(`${`${name}:`.padEnd(13)}${text}`);
  };
  if (means === "seatbelt") {
    say({
      Confinement: "yes, by Seatbelt. In a trial it stopped a write outside, a hidden read and a connection",
      Network: "through the proxy. The loopback is the host's, so the agent's own servers need --allow-localhost",
      Memory: "not bounded on macOS",
      Processes: "not bounded on macOS",
    });
    return 0;
  }
  if ("problem" in means) {
    say({ Confinement: `no: ${means.problem}. Auto mode asks instead`, "To mend it": means.remedy });
    return 1;
  }
  const { memory, processes } = await findBounds(platform);
  say({
    Confinement: `yes, by bubblewrap (${platform.toHost(means.path)}) with a seccomp filter`,
    "/proc": means.mountsProc
      ? "the jail's own"
      : "the host's, since no other can be mounted: command lines show. For Docker: --security-opt systempaths=unconfined",
    Network: PASSES_SOCKETS ? "through the proxy" : "none, since the proxy needs Node. Run Nacre under Node",
    Sockets: means.socketScope
      ? "Unix sockets work between the jail's own programs"
      : "no Unix socket can be made. For those between the jail's own programs: Linux 7.1 with Landlock, and /usr/bin/perl",
    Memory: memory,
    Processes: processes,
  });
  return 0;
}
