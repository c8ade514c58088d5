import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { madeUpHome, serve } from "../support/auto.ts";
import { borderOf, eventually, usePages } from "../support/browser.ts";
import { connect, printed, startCli } from "../support/clients.ts";
import {
  CONSOLE_URL,
  cardOf,
  consoleAlone,
  consoleWithClients,
  DESKTOP,
  expectToFit,
  isInView,
  PHONE,
  press,
  typeCommand,
} from "../support/console.ts";
import { lacks, temporaryDirectory, temporaryRepository } from "../support/run.ts";

test("the console's routes need the token and a loopback origin", async () => {
  const url = new URL(await printed(startCli(["ui"]).child.stdout, CONSOLE_URL));
  const statusOf = async (path, init) => (await fetch(new URL(path, url), init)).status;
  const action = { method: "POST", body: '{"kind":"run","client":1,"script":"true"}' };
  for (const path of ["/", "/page.js", "/events", "/diff?token=wrong"]) expect(await statusOf(path)).toBe(401);
  expect(await statusOf("/actions", action)).toBe(401);
  expect(await statusOf(`/actions${url.search}`, { ...action, headers: { origin: "https://example.com" } })).toBe(403);
  expect(await statusOf(`/actions${url.search}`, { ...action, body: '{"kind":"run"}' })).toBe(400);
  expect(await statusOf(`/actions${url.search}`, action)).toBe(200);
});

const newPage = usePages();
const SLOW = { timeout: 90_000 };
const read = (...path) => readFileSync(join(...path), "utf8");
const words = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

/** Makes a call, and waits until its question is on the page. */
async function ask(page, client, command, input) {
  const outcome = client.bash(command, input).catch(() => undefined);
  const card = cardOf(page, command.split("\n")[0]);
  await card.waitFor();
  return { card, outcome, answer: (label) => press(card, label).then(() => outcome) };
}

describe.skipIf(lacks("chromium"))("the console's runs", SLOW, () => {
  test("stream, survive a reload, can be stopped, keep the page in place, and stop counting when Nacre ends", async () => {
    const page = await newPage();
    const { type, child } = await consoleAlone(page);
    await type("echo '<b>up</b>'; sleep 80");
    const run = page.locator("nacre-run").last();
    await eventually(() => run.locator(".preview").innerText()).toBe("<b>up</b>\n");
    await page.reload();
    await eventually(() => run.locator(".preview").innerText()).toBe("<b>up</b>\n");
    expect(await borderOf(run)).toBe("neutral");
    await page.getByRole("button", { name: /^Stop/ }).click();
    await eventually(() => borderOf(run)).toBe("red");

    for (let count = 0; count < 14; count++) await type("seq 5");
    await eventually(() => page.locator("nacre-run[exit-code='0']").count()).toBe(14);
    await type("sleep 80");
    await page.getByRole("button", { name: "Stop sleep 80" }).waitFor();
    await expectToFit(page, "runs", page.getByRole("button", { name: "Run", exact: true }));

    child.kill("SIGKILL");
    await eventually(() => run.locator(".status").innerText()).toBe("disconnected");
    await expectToFit(page, "disconnected", run);
    const duration = await run.locator(".duration").innerText();
    await page.waitForTimeout(700);
    expect(await run.locator(".duration").innerText()).toBe(duration);
    expect(await page.locator("button:enabled:visible:not(.header)").count()).toBe(0);
  });

  test("can be undone in a sandbox in auto mode", async () => {
    const page = await newPage();
    const { type } = await consoleAlone(page, ["--auto"]);
    await type("touch made");
    await eventually(() => words(page.locator(".files li"))).toEqual(["addedmade"]);
    await press(page, "Undo");
    await press(page.getByRole("dialog"), "Undo");
    await page.getByText("undone").waitFor();
    await type("ls made");
    await page.getByText("No such file").waitFor();
  });

  test("reach each of seven tabs, whose buttons work", async () => {
    const page = await newPage();
    await consoleAlone(page);
    const tabs = [page];
    while (tabs.length < 7) {
      const [tab] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
      await tab.getByText("Live").waitFor();
      tabs.push(tab);
    }
    await typeCommand(tabs[6], "echo from the last");
    for (const tab of tabs) await tab.locator(".preview", { hasText: "from the last" }).waitFor({ timeout: 10_000 });
  });

  test("are not shown without the token, and a page says where that is", async () => {
    const page = await newPage();
    await consoleAlone(page);
    await page.goto(new URL(page.url()).origin);
    await expectToFit(page, "locked", page.getByText("lacks the console's token"));
  });
});

