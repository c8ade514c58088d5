import { describe, expect, test } from "vitest";
import { borderOf, eventually, usePages } from "../support/browser.ts";
import { connect, printed, startCli } from "../support/clients.ts";
import { lacks, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const CONSOLE_URL = /http:\S+token=[\w-]+/;

test("every route of the console needs the token and a loopback origin", async () => {
  const url = new URL(await printed(startCli(["ui"]).child.stdout, CONSOLE_URL));
  const statusOf = async (path, init) => (await fetch(new URL(path, url), init)).status;
  const action = { method: "POST", body: '{"kind":"run","script":"true"}' };
  for (const path of ["/", "/page.js", "/events", "/diff?token=wrong"]) expect(await statusOf(path)).toBe(401);
  expect(await statusOf("/actions", action)).toBe(401);
  expect(await statusOf(`/actions${url.search}`, { ...action, headers: { origin: "https://example.com" } })).toBe(403);
  expect(await statusOf(`/actions${url.search}`, { ...action, body: '{"kind":"run"}' })).toBe(400);
  expect(await statusOf(`/actions${url.search}`, action)).toBe(200);
});

describe.skipIf(lacks("chromium"))("the console", () => {
  const newPage = usePages();

  test("runs what is typed, streams it, survives a reload, and stops it", async () => {
    const page = await newPage();
    await page.goto(await printed(startCli(["ui"]).child.stdout, CONSOLE_URL));
    await page.getByRole("textbox").fill("echo '<b>up</b>'; sleep 25");
    await page.keyboard.press("Enter");
    const run = page.locator("nacre-run");
    await eventually(() => run.locator(".preview").innerText()).toBe("<b>up</b>\n");
    await page.reload();
    await eventually(() => run.locator(".preview").innerText()).toBe("<b>up</b>\n");
    expect(await borderOf(run)).toBe("neutral");
    await page.getByRole("button", { name: /^Stop/ }).click();
    await eventually(() => borderOf(run)).toBe("red");
  });

  test("answers for an MCP client that cannot be asked, stops its job, and shows the worktree's diff", async () => {
    const args = ["--ui", "--workspace", temporaryRepository(), "--worktree"];
    const { transport, bash, call } = await connect("1.x", args, { env: { XDG_STATE_HOME: temporaryDirectory() } });
    const page = await newPage();
    await page.goto(await printed(transport.stderr, CONSOLE_URL));
    const answered = async (command, button) => {
      const outcome = bash(command);
      await page.locator(".question", { hasText: command }).getByRole("button", { name: button }).click();
      return outcome;
    };
    expect((await answered("rm README.md", "Deny")).text).toContain("Exit code 126");
    expect((await answered("echo more >> README.md", "Allow once")).isError).toBe(false);
    await eventually(() => page.locator("#diff ins").allInnerTexts()).toEqual(["+more"]);
    await answered("touch a", "Always allow");
    expect((await bash("touch b")).isError).toBe(false);

    const { jobId } = (await bash("tail -f README.md", { run_in_background: true })).structuredContent;
    await page.getByRole("button", { name: "Stop tail -f README.md" }).click();
    expect((await call("job_output", { shell_id: jobId, wait: true })).text).toContain("killed");
  });
});
