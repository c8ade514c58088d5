import { describe, expect, test } from "vitest";
import { borderOf, eventually, usePages } from "../support/browser.ts";
import { contrasts } from "../support/console.ts";
import { lacks } from "../support/run.ts";

describe.skipIf(lacks("chromium"))("<nacre-run>", () => {
  const newPage = usePages();

  async function show(properties, pageOptions) {
    const page = await newPage(pageOptions);
    await page.setContent("<nacre-run></nacre-run>");
    const run = page.locator("nacre-run");
    // Before the element is defined, as a framework may do it.
    await run.evaluate((element, values) => void Object.assign(element, values), properties);
    await page.addScriptTag({ path: "dist/element.js", type: "module" });
    await run.locator(".frame").waitFor();
    const write = (text) => run.evaluate((element, more) => element.write(more), text);
    return { page, run, write, preview: () => run.locator(".preview").innerText() };
  }

  test("streams, shows the last 3 lines, and expands on a click or a key", async () => {
    const { page, run, write, preview } = await show({ command: "npm install | grep added", description: "Install" });
    const header = run.getByRole("button");
    expect(await header.innerText()).toMatch(/npm install \| grep\s+Install.*running/s);
    await write("1\n2\n10%");
    await eventually(preview).toBe("1\n2\n10%\n");
    await write("\r\x1b[3");
    await write("2m100%\x1b[0m\n4\n");
    await eventually(preview).toBe("2\n100%\n4\n");
    expect(await run.getByText("100%").evaluate((span) => getComputedStyle(span).color)).toBe("rgb(26, 127, 55)");
    await run.getByText("Show 1 earlier line").click();
    expect(await run.getByRole("region").innerText()).toBe("1\n2\n100%\n4\n");
    await header.focus();
    await page.keyboard.press("Enter");
    expect([await header.getAttribute("aria-expanded"), await run.getByRole("region").count()]).toEqual(["false", 0]);
  });

  test.each(["light", "dark"])("has a neutral, green or red border in the %s", async (colorScheme) => {
    const { run } = await show({ command: "git status" }, { colorScheme });
    const borders = [await borderOf(run)];
    for (const exitCode of [0, 2]) {
      await run.evaluate(
        (element, code) => void Object.assign(element, { exitCode: code, durationMs: 1234 }),
        exitCode,
      );
      borders.push(await borderOf(run));
    }
    expect(borders).toEqual(["neutral", "green", "red"]);
    expect(await run.getByRole("button").innerText()).toMatch(/1\.2 s\s+exit 2/);
    expect(await run.getByRole("status").textContent()).toBe("git status ended: exit 2");
  });

  test.each(["light", "dark"])(
    "keeps all 256 colours readable in the %s, as text and as fills",
    async (colorScheme) => {
      const uses = (index) => [`38;5;${index}`, `48;5;${index}`, `7;38;5;${index}`, `38;5;${index};48;5;${index}`];
      const codes = Array.from({ length: 256 }, (_, index) => uses(index)).flat();
      const output = codes.map((code, at) => `\x1b[${code}mx\x1b[0m${at % 64 ? "" : "\n"}`).join("");
      const { run } = await show({ output, expanded: true }, { colorScheme });
      await eventually(() => run.locator(".output span").count()).toBe(codes.length);
      expect(Math.min(...(await contrasts(run.locator(".output span"))))).toBeGreaterThan(3);
    },
  );

  test("shows markup as text", async () => {
    const markup = "<img src=x onerror=\"document.title='hit'\"><b>bold</b>";
    const { run } = await show({ command: markup, description: markup, output: markup, expanded: true });
    expect(await run.getByRole("region").innerText()).toBe(`${markup}\n`);
    expect(await run.locator("img, b").count()).toBe(0);
  });

  test("holds 100,000 coloured lines in few nodes", async () => {
    const { run } = await show({ command: "seq 100000", expanded: true });
    await run.evaluate((element) => {
      for (let line = 1; line <= 100_000; line++) element.write(`\x1b[3${line % 7}mline ${line}\x1b[0m\n`);
    });
    const output = run.getByRole("region");
    await eventually(() => output.evaluate((box) => box.textContent.split("\n").length)).toBe(100_001);
    expect(await output.evaluate((box) => box.querySelectorAll("*").length)).toBeLessThan(2000);
    await output.evaluate((box) => box.scrollTo(0, 0));
    await eventually(() => output.evaluate((box) => box.querySelector("span").textContent)).toBe("line 1");
  });
});
