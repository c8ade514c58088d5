import { serveGuests } from "#runtime/worker-main";
import { createNode } from "./wasm/guest.ts";

serveGuests(createNode);
