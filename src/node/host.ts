import { lazy } from "../base/maybe.ts";
import type { Host } from "../session/host.ts";
import { hostPlatform } from "./os/platform.ts";

/** Node, and the runtimes that offer its modules. Whatever a plain sandbox does not need is not even loaded. */
export const nodeHost: Host = {
  get platform() {
    return hostPlatform();
  },
  get variables() {
    return process.env;
  },
  transport: async () => (await import("./http/transport.ts")).socketTransport,
  operatingSystem: lazy(async () => (await import("./operating-system.ts")).operatingSystem),
};
