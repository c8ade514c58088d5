import { mkdirSync } from "node:fs";
import { expect } from "vitest";
import { connect, printed, startCli, TOKEN } from "./clients.ts";
import { temporaryDirectory } from "./run.ts";

export const CONSOLE_URL = /http:\S+token=[\w-]+/;
export const DESKTOP = { width: 1200, height: 770 };
export const PHONE = { width: 375, height: 667 };

/** `nacre ui`, in a page. `type` runs a command from its box. */
export async function consoleAlone(page, args = []) {
  const server = startCli(["ui", ...args], { XDG_STATE_HOME: temporaryDirectory() });
  await page.goto(await printed(server.child.stdout, CONSOLE_URL));
  return { ...server, type: (script) => typeCommand(page, script) };
}

/** `nacre mcp --http --ui`, in a page. `join` connects a client that cannot be asked, so that the console is. */
export async function consoleWithClients(page, args) {
  const env = { NACRE_TOKEN: TOKEN, XDG_STATE_HOME: temporaryDirectory() };
  const server = startCli(["mcp", "--http", "0", "--ui", ...args], env);
  const [mcp, url] = await Promise.all([/http:\S+\/mcp/, CONSOLE_URL].map((one) => printed(server.child.stderr, one)));
  await page.goto(url);
  return { ...server, join: (kind = "1.x") => connect(kind, new URL(mcp)) };
}

export async function typeCommand(page, script) {
  await page.getByRole("textbox", { name: "Command" }).fill(script);
  await page.keyboard.press("Enter");
}

export function cardOf(page, text) {
  return page.locator(".question:not([data-outcome])", { has: page.locator("pre", { hasText: text }) });
}

export function press(within, name) {
  return within.getByRole("button", { name, exact: true }).click();
}

/**
 * In each theme, on a desktop and on a phone: the page does not scroll, and each of `parts` can be brought into view.
 * With SCREENSHOTS set to a directory, it saves a picture of each.
 */
export async function expectToFit(page, name, ...parts) {
  for (const [device, viewport] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      for (const part of parts) {
        await part.evaluate((element) => element.scrollIntoView({ block: "nearest" }));
        expect(await isInView(part), `${part} on a ${device}`).toBe(true);
        expect(Math.min(...(await contrasts(part))), `${part} in the ${colorScheme}`).toBeGreaterThan(4);
      }
      const size = await page.evaluate(() => [
        document.documentElement.scrollWidth,
        document.documentElement.scrollHeight,
      ]);
      expect(size).toEqual([viewport.width, viewport.height]);
      const directory = process.env.SCREENSHOTS;
      if (!directory) continue;
      mkdirSync(directory, { recursive: true });
      await page.screenshot({ path: `${directory}/${name}-${device}-${colorScheme}.png` });
    }
  }
}

/** Whether its middle is on the screen, with nothing over it. */
export function isInView(part) {
  return part.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/** For each element, WCAG's ratio of contrast between its text and the backgrounds behind it. */
export function contrasts(parts) {
  return parts.evaluateAll((elements) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminanceOf = (layers) => {
      for (const fillStyle of layers) Object.assign(canvas, { fillStyle }).fillRect(0, 0, 1, 1);
      const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((level) => (level / 255) ** 2.2);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    return elements.map((element) => {
      const behind = [];
      for (let at = element; at; at = at.parentElement) behind.unshift(getComputedStyle(at).backgroundColor);
      const [back, text] = [luminanceOf(behind), luminanceOf([getComputedStyle(element).color])];
      return Math.max(back / text, text / back);
    });
  });
}
