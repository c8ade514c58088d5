import type { Bytes } from "../kernel/bytes.ts";
import type { Environment } from "../kernel/system.ts";
import type { HostPrograms } from "./host-programs.ts";
import type { Setup } from "./setup.ts";
import type { Shell } from "./shells.ts";

/** Gives what makes a fresh shell of the host's own bash. */
export async function openSystemEngine(
  _setup: Setup,
  _host: HostPrograms,
  _start: { readonly env: Environment; readonly cwd: Bytes },
): Promise<() => Shell> {
  throw new Error("the system engine is not available");
}
