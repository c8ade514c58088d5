import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

export function launchChromium() {
  const executablePath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Gives what opens a page, in one browser for the whole file. An error in a page fails its test. */
export function usePages() {
  let browser;
  afterAll(async () => (await browser)?.close());
  return async (options = {}) => {
    browser ??= launchChromium();
    const page = await (await browser).newPage(options);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    return page;
  };
}

/** "green", "red" or "neutral". */
export async function borderOf(run) {
  const colour = await run.locator(".frame").evaluate((frame) => getComputedStyle(frame).borderLeftColor);
  const [red, green] = colour.match(/\d+/g).map(Number);
  return green > red + 50 ? "green" : red > green + 50 ? "red" : "neutral";
}

export function eventually(read) {
  return expect.poll(read, { timeout: 20_000 });
}
