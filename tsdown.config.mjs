import { fileURLToPath } from "node:url";
import { defineConfig } from "tsdown";

const MAIN = fileURLToPath(new URL("src/index.ts", import.meta.url));
const browser = { platform: "browser", target: "es2023", tsconfig: "tsconfig.browser.json", fixedExtension: false };

/** Whether importing the package loads a module at once. */
function loadsAtStart(id, graph, seen = new Set()) {
  if (id === MAIN) return true;
  if (seen.has(id)) return false;
  seen.add(id);
  return graph.getModuleInfo(id).importers.some((importer) => loadsAtStart(importer, graph, seen));
}

/** Node spends longer on finding and linking a small file than on running it, so what always loads is one file. */
const core = { name: (id, graph) => (id !== MAIN && loadsAtStart(id, graph) ? "core" : null) };

export default defineConfig([
  {
    // The workers and the console's page are found beside the chunk that asks for them, so dist/ stays flat.
    entry: {
      index: "src/index.ts",
      config: "src/node/config/index.ts",
      sync: "src/node/sync/index.ts",
      mcp: "src/mcp/index.ts",
      ai: "src/adapters/ai.ts",
      anthropic: "src/adapters/anthropic.ts",
      openai: "src/adapters/openai.ts",
      langchain: "src/adapters/langchain.ts",
      cli: "src/cli/main.ts",
      "jq-worker": "src/guests/jq/worker.ts",
      "sync-worker": "src/node/sync/worker.ts",
    },
    platform: "node",
    target: "node20",
    fixedExtension: false,
    dts: true,
    // Reading the text is a third of the time that an import takes. The maps give a stack trace its names back.
    minify: { compress: false, mangle: { keepNames: { class: true, function: false } } },
    sourcemap: true,
    outputOptions: { comments: { jsdoc: false }, codeSplitting: { groups: [core] } },
  },
  // Each is one file, for a page to load as it is.
  { ...browser, entry: { element: "src/element/index.ts" }, dts: true },
  { ...browser, entry: { "console-page": "src/console/page/main.ts" }, dts: false },
]);
