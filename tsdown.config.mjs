import { defineConfig } from "tsdown";

const browser = { platform: "browser", target: "es2023", tsconfig: "tsconfig.browser.json", fixedExtension: false };

export default defineConfig([
  {
    // The workers and the console's page are found beside the chunk that asks for them, so dist/ stays flat.
    entry: {
      index: "src/index.ts",
      config: "src/config/index.ts",
      sync: "src/sync.ts",
      mcp: "src/mcp/index.ts",
      ai: "src/adapters/ai.ts",
      anthropic: "src/adapters/anthropic.ts",
      openai: "src/adapters/openai.ts",
      langchain: "src/adapters/langchain.ts",
      cli: "src/cli/main.ts",
      "jq-worker": "src/commands/languages/jq/worker.ts",
      "sync-worker": "src/sync/worker.ts",
    },
    platform: "node",
    target: "node20",
    fixedExtension: false,
    dts: true,
  },
  // Each is one file, for a page to load as it is.
  { ...browser, entry: { element: "src/element/index.ts" }, dts: true },
  { ...browser, entry: { "console-page": "src/ui/page/main.ts" }, dts: false },
]);
