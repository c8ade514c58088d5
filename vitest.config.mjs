import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { bindRuntime } from "./scripts/build/runtime.mjs";

export default defineConfig({
  plugins: bindRuntime("node"),
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // No module keeps state, so the files can share what they load.
    isolate: false,
    // Many tests wait for a timer or a program, so there are more workers than cores.
    maxWorkers: availableParallelism() + 2,
    // Node loads the build itself, with no transform.
    server: { deps: { external: [/\/dist\/[\w-]+\.js$/] } },
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
