import { defineConfig } from "tsdown";

export default defineConfig({
  entry: {
    config: "src/config/index.ts",
    mcp: "src/mcp/index.ts",
    ai: "src/adapters/ai.ts",
    anthropic: "src/adapters/anthropic.ts",
    openai: "src/adapters/openai.ts",
    langchain: "src/adapters/langchain.ts",
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    "jq-worker": "src/commands/languages/jq/worker.ts",
  },
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: true,
});
