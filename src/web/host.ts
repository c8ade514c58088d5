import { OptionError } from "../base/shape.ts";
import { unixPlatform } from "../kernel/platform.ts";
import type { Host } from "../session/host.ts";

/** Browsers and edge runtimes: there are no real files or programs, and `fetch` is the network. */
export const webHost: Host = {
  platform: unixPlatform("web"),
  variables: {},
  transport: async () => (await import("./fetch-transport.ts")).fetchTransport,
  operatingSystem(option) {
    throw new OptionError(
      option.split("."),
      `option "${option}" asks for the host's files or programs, which a browser or an edge runtime does not have`,
    );
  },
};
