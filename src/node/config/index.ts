import { readFile } from "node:fs/promises";
import { check, object, string } from "../../base/shape.ts";
import type { BashOptions } from "../../session/options/options.ts";
import { readConfig } from "./read.ts";

export { ConfigError } from "./read.ts";

export interface LoadConfigOptions {
  /** The label of the bash tool to use, where a manifest has several. */
  tool?: string | undefined;
}

/** Reads the options for `createBash` from an agent manifest (`.hcl`, `.acl`) or, under any other name, from JSON. */
export async function loadConfig(path: string, options: LoadConfigOptions = {}): Promise<BashOptions> {
  check(object({ tool: string }), options);
  const data = await readFile(path).catch((error: Error) => {
    throw new Error(`cannot read the configuration file ${path}: ${error.message}`, { cause: error });
  });
  return readConfig(path, data, options.tool, process.env);
}
