import wasm from "jq-wasm/jq.wasm?base64";
import { embeddedWorkers } from "../bridge/embedded.ts";
import type { Workers } from "../bridge/pool.ts";
import script from "./worker.ts?script";

export const workers: Workers = embeddedWorkers(script, wasm);
