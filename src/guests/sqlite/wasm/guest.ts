import { encode } from "../../../base/bytes.ts";
import { describeThrown } from "../../../kernel/errno.ts";
import { BlockingClient } from "../../bridge/blocking.ts";
import type { GuestFactory } from "../../bridge/protocol.ts";
import { runCommandLine } from "../shell/command-line.ts";
import { Engine } from "./engine.ts";

const CRASH_STATUS = 134;

/** Each run has an instance of its own. */
export const createSqlite: GuestFactory = (module, exchange) => {
  const kernel = new BlockingClient(exchange);
  const engine = new Engine(module, kernel, exchange);
  return (start) => {
    try {
      engine.begin(start);
      kernel.exit(runCommandLine(engine, start.argv.slice(1)));
    } catch (error) {
      kernel.exit(CRASH_STATUS, encode(describeThrown(error)));
    }
  };
};
