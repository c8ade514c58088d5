import { once } from "node:events";
import { openConsole } from "../console/console.ts";
import { parseFlags, parsePort } from "./flags.ts";
import { optionsFromFlags, SESSION_FLAGS } from "./session-flags.ts";
import { stopSignal } from "./signals.ts";

export async function uiCommand(args: string[]): Promise<number> {
  const { values: flags } = parseFlags(args, { ...SESSION_FLAGS, port: { type: "string", default: "0" } });
  const port = parsePort("--port", flags.port);
  const stopped = once(stopSignal(), "abort");
  const options = await optionsFromFlags(flags);
  const ui = await openConsole(port);
  try {
    const session = await ui.board.open(options);
    console.log(`Console: ${ui.url}`);
    await stopped;
    await session.close();
    return 0;
  } finally {
    await ui.close();
  }
}
