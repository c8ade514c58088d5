import { serveGuests } from "#runtime/worker-main";
import { KernelClient } from "../bridge/client.ts";
import { Run } from "./run.ts";

serveGuests((_module, exchange, blocks) => (start) => new Run(new KernelClient(exchange), start, blocks).complete());
