import { check, object, string } from "../../base/shape.ts";
import type { BashOptions } from "../../session/options/options.ts";
import { readConfigFile } from "./read.ts";

export { ConfigError } from "./read.ts";

export interface LoadConfigOptions {
  /** The label of the bash tool to use, where a manifest has several. */
  tool?: string | undefined;
}

/** Reads the options for `createBash` from an agent manifest (`.hcl`, `.acl`) or, under any other name, from JSON. */
export async function loadConfig(path: string, options: LoadConfigOptions = {}): Promise<BashOptions> {
  check(object({ tool: string }), options);
  return readConfigFile(path, options.tool, {});
}
