import { serveGuests } from "#runtime/worker-main";
import { createJq } from "./wasm/guest.ts";

serveGuests(createJq);
