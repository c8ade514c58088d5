import { defineConfig } from "vitest/config";
import { bindRuntime } from "./scripts/build/runtime.mjs";

export default defineConfig({
  plugins: bindRuntime("node"),
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // No module keeps state, so the files can share what they load.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
