import { encode } from "../../../base/bytes.ts";
import { describeThrown } from "../../../kernel/errno.ts";
import { BlockingClient } from "../../bridge/blocking.ts";
import type { GuestFactory } from "../../bridge/protocol.ts";
import { runCommandLine } from "../shell/command-line.ts";
import { Holding } from "../shell/files.ts";
import { Engine } from "./engine.ts";

const CRASH_STATUS = 134;

/** The engine of the last run, if that ended well. */
let kept: Engine | undefined;

export const createSqlite: GuestFactory = (module, exchange) => {
  const engine = kept?.reset() ? kept : new Engine(module, new BlockingClient(exchange), exchange);
  const { kernel } = engine;
  kept = undefined;
  Holding.forget(kernel);
  return (start) => {
    try {
      engine.begin(start);
      kernel.exit(runCommandLine(engine, start.argv.slice(1)));
      kept = engine;
    } catch (error) {
      kernel.exit(CRASH_STATUS, encode(describeThrown(error)));
    }
  };
};
