// Which layers each layer may import. docs/architecture.md says why.
const CORE = ["base", "kernel", "format", "syntax", "pattern", "fs", "net", "shell", "commands", "guests", "policy"];
const LAYERS = {
  base: [],
  kernel: ["base"],
  format: ["base", "kernel"],
  syntax: ["base", "kernel", "format"],
  pattern: ["base", "kernel"],
  fs: ["base", "kernel"],
  net: ["base", "kernel"],
  shell: ["base", "kernel", "format", "syntax", "pattern"],
  guests: ["base", "kernel", "format", "commands"],
  commands: ["base", "kernel", "format", "pattern", "guests"],
  policy: ["base", "kernel", "syntax", "pattern"],
  session: CORE,
  web: [...CORE, "session"],
  node: [...CORE, "session", "tool"],
  tool: ["base", "kernel", "session"],
  adapters: ["base", "kernel", "session", "tool"],
  mcp: ["base", "kernel", "session", "tool", "node"],
  element: [],
  console: ["base", "kernel", "session", "tool", "node", "element"],
  cli: ["base", "kernel", "session", "tool", "node", "mcp", "console"],
};

const TYPES_ONLY = ["type-only"];

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, below]) => ({
      name: `${layer}-imports-downwards`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      // `#runtime/…` resolves to node/runtime here. The builds for the web bind it to web/runtime.
      to: { path: "^src/[^/]+/", pathNot: `^src/(${[layer, ...below, "node/runtime"].join("|")})/` },
    })),
    {
      name: "no-node-modules-in-the-core",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/(node|cli|mcp|console)/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "no-run-time-cycle",
      severity: "error",
      from: { path: "^src/" },
      to: { circular: true, viaOnly: { dependencyTypesNot: TYPES_ONLY } },
    },
  ],
  options: {
    tsConfig: { fileName: "tsconfig.json" },
    exclude: "\\.test\\.ts$",
    doNotFollow: "node_modules",
    tsPreCompilationDeps: true,
  },
};
