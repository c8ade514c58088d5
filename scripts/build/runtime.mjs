import { fileURLToPath } from "node:url";
import { embed } from "./embed.mjs";

export const source = (path) => fileURLToPath(new URL(`../../src/${path}`, import.meta.url));

/** The plugins that bind the core to a runtime: "node" or "web". The build and the tests share them. */
export function bindRuntime(target) {
  const runtime = {
    name: "runtime",
    enforce: "pre",
    resolveId: {
      filter: { id: /^#runtime\// },
      handler: (id) => source(`${target}/${id.slice(1)}.ts`),
    },
  };
  return [runtime, embed(target, runtime)];
}
