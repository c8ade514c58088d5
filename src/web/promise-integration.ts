import { Unavailable } from "../guests/bridge/protocol.ts";

/** Blocking a thread needs shared memory, which needs cross-origin isolation. So on the web a guest is suspended instead. */
export function requirePromiseIntegration(): void {
  if (!("Suspending" in WebAssembly))
    throw new Unavailable("this runtime lacks WebAssembly's promise integration (JSPI)");
}