describe.skipIf(lacks("chromium"))("the console's questions", SLOW, () => {
  async function start() {
    const page = await newPage({ viewport: DESKTOP });
    const workspace = temporaryRepository({ precious: "keep\n", other: "" });
    const { join } = await consoleWithClients(page, ["--workspace", workspace]);
    return { page, workspace, join, client: await join() };
  }

  async function middleOf(card) {
    const allow = card.getByRole("button", { name: "Allow once" });
    await allow.click({ trial: true });
    const { x, y, width, height } = await allow.boundingBox();
    return [x + width / 2, y + height / 2];
  }

  test("stay in place under the pointer, so that a second click approves nothing", async () => {
    const { page, workspace, client } = await start();
    const first = await ask(page, client, "touch first");
    const firstPlace = await middleOf(first.card);
    const removal = await ask(page, client, "rm -rf precious");
    expect(await middleOf(first.card)).toEqual(firstPlace);
    const removalBox = await removal.card.boundingBox();
    await page.mouse.dblclick(...firstPlace);
    expect((await first.outcome).isError).toBe(false);
    await page.getByText("1 question waiting").waitFor();
    expect(await removal.card.boundingBox()).toEqual(removalBox);
    await page.mouse.click(...firstPlace);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/answered.png` });

    const lower = await ask(page, client, "touch x");
    await page.mouse.dblclick(...(await middleOf(lower.card)));
    expect((await lower.outcome).isError).toBe(false);
    await page.mouse.move(0, 0);
    await eventually(() => page.locator(".question").count()).toBe(1);
    expect((await removal.answer("Deny")).text).toContain("Exit code 126");
    expect(read(workspace, "precious")).toBe("keep\n");
  });

  test("ignore a click just after they appear, and a press that began then", async () => {
    const { page, workspace, client } = await start();
    await page.evaluate(() => {
      new MutationObserver((_, observer) => {
        const allow = document.querySelector(".question button");
        allow.dispatchEvent(new PointerEvent("pointerdown"));
        for (const detail of [0, 1]) allow.dispatchEvent(new MouseEvent("click", { detail }));
        observer.disconnect();
      }).observe(document.getElementById("cards"), { childList: true });
    });
    const { card, answer } = await ask(page, client, "rm -rf precious");
    await middleOf(card);
    await card.getByRole("button", { name: "Allow once" }).dispatchEvent("click", { detail: 1 });
    await answer("Deny");
    expect(read(workspace, "precious")).toBe("keep\n");
  });

  test.each(["1.x", "v2", "v2-sessionless"])("go when their %s client does, and never run", async (kind) => {
    const { page, workspace, client, join } = await start();
    const staying = await ask(page, client, "rm other");
    const leaving = await join(kind);
    const { card } = await ask(page, leaving, "rm -rf precious");
    expect(await words(page.locator(".question .owner"))).toEqual(["1 · test", "2 · test"]);
    await leaving.client.close();
    await card.waitFor({ state: "detached" });
    await page.getByRole("option", { name: "2 · test (away)" }).waitFor({ state: "attached" });
    expect((await staying.answer("Allow once")).isError).toBe(false);
    expect(read(workspace, "precious")).toBe("keep\n");
  });

  test("say why they ask and what always allows, which can be reviewed and taken back", async () => {
    const { page, client } = await start();
    const once = await ask(page, client, '"$(cat other)" x\n# \u202e', { description: "<i>Trust me</i>" });
    expect(await words(once.card.getByRole("button"))).toEqual(["Allow once", "Deny"]);
    expect(await once.card.innerText()).toMatch(/\\u\{202e\}.*The agent says: <i>Trust me<\/i>/s);
    await once.answer("Deny");

    const finding = await ask(page, client, "find . -name other -exec rm -rf {} +");
    expect(await finding.card.locator("ul").innerText()).toMatch(/rm -rf \{\}.*delete/);
    await finding.answer("Deny");

    const { card, answer } = await ask(page, client, "echo a >> notes");
    const allows = "For the rest of this session, allows making files and appending to them in the workspace";
    expect(await card.locator("li").first().innerText()).toContain(">> notes");
    expect(await card.locator(".remembers").innerText()).toContain(allows);
    await expectToFit(page, "question", card.locator(".remembers"), card.getByRole("button", { name: "Deny" }));
    await answer("Always allow");
    expect((await client.bash("touch b")).isError).toBe(false);
    const remembered = page.locator("#remembered li", { hasText: allows });
    await expectToFit(page, "remembered", remembered.getByRole("button"));
    await press(remembered, "Take back");
    await remembered.waitFor({ state: "detached" });
    expect((await (await ask(page, client, "touch c")).answer("Deny")).isError).toBe(true);
  });

  test("keep their buttons in view under a long script, and a few keys away", async () => {
    const { page, client } = await start();
    for (let count = 0; count < 5; count++) await client.bash("ls");
    const script = ["touch long", ...Array.from({ length: 59 }, (_, line) => `echo ${line}`)].join("\n");
    const { card, outcome } = await ask(page, client, script);
    const allow = card.getByRole("button", { name: "Allow once" });
    for (const viewport of [PHONE, DESKTOP]) {
      await page.setViewportSize(viewport);
      expect(await isInView(allow)).toBe(true);
    }
    await expectToFit(page, "long", card.getByText("all of it: 60 lines"), card.locator("li").first());
    await eventually(() => allow.isEnabled()).toBe(true);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    expect((await outcome).structuredContent.exitCode).toBe(0);
  });
});

describe.skipIf(lacks("chromium"))("the console's terminals", SLOW, () => {
  test("show the screen in colour, take keys, and leave their text behind", async () => {
    const page = await newPage();
    const client = await (await consoleWithClients(page, [])).join();
    const script = String.raw`seq 45; printf 'wrong\r\033[K\033[32m<b>green</b>\033[0m\n'; read -p 'Name? ' name; echo "Hi $name"; sleep 80`;
    await client.bash(script, { tty: true });
    const screen = page.getByRole("region", { name: "Terminal screen" });
    await eventually(() => screen.innerText()).toMatch(/\n45\n<b>green<\/b>\nName\? +\n$/);
    expect(await screen.getByText("green").evaluate((span) => getComputedStyle(span).color)).toBe("rgb(26, 127, 55)");
    await screen.click();
    await page.keyboard.type("Zoëx");
    for (const key of ["Backspace", "Enter"]) await page.keyboard.press(key);
    await eventually(() => screen.innerText()).toContain("Name? Zoë\nHi Zoë\n");
    await expectToFit(page, "terminal", screen.getByText("green"), page.getByRole("button", { name: "Ctrl-C" }));
    await page.keyboard.press("Control+c");
    await screen.waitFor({ state: "detached" });
    const output = await page.locator("nacre-run").evaluate((run) => run.output);
    expect(output.split(/ *\n/).slice(0, 48)).toEqual([
      ...Array.from({ length: 45 }, (_, at) => String(at + 1)),
      ...["<b>green</b>", "Name? Zoë", "Hi Zoë"],
    ]);
  });

  test("ask about the agent's keys, again once that is taken back, and never about the person's", async () => {
    const page = await newPage();
    const client = await (await consoleWithClients(page, ["--workspace", temporaryDirectory()])).join();
    const { jobId } = (await client.bash("cat", { tty: true })).structuredContent;
    const sendAs = async (input, label) => {
      const outcome = client.call("job_input", { shell_id: jobId, input: `${input}\n` });
      await press(cardOf(page, input), label);
      return (await outcome).isError;
    };
    expect(await sendAs("first", "Always allow")).toBe(false);
    await press(page.locator("#remembered li", { hasText: `Until job ${jobId} ends` }), "Take back");
    await page.locator("#remembered li").waitFor({ state: "detached" });
    await page.getByPlaceholder("Type here").pressSequentially("it's (mine\n");
    await eventually(() => page.locator(".terminal pre").innerText()).toContain("it's (mine\nit's (mine\n");
    expect(await sendAs("second", "Deny")).toBe(true);
  });
});

describe.skipIf(lacks("chromium"))("the console's worktrees", SLOW, () => {
  test("stay with the chosen client, follow an editor, name files rightly, and can be applied", async () => {
    const page = await newPage();
    const origin = temporaryRepository({ "README.md": "hello\n", "old.txt": "old\n" });
    const server = await consoleWithClients(page, ["--workspace", origin, "--worktree", "--yes"]);
    const first = await server.join();
    const { cwd } = (await first.bash("mkdir 'plan b'; echo a > 'plan b/notes.txt'; echo b > résumé.txt"))
      .structuredContent;
    await (await server.join()).bash("tail -f README.md", { run_in_background: true });
    await eventually(() => words(page.locator(".run .owner, #jobs .owner"))).toEqual([
      "1 · test",
      "2 · test",
      "2 · test",
    ]);
    rmSync(join(cwd, "old.txt"));
    await eventually(() => words(page.locator("#diff summary"))).toEqual([
      "deletedold.txt+0-1",
      "addedplan b/notes.txt+1-0",
      "addedrésumé.txt+1-0",
    ]);
    await typeCommand(page, "sleep 1; echo more >> README.md; sleep 80");
    await eventually(() => read(cwd, "README.md")).toBe("hello\nmore\n");
    await page.locator("#diff ins", { hasText: "+more" }).waitFor();
    const changes = page.locator("#changes");
    await expectToFit(page, "worktree", page.getByRole("combobox"), changes.getByRole("button", { name: "Apply" }));

    writeFileSync(join(origin, "README.md"), "mine\n");
    await press(changes, "Apply");
    await press(page.getByRole("dialog"), "Apply");
    await changes.getByText("so nothing was applied").waitFor();
    await expectToFit(page, "conflict", changes.getByText("so nothing was applied"));
    writeFileSync(join(origin, "README.md"), "hello\n");
    await press(changes, "Apply");
    await expectToFit(page, "apply", page.getByRole("dialog").getByRole("button", { name: "Apply" }));
    await press(page.getByRole("dialog"), "Apply");
    await changes.getByText("Applied to").waitFor();
    await expectToFit(page, "applied", changes.getByText("Applied to"));
    expect([read(origin, "README.md"), read(origin, "résumé.txt")]).toEqual(["hello\nmore\n", "b\n"]);

    await page.getByRole("combobox").selectOption("2 · test");
    await changes.getByText("This worktree has no changes").waitFor();
    expect(await words(changes.locator(".owner"))).toEqual(["2 · test"]);
  });
});

describe.skipIf(lacks("chromium") || lacks("bwrap"))("the console in auto mode", SLOW, () => {
  async function start(...args) {
    madeUpHome();
    const workspace = temporaryRepository({ "a.txt": "one\n", "b.txt": "two\n" });
    const env = { XDG_STATE_HOME: temporaryDirectory() };
    const client = await connect("1.x", ["--ui", "--auto", "--workspace", workspace, ...args], { env });
    const page = await newPage();
    await page.goto(await printed(client.transport.stderr, CONSOLE_URL));
    return { page, workspace, client };
  }

  test("lists each call's files, and undoes and redoes them", async () => {
    const { page, workspace, client } = await start();
    await client.bash("echo more >> a.txt; rm b.txt; touch '<i>new'");
    await client.bash("echo later > c.txt");
    const [first, second] = [0, 1].map((index) => page.locator(".files").nth(index));
    await eventually(() => words(first.locator("li"))).toEqual(["added<i>new", "modifieda.txt", "deletedb.txt"]);
    await second.waitFor();
    await expectToFit(page, "files", first.getByRole("button", { name: "Undo" }));
    await press(first, "Undo");
    await expectToFit(page, "confirm", page.getByText("and those of 1 later call"));
    await press(page.getByRole("dialog"), "Cancel");
    expect(read(workspace, "a.txt")).toBe("one\nmore\n");

    writeFileSync(join(workspace, "mine.txt"), "mine\n");
    await press(first, "Undo");
    await press(page.getByRole("dialog"), "Undo");
    await second.getByText("undone").waitFor();
    expect(["a.txt", "b.txt", "mine.txt"].map((name) => read(workspace, name))).toEqual(["one\n", "two\n", "mine\n"]);
    await expectToFit(page, "undone", first.getByText("A change to mine.txt"));
    await press(first, "Redo");
    await press(second, "Undo");
    expect(read(workspace, "c.txt")).toBe("later\n");
    await press(page.getByRole("dialog"), "Undo");
    await second.getByRole("button", { name: "Redo" }).waitFor();
    await client.bash("echo again >> a.txt");
    await second.getByRole("button", { name: "Redo" }).waitFor({ state: "detached" });
    expect(read(workspace, "a.txt")).toBe("one\nmore\nagain\n");
  });

  test("asks about a host and about leaving the jail, and links to a server", async () => {
    const [{ url, port, requests }, allowed] = [await serve(), await serve()];
    const { page, client } = await start("--allow-host", `127.0.0.1:${allowed.port}`);
    const fetching = await ask(page, client, `curl -sf ${url}`);
    await expectToFit(page, "network", fetching.card.getByText(`connect to 127.0.0.1, port ${port}?`));
    expect((await fetching.answer("Always allow")).text).toContain("hello");
    expect((await client.bash(`curl -sf ${url}`)).isError).toBe(false);
    await press(page.locator("#remembered li", { hasText: `127.0.0.1:${port}` }), "Take back");
    await page.locator("#remembered li").waitFor({ state: "detached" });
    expect((await (await ask(page, client, `curl -sf ${url}`)).answer("Deny")).isError).toBe(true);
    expect(requests.length).toBe(2);

    const outside = await ask(page, client, "echo out", { outside: true });
    await expectToFit(page, "outside", outside.card.getByText("Run this command outside the jail?"));
    expect(await words(outside.card.getByRole("button"))).toEqual(["Allow once", "Deny"]);
    await outside.answer("Deny");

    const server = `node -e 'require("http").createServer((_, r) => r.end("served")).listen(0, "127.0.0.1")'`;
    await client.bash(server, { run_in_background: true });
    const link = page.locator("#servers").getByRole("link");
    await expectToFit(page, "servers", link);
    const [opened] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
    await opened.getByText("served").waitFor();
    await page.getByRole("button", { name: /^Stop node/ }).click();
    await link.waitFor({ state: "detached" });
  });
});
