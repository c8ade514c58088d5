import { unavailable } from "../../guests/bridge/unavailable.ts";

export const runSqlite = unavailable("it needs a thread that can wait for the session's files");
