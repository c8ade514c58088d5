import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // No module keeps state, so the files can share what they load.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
