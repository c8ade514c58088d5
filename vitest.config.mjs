import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "#runtime": fileURLToPath(new URL("src/node/runtime", import.meta.url)) } },
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // No module keeps state, so the files can share what they load.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
