import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect, printed, startCli, startHttpServer, TOKEN } from "../support/clients.ts";
import { temporaryDirectory, temporaryRepository } from "../support/run.ts";

const CLIENTS = ["1.x", "v2", "v2-sessionless"];
const PATIENTLY = { timeout: 20_000 };
const named = () => ({ headers: { "nacre-session": randomUUID() } });

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each(CLIENTS.flatMap((kind) => ["stdio", "HTTP"].map((transport) => [kind, transport])))(
  "%s over %s",
  (kind, transport) => {
    const open = async (args, options) =>
      connect(kind, transport === "stdio" ? args : (await startHttpServer(args)).url, { ...named(), ...options });

    test("lists the tools, gives structured results, streams progress and cancels", async () => {
      const workspace = temporaryDirectory();
      const { client, bash } = await open(["--workspace", workspace, "--yes"]);
      const { tools } = await client.listTools();
      expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
        ["bash", false],
        ["job_output", true],
        ["job_kill", false],
        ["job_input", false],
      ]);
      expect(tools[0].description).toContain("after 50 s");
      expect(await bash("echo hi; exit 3")).toMatchObject({
        isError: true,
        structuredContent: { exitCode: 3, status: "exited", cwd: workspace },
      });

      const controller = new AbortController();
      const messages = [];
      const onprogress = ({ message }) => {
        messages.push(message);
        controller.abort();
      };
      const script = "sh -c 'echo $$ > pid; echo live; exec sleep 30'";
      await expect(bash(script, {}, { signal: controller.signal, onprogress })).rejects.toThrow();
      expect(messages).toEqual(["live\n"]);
      await expect.poll(() => isRunning(Number(readFileSync(join(workspace, "pid"), "utf8"))), PATIENTLY).toBe(false);
    });

    test("asks the client's user, and obeys the answer", async () => {
      const workspace = temporaryDirectory();
      const questions = [];
      const replies = [
        { action: "decline" },
        ...["deny", "once", "always"].map((decision) => ({ action: "accept", content: { decision } })),
      ];
      const answer = ({ message }) => replies[questions.push(message) - 1];
      const { bash } = await open(["--workspace", workspace], { answer });
      expect((await bash("ls")).isError).toBe(false);
      expect((await bash("sudo --version")).text).toContain("Exit code 126");
      for (const name of ["declined", "denied", "once", "always", "remembered"]) await bash(`echo x >> ${name}`);
      expect((await bash("grep -c x *")).text).toMatch(/^always:1\nonce:1\nremembered:1\n\n/);
      expect(questions).toHaveLength(4);
      expect(questions[0]).toContain("echo x >> declined");
    });
  },
);

test("a client that cannot be asked is told how to allow the command", async () => {
  const workspace = temporaryDirectory();
  const { text } = await (await connect("1.x", ["--workspace", workspace])).bash("touch x");
  expect(text).toMatch(/--allow.*--yes/s);
  expect(existsSync(join(workspace, "x"))).toBe(false);
});

