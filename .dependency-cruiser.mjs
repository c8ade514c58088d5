// Which layers each layer may import. docs/architecture.md says why.
const CORE = ["kernel", "format", "syntax", "pattern", "fs", "net", "shell", "commands", "policy", "host"];
const LAYERS = {
  kernel: [],
  format: ["kernel"],
  syntax: ["kernel", "format"],
  pattern: ["kernel"],
  fs: ["kernel"],
  net: ["kernel"],
  host: ["kernel"],
  shell: ["kernel", "format", "syntax", "pattern"],
  commands: ["kernel", "format", "pattern"],
  policy: ["kernel", "syntax", "pattern"],
  session: CORE,
  tool: ["kernel", "session"],
  config: ["kernel", "session"],
  adapters: ["kernel", "session", "tool"],
  loopback: [],
  mcp: ["kernel", "session", "tool", "loopback"],
  element: [],
  sync: ["kernel", "session"],
  ui: ["kernel", "session", "tool", "loopback", "element"],
  cli: ["kernel", "session", "tool", "config", "loopback", "mcp", "ui"],
};

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, below]) => ({
      name: `${layer}-imports-downwards`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/[^/]+/", pathNot: `^src/(${[layer, ...below].join("|")})/` },
    })),
    {
      name: "only-host-touches-the-host",
      severity: "error",
      from: {
        path: `^src/(${[...CORE.filter((layer) => layer !== "host"), "session", "tool"].join("|")})/`,
        // jq's thread loads its own WebAssembly.
        pathNot: "/jq/worker\\.ts$",
      },
      to: { dependencyTypes: ["core"], path: "^(fs|fs/promises|child_process)$" },
    },
  ],
  options: { exclude: "\\.test\\.ts$", doNotFollow: "node_modules", tsPreCompilationDeps: true },
};
