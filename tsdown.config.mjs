import { defineConfig } from "tsdown";
import { codeCache } from "./scripts/build/code-cache.mjs";
import { notices } from "./scripts/build/notices.mjs";
import { bindRuntime, source } from "./scripts/build/runtime.mjs";

const MAIN = source("index.ts");
const browser = { platform: "browser", target: "es2023", tsconfig: "tsconfig.browser.json", fixedExtension: false };

/** Whether importing the package loads a module at once. */
function loadsAtStart(id, graph, seen = new Set()) {
  if (id === MAIN) return true;
  if (seen.has(id)) return false;
  seen.add(id);
  return (graph.getModuleInfo(id)?.importers ?? []).some((importer) => loadsAtStart(importer, graph, seen));
}

/** Node spends longer on finding and linking a small file than on running it, so what always loads is one file. */
const core = { name: (id, graph) => (loadsAtStart(id, graph) ? "core" : null) };

const SHARED = /[\\/]commands[\\/]shared[\\/](?!draft|parse-date|backup|batch)/;

/** Whether a module is a common helper of the utilities, and imports only such helpers and the core. */
function isLightHelper(id, graph) {
  const isLight = (other) => other.startsWith("node:") || loadsAtStart(other, graph) || isLightHelper(other, graph);
  return SHARED.test(id) && graph.getModuleInfo(id).importedIds.every(isLight);
}

/** Likewise the helpers, of which the first utility to run needs half a dozen. */
const utilities = { name: (id, graph) => (isLightHelper(id, graph) ? "utilities" : null) };

/** The larger chunks that most sessions load. scripts/build/warm-up.mjs must run each. */
const CACHED = ["core", "utilities", "approval", "regex", "grep", "sed", "awk", "sort", "find", "ls"];

/** And what printf, awk and ls need to format numbers and times. */
const formats = {
  name: (id, graph) =>
    /src[\\/]format[\\/](?:conversion|float|long-double|strftime|zone|calendar)\./.test(id) && !loadsAtStart(id, graph)
      ? "formats"
      : null,
};

const minify = { compress: false, mangle: { keepNames: { class: true, function: false } } };
const adapters = Object.fromEntries(
  ["ai", "anthropic", "openai", "langchain"].map((name) => [name, `src/adapters/${name}.ts`]),
);

/** The sandbox for runtimes without Node's modules. It holds all that it needs, so that a page can load it as it is. */
const portable = (outDir, ...plugins) => ({
  ...browser,
  entry: { index: "src/web/index.ts", ...adapters },
  outDir,
  plugins: [...plugins, ...bindRuntime("web"), notices],
  deps: { alwaysBundle: (id) => !id.startsWith("@langchain/"), onlyBundle: false },
  dts: false,
  minify,
});

const forWorkerd = {
  name: "workerd",
  resolveId: (id, importer) =>
    id === "./workers.ts" && importer === source("guests/jq/jq.ts") ? source("web/workerd/jq-workers.ts") : null,
};

export default defineConfig([
  {
    // The workers of nacre/sync and of sessions, and the pages' scripts are found beside the chunk that asks for them, so dist/ stays flat.
    entry: {
      index: "src/index.ts",
      config: "src/node/config/index.ts",
      sync: "src/node/sync/index.ts",
      mcp: "src/mcp/index.ts",
      store: "src/node/stores/index.ts",
      postgres: "src/node/stores/postgres.ts",
      temporal: "src/adapters/temporal.ts",
      "claude-agent": "src/mcp/claude-agent.ts",
      deepagents: "src/adapters/deepagents.ts",
      otel: "src/adapters/otel.ts",
      ...adapters,
      cli: "src/cli/main.ts",
      "sync-worker": "src/node/sync/worker.ts",
      "session-worker": "src/node/threads/worker/main.ts",
    },
    plugins: [...bindRuntime("node"), notices, codeCache(CACHED)],
    platform: "node",
    target: "node20",
    fixedExtension: false,
    dts: true,
    // `Bash` is an `AsyncDisposable`, whatever `lib` the app compiles with.
    banner: { dts: '/// <reference lib="esnext.disposable" />' },
    // Short names are quicker to read. Functions keep theirs for stack traces, and Node prints the whole line of an uncaught error.
    minify: { compress: false, mangle: { keepNames: true }, codegen: { removeWhitespace: false } },
    inputOptions: { experimental: { attachDebugInfo: "none" } },
    outputOptions: {
      comments: { jsdoc: false },
      codeSplitting: { groups: [core, utilities, formats] },
    },
  },
  portable("dist/web"),
  portable("dist/workerd", forWorkerd),
  // Each is one file, for a page to load as it is.
  { ...browser, entry: { element: "src/element/index.ts" }, dts: true },
  { ...browser, entry: { "console-page": "src/console/page/main.ts" }, dts: false },
  { ...browser, entry: { "app-page": "src/element/app-page.ts" }, dts: false },
]);