describe("the HTTP server", () => {
  const INITIALIZE = {
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
  };

  function post(url, headers = {}, body = JSON.stringify(INITIALIZE)) {
    const usual = {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    return new Promise((resolve, reject) => {
      const onResponse = (response) => resolve(response.resume().statusCode);
      request(url, { method: "POST", headers: { ...usual, ...headers } }, onResponse)
        .on("error", reject)
        .end(body);
    });
  }

  test.each(CLIENTS)("keeps two %s clients apart", async (kind) => {
    const { url } = await startHttpServer();
    const [a, b] = [await connect(kind, url, named()), await connect(kind, url, named())];
    const { jobId } = (await a.bash("echo mine > note; sleep 20", { auto_background_after: 0.2 })).structuredContent;
    expect((await a.bash("cat note")).text).toMatch(/^mine/);
    expect((await b.bash("cat note")).text).toContain("No such file");
    expect((await b.call("job_kill", { shell_id: jobId })).text).toContain("There are no jobs");
    expect((await a.call("job_output", {})).text).toContain("running");
  });

  test("gives a client with no session a handle, which names its files and jobs", async () => {
    const { client, bash, call } = await connect("v2-sessionless", (await startHttpServer()).url);
    for (const tool of (await client.listTools()).tools) expect(tool.inputSchema.properties).toHaveProperty("session");
    const first = await bash("echo mine > note; sleep 30", { auto_background_after: 0.05 });
    const { session, jobId } = first.structuredContent;
    expect([session, first.text]).toEqual([expect.stringMatching(/^mcp-\w{26}$/), expect.stringContaining(session)]);
    expect((await bash("cat note", { session })).text).toMatch(/^mine/);
    expect((await call("job_kill", { shell_id: jobId, session })).isError).toBe(false);
    expect((await bash("cat note")).text).toContain("No such file");
    expect((await call("job_output", {})).text).toContain("Give the `session`");
    expect(await bash("ls", { session: `mcp-${"a".repeat(26)}` })).toMatchObject({
      isError: true,
      text: expect.stringContaining("unknown"),
    });
  });

  test("keeps one worktree and what is always allowed for a handle, from a first call that asks", async () => {
    const workspace = temporaryRepository();
    const { url } = await startHttpServer(["--workspace", workspace, "--worktree"], {
      XDG_STATE_HOME: temporaryDirectory(),
    });
    let questions = 0;
    const answer = () => ({ action: "accept", content: { decision: ++questions && "always" } });
    const { bash } = await connect("v2-sessionless", url, { answer });
    const { session } = (await bash("touch a")).structuredContent;
    expect((await bash("touch b; ls; git branch | wc -l", { session })).text).toMatch(/^README.md\na\nb\n2\n/);
    expect(questions).toBe(1);
  });

  test("makes room by closing a shell whose handle never came back", async () => {
    const { bash } = await connect("v2-sessionless", (await startHttpServer(["--max-sessions", "2"])).url);
    const { session } = (await bash("touch kept")).structuredContent;
    await bash("true", { session });
    for (let call = 0; call < 3; call++) expect((await bash("true")).isError).toBe(false);
    expect((await bash("ls", { session })).text).toMatch(/^kept/);
  });

  test("accepts its public names, and says that it is healthy to anybody", async () => {
    const { url } = await startHttpServer(["--public-host", "Shell.example"]);
    expect([await post(url, { host: "shell.example:443" }), await post(url, { host: "other.example" })]).toEqual([
      200, 403,
    ]);
    expect((await fetch(new URL("/health", url))).status).toBe(200);
  });

  test("does not listen beyond loopback without a token of the user's", async () => {
    const { child } = startCli(["mcp", "--http", "0", "--host", "0.0.0.0", "--public-host", "a.example"], {
      NACRE_TOKEN: "",
    });
    expect(await printed(child.stderr, /needs a token in NACRE_TOKEN/)).toBeTruthy();
  });

  test("drains: it lets a call finish, and turns new ones away", async () => {
    const workspace = temporaryDirectory();
    const { url, child, exited } = await startHttpServer(["--workspace", workspace, "--yes", "--drain-secs", "30"]);
    const answer = (await connect("v2-sessionless", url)).bash(
      "touch up; until [ -e go ]; do sleep .05; done; echo whole",
    );
    await expect.poll(() => existsSync(join(workspace, "up")), PATIENTLY).toBe(true);
    child.kill("SIGTERM");
    await expect.poll(async () => (await fetch(new URL("/health", url))).status, PATIENTLY).toBe(503);
    expect(await post(url)).toBe(503);
    writeFileSync(join(workspace, "go"), "");
    expect([(await answer).text, await exited]).toEqual([expect.stringMatching(/^whole/), [0, null]]);
  });

  test("checks the token, Host, Origin and size", async () => {
    const { url } = await startHttpServer();
    expect(await post(url, { authorization: "Bearer wrong" })).toBe(401);
    expect(await post(url, { host: "example.com" })).toBe(403);
    expect(await post(url, { origin: "https://example.com" })).toBe(403);
    expect(await post(url, {}, " ".repeat(5_000_000))).toBe(413);
    expect(await post(url, {}, "{")).toBe(400);
    expect(await post(url, { "mcp-session-id": "gone" })).toBe(404);
    expect(await post(url)).toBe(200);
  });

  test("caps sessions, and frees those that are idle", async () => {
    const { url } = await startHttpServer(["--max-sessions", "1", "--idle-secs", "2"]);
    expect([await post(url), await post(url)]).toEqual([200, 503]);
    await expect.poll(() => post(url), { ...PATIENTLY, interval: 250 }).toBe(200);
  });

  test.each(CLIENTS)("answers a call of a %s client that SIGTERM interrupts", async (kind) => {
    const workspace = temporaryDirectory();
    const { url, child } = await startHttpServer(["--workspace", workspace, "--yes"]);
    const answer = (await connect(kind, url, named())).bash("echo begun; touch up; sleep 30");
    await expect.poll(() => existsSync(join(workspace, "up")), PATIENTLY).toBe(true);
    child.kill("SIGTERM");
    expect((await answer).text).toMatch(/^begun\nExit code 130/);
  });

  test("stops cleanly on SIGTERM, leaving no process", async () => {
    const { url, child, exited } = await startHttpServer(["--workspace", temporaryDirectory(), "--yes"]);
    const { bash, call } = await connect("v2", url);
    const { jobId } = (await bash("sh -c 'echo pid $$; exec sleep 30'", { run_in_background: true })).structuredContent;
    const pid = Number(/pid (\d+)/.exec((await call("job_output", { shell_id: jobId, wait_for: "pid" })).text)[1]);
    child.kill("SIGTERM");
    expect(await exited).toEqual([0, null]);
    expect(isRunning(pid)).toBe(false);
  });
});
