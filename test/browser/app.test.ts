import { RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps";
import { getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { borderOf, eventually, usePages } from "../support/browser.ts";
import { connect, startHttpServer } from "../support/clients.ts";
import { DESKTOP, PHONE } from "../support/console.ts";
import { lacks } from "../support/run.ts";

/** As strict as the extension lets a host be with an app that names no domain. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

/** A host, made of the extension's own bridge. */
const HOST = `
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
window.showApp = async (html, theme) => {
  document.body.replaceChildren();
  document.documentElement.style.colorScheme = theme;
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", style: "width: 100%; border: 0" });
  document.body.append(frame);
  window.bridge = new AppBridge(null, { name: "host", version: "1" }, {}, { hostContext: { theme } });
  bridge.onsizechange = ({ height }) => (frame.style.height = height + "px");
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
};`;

async function appOf({ client }) {
  const uris = (await client.listTools()).tools.map(getToolUiResourceUri);
  expect(uris.filter(Boolean)).toEqual([uris[0]]);
  const { contents } = await client.readResource({ uri: uris[0] });
  expect(contents).toMatchObject([{ uri: uris[0], mimeType: RESOURCE_MIME_TYPE }]);
  return contents[0].text;
}

test("the shell tool names the app, over HTTP too", async () => {
  const { url } = await startHttpServer();
  for (const kind of ["1.x", "v2-sessionless"]) expect(await appOf(await connect(kind, url))).toContain("nacre-run");
});

describe.skipIf(lacks("chromium"))("the MCP App", () => {
  const newPage = usePages();

  test("shows a call in its host's theme, at its own height", { timeout: 60_000 }, async () => {
    const [page, client] = await Promise.all([newPage(), connect("v2", [])]);
    const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
    const html = (await appOf(client)).replace("<head>", `<head>${policy}`);
    const host = await build({ stdin: { contents: HOST, resolveDir: process.cwd() }, bundle: true, write: false });
    await page.addScriptTag({ content: host.outputFiles[0].text });
    const run = page.frameLocator("iframe").locator("nacre-run");
    const tell = (method, params) => page.evaluate(([name, values]) => bridge[name](values), [method, params]);
    const begin = async (input) => {
      await page.evaluate((text) => showApp(text, "dark"), html);
      await tell("sendToolInput", { arguments: input });
      await run.getByText("running").waitFor();
    };
    const finish = async (input) =>
      tell("sendToolResult", await client.client.callTool({ name: "bash", arguments: input }));

    const failing = { command: "seq 3; echo '<b>bold</b>'; exit 3", description: "Count" };
    await begin(failing);
    await finish(failing);
    await eventually(() => run.locator(".preview").innerText()).toBe("2\n3\n<b>bold</b>\n");
    expect(await run.getByRole("button").innerText()).toMatch(/seq; echo; exit\s+Count.*exit 3/s);
    expect(await borderOf(run)).toBe("red");
    await run.getByRole("button").click();
    const surface = () => run.locator(".frame").evaluate((frame) => getComputedStyle(frame).backgroundColor);
    const slack = async () => (await page.locator("iframe").boundingBox()).height - (await run.boundingBox()).height;
    for (const [theme, colour, viewport] of [
      ["dark", "rgb(22, 24, 29)", DESKTOP],
      ["dark", "rgb(22, 24, 29)", PHONE],
      ["light", "rgb(255, 255, 255)", DESKTOP],
      ["light", "rgb(255, 255, 255)", PHONE],
    ]) {
      await page.setViewportSize(viewport);
      await page.evaluate((scheme) => (document.documentElement.style.colorScheme = scheme), theme);
      await tell("setHostContext", { theme });
      await eventually(surface).toBe(colour);
      await eventually(async () => Math.floor(await slack())).toBe(0);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/app-${theme}.png` });
    }
    expect(await tell("teardownResource", {})).toEqual({});

    const job = { command: "sleep 50", run_in_background: true };
    await begin(job);
    await finish(job);
    await eventually(() => run.locator(".status").innerText()).toBe("went on as a job");
    expect(await borderOf(run)).toBe("neutral");

    await begin({ command: "sleep 50" });
    await tell("sendToolCancelled", {});
    await eventually(() => run.locator(".status").innerText()).toBe("stopped");
  });
});
