import { once } from "node:events";
import { openConsole } from "../console/console.ts";
import { nodeHost } from "../node/host.ts";
import { openSession } from "../session/open.ts";
import { parseFlags, parsePort } from "./flags.ts";
import { optionsFromFlags, SESSION_FLAGS } from "./session-flags.ts";
import { stopSignal } from "./signals.ts";

export async function uiCommand(args: string[]): Promise<number> {
  const { values: flags } = parseFlags(args, { ...SESSION_FLAGS, port: { type: "string", default: "0" } });
  const port = parsePort("--port", flags.port);
  const stopped = once(stopSignal(), "abort");
  const session = await openSession(nodeHost, await optionsFromFlags(flags));
  try {
    const ui = await openConsole(port);
    ui.board.watch(session);
    console.log(`Console: ${ui.url}`);
    await stopped;
    await ui.close();
    return 0;
  } finally {
    await session.close();
  }
}
