import { serveGuests } from "#runtime/worker-main";
import { createSqlite } from "./wasm/guest.ts";

serveGuests(createSqlite);
