// Takes the manual's screenshots: a scripted agent works on a small repository while the console watches.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { chromium } from "playwright-core";

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node check.js", start: "node server.js" } }),
  "cart.js": `export function total(items, discount = 0) {
  const sum = items.reduce((a, b) => a + b, 0);
  return sum * discount;
}
`,
  "check.js": `import { total } from "./cart.js";
const cases = [["adds the prices", total([20, 30]), 50], ["applies a discount", total([100], 0.2), 80]];
for (const [name, got, want] of cases) {
  console.log(got === want ? "\\x1b[32m✓\\x1b[0m " + name : \`\\x1b[31m✗ \${name}\\x1b[0m: expected \${want}, got \${got}\`);
}
const failed = cases.filter(([, got, want]) => got !== want).length;
console.log(failed ? \`\\x1b[1;31m\${failed} failed\\x1b[0m\` : "\\x1b[1;32m2 passed\\x1b[0m");
process.exitCode = failed && 1;
`,
  "server.js": `import { createServer } from "node:http";
createServer((_, response) => response.end("shop")).listen(0, "127.0.0.1", () => console.log("\\x1b[36mshop\\x1b[0m is ready"));
`,
};

const STEPS = [
  { command: "npm start --silent", description: "Start the dev server", run_in_background: true },
  { command: "npm test --silent", description: "Run the tests" },
  {
    command: "sed -i 's/sum \\* discount/sum * (1 - discount)/' cart.js && npm test --silent",
    description: "Mend it and test again",
  },
];
const ASKED = { command: "git branch -D old-cart", description: "Remove the abandoned branch" };
const REPL = { command: "NODE_REPL_HISTORY= node", description: "Try it", tty: true };

const root = mkdtempSync(join(tmpdir(), "demo-"));
const repository = join(root, "shop");
mkdirSync(repository);
for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(repository, name), text);
execFileSync(
  "sh",
  ["-c", "git init -q && git add . && git -c user.name=Demo -c user.email=demo@example.com commit -qm Start"],
  {
    cwd: repository,
  },
);

const flags = ["--ui", "--workspace", repository, "--worktree", "--auto"];
const env = { ...process.env, XDG_STATE_HOME: root };
const transport = new StdioClientTransport({
  command: process.execPath,
  args: ["dist/cli.js", "mcp", ...flags],
  env,
  stderr: "pipe",
});
const url = new Promise((resolve) => transport.stderr.once("data", (text) => resolve(/http:\S+/.exec(text)[0])));
const client = new Client({ name: "demo", version: "1" });
const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
try {
  await client.connect(transport);
  for (const step of STEPS) await client.callTool({ name: "bash", arguments: step });
  client.callTool({ name: "bash", arguments: ASKED }).catch(() => undefined);
  const page = await browser.newPage({
    reducedMotion: "reduce",
    viewport: { width: 1200, height: 860 },
    deviceScaleFactor: 1.5,
  });
  await page.goto(await url);
  for (const selector of [".question .primary[aria-disabled=false]", "#diff ins", "#servers a"])
    await page.locator(selector).waitFor();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `docs/images/console-${colorScheme}.png` });
  }

  await page.getByRole("button", { name: "Deny" }).click();
  await page.setViewportSize({ width: 390, height: 720 });
  await client.callTool({ name: "bash", arguments: REPL });
  await page.locator(".terminal pre", { hasText: ">" }).waitFor();
  await page.getByPlaceholder("Type here").pressSequentially("[100, 0.2].map(String)\n");
  await page.locator(".terminal span", { hasText: "'0.2'" }).last().waitFor();
  await page.screenshot({ path: "docs/images/console-terminal.png" });
} finally {
  await browser.close();
  await client.close();
  rmSync(root, { recursive: true, force: true });
}
