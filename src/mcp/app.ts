import { readFile } from "node:fs/promises";
import type { McpServer } from "@modelcontextprotocol/server";

// The MCP Apps extension: a tool names a page, and a client that has the extension shows it for each call.

const URI = "ui://nacre/run.html";
const MIME_TYPE = "text/html;profile=mcp-app";

/** Serves the run display as a resource, and gives the `_meta` by which a tool asks for it. */
export function registerApp(server: McpServer): Record<string, unknown> {
  // It draws its own border, and names no domain, so the client lets it reach nothing.
  const about = { mimeType: MIME_TYPE, _meta: { ui: { prefersBorder: false } } };
  server.registerResource("run", URI, { title: "A run of a command", ...about }, async () => ({
    contents: [{ uri: URI, ...about, text: await page() }],
  }));
  // The flat key is the one that the extension's first clients read.
  return { ui: { resourceUri: URI, visibility: ["model"] }, "ui/resourceUri": URI };
}

async function page(): Promise<string> {
  const script = await readFile(new URL("./app-page.js", import.meta.url), "utf8");
  return `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Nacre</title></head>
<body style="margin: 0; font-family: system-ui, sans-serif"><script type="module">${script}</script></body>
</html>`;
}
