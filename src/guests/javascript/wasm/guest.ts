import type { Buffer } from "#runtime/buffer";
import { type Bytes, decode, encode, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import { zoneFor } from "../../../format/zone.ts";
import { describeThrown, SystemError } from "../../../kernel/errno.ts";
import { BlockingClient } from "../../bridge/blocking.ts";
import type { GuestFactory } from "../../bridge/protocol.ts";
import library from "../lib/main.ts?program";
import { Engine } from "./engine.ts";
import { SERVICES } from "./services.ts";

const CRASH_STATUS = 134;
/** The system calls whose result is data, and not text. */
const READS = ["read", "readAt", "httpRead"];

/** Thrown through the engine, where no script can catch it. */
class Exit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

/** Loading the library takes long, so a worker keeps its engine, and wipes it between runs. */
let kept: { engine: Engine; kernel: BlockingClient } | undefined;

export const createNode: GuestFactory = (module, exchange) => {
  if (!kept?.engine.reset()) {
    const kernel = new BlockingClient(exchange);
    const engine: Engine = new Engine(module, kept?.engine.snapshot ?? library, kernel, (...request) =>
      serve(kernel, engine, ...request),
    );
    kept = { engine, kernel };
  }
  const { engine, kernel } = kept;
  return (start) => {
    try {
      kernel.signals.length = 0;
      kernel.call("grow", engine.size);
      engine.run(JSON.stringify(start));
      throw new Error("it ended with no status");
    } catch (error) {
      if (error instanceof Exit) kernel.exit(error.status);
      else kernel.exit(CRASH_STATUS, encode(describeThrown(error)));
    }
  };
};

/** The kernel's strings are bytes, so JSON in UTF-8 passes to it and back as it is. */
function serve(kernel: BlockingClient, engine: Engine, name: string, json: Bytes, data?: Buffer): Bytes | Uint8Array {
  if (name === "exit") throw new Exit(JSON.parse(json)[0] | 0);
  if (name === "signals") return JSON.stringify({ value: kernel.signals.splice(0) });
  if (name === "print") {
    kernel.print(data ? fromBuffer(data) : JSON.parse(json)[0]);
    return "{}";
  }
  if (name === "zone") {
    engine.zone = zoneFor(JSON.parse(json)[0] ?? undefined);
    return "{}";
  }
  try {
    if (Object.hasOwn(SERVICES, name)) {
      const args = JSON.parse(decode(json));
      const value = Reflect.apply(SERVICES[name as keyof typeof SERVICES], undefined, data ? [data, ...args] : args);
      // Text that a C string can hold goes as it is, after a mark, since QuickJS is slow to parse it from JSON.
      if (typeof value === "string" && !/[\0\p{Surrogate}]/u.test(value)) return `=${encode(value)}`;
      return value instanceof Uint8Array ? value : encode(JSON.stringify({ value }));
    }
    const args = JSON.parse(json);
    if (data && name === "httpSend") args[0].body = fromBuffer(data);
    else if (data) args.splice(1, 0, fromBuffer(data));
    const value: unknown = Reflect.apply(kernel.call, kernel, [name, ...args]);
    return READS.includes(name) && typeof value === "string" ? toBuffer(value) : JSON.stringify({ value });
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const code = error instanceof SystemError ? error.code : undefined;
    return encode(JSON.stringify({ error: { name: error.name, message: error.message, code } }));
  }
}
