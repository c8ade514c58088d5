import wasm from "@sqlite.org/sqlite-wasm/sqlite3.wasm?base64";
import type { Command } from "../../kernel/system.ts";
import { embeddedWorkers } from "../bridge/embedded.ts";
import { runGuest } from "../bridge/run.ts";
import script from "./worker.ts?script";

const workers = embeddedWorkers(script, wasm);

export const runSqlite: Command = (process) => runGuest(process, workers);
