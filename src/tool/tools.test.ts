import { describe, expect, test } from "vitest";
import { session, temporaryDirectory } from "../../test/support/run.ts";

describe("input", () => {
  test.each([
    [0, { command: "  " }, "The command is empty"],
    [0, {}, '"command" is required'],
    [0, { command: "ls", working_directory: "x" }, 'did you mean "working_dir"?'],
    [0, { command: "ls", timeout: "soon" }, '"timeout" must be a number'],
    [0, { command: "ls", working_dir: "/nowhere" }, "cannot use /nowhere as the working directory"],
    [1, { shell_id: "9" }, 'There is no job with the ID "9"'],
    [2, { shell_id: 9 }, "There are no jobs"],
  ])("tool %d explains what is wrong with %j", async (index, input, message) => {
    const { tools } = await session();
    expect(await tools[index].call(input)).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  });

  test("null, an empty string and 0 mean that an optional field was left out", async () => {
    const [bash] = (await session()).tools;
    const input = { command: "echo hi", working_dir: "", timeout: 0, description: null, auto_background_after: 0 };
    expect((await bash.call(input)).text).toBe("hi\n\n<cwd>/home/agent</cwd>");
  });

  test("working_dir may begin with ~", async () => {
    const [bash] = (await session({ cwd: "/tmp", files: { "/home/agent/d/f": "" } })).tools;
    expect((await bash.call({ command: "ls", working_dir: "~/d" })).text).toBe("f\n\n<cwd>/home/agent/d</cwd>");
  });

  test("Claude's names can be used", async () => {
    const { tools } = await session({ toolNames: "claude" });
    expect(tools.map(({ name }) => name)).toEqual(["Bash", "BashOutput", "KillShell", "BashInput"]);
    const { text, jobId } = await tools[0].call({ command: "sleep 30", auto_background_after: 0.01 });
    expect(text).toContain("BashOutput");
    expect((await tools[1].call({ bash_id: jobId })).text).toContain("running");
  });
});

describe("jobs", () => {
  test("one that fails at once gives its failure in place of an ID", async () => {
    const [bash] = (await session()).tools;
    const { text, isError } = await bash.call({ command: "echo no port >&2; exit 4", run_in_background: true });
    expect({ text, isError }).toEqual({ text: "no port\nExit code 4\n\n<cwd>/home/agent</cwd>", isError: true });
  });

  test("a filter hides lines and loses none", async () => {
    const bash = await session();
    const job = bash.start("printf 'ok 1\\nERROR 2\\nok 3\\n'");
    const read = async (input) =>
      (await bash.tools[1].call({ shell_id: job.id, wait: true, ...input })).text.split("\n").slice(1);
    expect(await read({ filter: "^ERR" })).toEqual(["ERROR 2"]);
    expect(await read({})).toEqual(["ok 1", "ok 3"]);
    expect(await read({})).toEqual(["no new output"]);
    expect(await read({ from_start: true })).toEqual(["ok 1", "ERROR 2", "ok 3"]);
  });

  test("wait_for finds a line that came with the ID, and every wait is bounded", async () => {
    const [bash, output] = (await session({ autoBackgroundSecs: 0.2 })).tools;
    const { jobId } = await bash.call({ command: "printf 'listening on 3000'; sleep 30" });
    expect((await output.call({ shell_id: jobId, wait_for: "on \\d+" })).text).toContain("Matched: listening on 3000");
    expect((await output.call({ shell_id: jobId, wait_for: "never", timeout: 1e9 })).text).toContain("No line matched");
    expect((await output.call({ shell_id: jobId, wait: true })).text).toContain("The wait ran out");
    expect(await output.call({ shell_id: jobId, filter: "(" })).toMatchObject({ isError: true });
    expect((await output.call({})).text).toMatch(/ID \d+ \(printf .*\): running/);
  });

  test("a pattern that backtracks cannot hang a read", async () => {
    const bash = await session();
    const job = bash.start("printf 'a%.0s' {1..200}; echo '!'");
    expect((await bash.tools[1].call({ shell_id: job.id, wait: true, filter: "^(a+)+$" })).text).toContain(
      "no new output",
    );
  });

  test("what & left running is announced with its own failure", async () => {
    const bash = await session();
    const { jobId } = await bash.tools[0].call({ command: "mkfifo go; (read -r < go; exit 4) & echo started" });
    await bash.exec("echo > go");
    expect((await bash.tools[1].call({ shell_id: jobId, wait: true })).text).toContain("exited with code 4");
  });

  test("one that was stopped in silence is not said to have output", async () => {
    const bash = await session();
    await bash.start("sleep 30").kill();
    expect((await bash.tools[0].call({ command: "true" })).text).toMatch(/has ended: .*killed\.\n/);
  });

  test("a call that has become a job outlives its caller's signal", async () => {
    const bash = await session();
    const controller = new AbortController();
    const { jobId } = await bash.tools[0].call(
      { command: "sleep 30", auto_background_after: 0.01 },
      { signal: controller.signal },
    );
    controller.abort();
    await bash.exec("sleep 0.02");
    expect(bash.jobs.get(jobId).status).toBe("running");
  });
});

describe("the description", () => {
  const describeWith = async (options) => (await session(options)).tools[0].description;

  test("of a sandbox lists its commands, mounts, network and limits", async () => {
    const plain = await describeWith({});
    expect(plain).toMatch(/ awk .*There is no network.*fresh shell.*30 s, 10000000 commands/s);
    expect(plain).not.toMatch(/ curl |git commit|Banned|becomes a background job/);
    const configured = await describeWith({
      shared: true,
      customCommands: { deploy: () => 0 },
      filesystem: { mounts: [{ path: "/docs", backend: { kind: "read_only", inner: { kind: "memory" } } }] },
      network: { policy: { allow: [{ protocol: "https", hostname: "*.example.com" }], methods: ["GET"] } },
    });
    expect(configured).toMatch(/ deploy\n.*\/docs \(read-only\).*https:\/\/\*\.example\.com \(GET\).*carry over/s);
  });

  test("promises no built-in curl to the system engine", async () => {
    const options = { workspace: temporaryDirectory(), network: { policy: { allow: [{ hostname: "localhost" }] } } };
    expect(await describeWith(options)).toContain("curl reaches only");
    expect(await describeWith({ ...options, engine: "system" })).not.toContain("curl reaches only");
  });

  test("of a workspace names the bans and teaches git", async () => {
    const workspace = temporaryDirectory();
    const description = await describeWith({ workspace, policy: { unban: ["ssh"], deny: ["git push"] } });
    expect(description).toMatch(/Banned.*sudo.*after 60 s becomes a background job.*git commit -m "\$\(cat <<'EOF'/s);
    expect(description).toContain("git push");
    expect(description).not.toMatch(/\bssh\b/);
  });
});

test("every description stays under 2,048 characters, whatever the options", async () => {
  const many = (make) => Array.from({ length: 60 }, (_, index) => make(`name-${index}-${"x".repeat(index)}`));
  const run = () => 0;
  const extras = {
    shared: true,
    toolNames: "claude-agent",
    limits: { maxExecutionTimeSecs: 123_456, maxCommandCount: 1e15, maxLoopIterations: 1e15 },
    customCommands: Object.fromEntries(many((name) => [name, { description: "Long. ".repeat(500), run }])),
    filesystem: { mounts: many((name) => ({ path: `/mnt/${name}`, backend: { kind: "memory" } })) },
    network: { policy: { allow: many((name) => ({ hostname: `${name}.test` })), methods: many((name) => name) } },
    policy: { deny: many((name) => name) },
  };
  const places = [{}, { cwd: "/deep".repeat(500) }, { workspace: temporaryDirectory() }];
  const choices = [{}, { policy: true }, extras, ...Object.entries(extras).map((entry) => Object.fromEntries([entry]))];
  for (const options of places.flatMap((place) => choices.map((choice) => ({ ...place, ...choice })))) {
    const { tools } = await session(options);
    for (const { description } of tools) expect(description.length).toBeLessThan(2048);
    expect(tools[0].description).toContain(tools[3].name);
  }
});

test.each([{}, { policy: true }])("the model is told of the app's commands with %j", async (options) => {
  const customCommands = { plain: () => 0, deploy: { description: "deploy ENV: ships the build", run: () => 0 } };
  const [{ description }] = (await session({ ...options, customCommands })).tools;
  expect(description).toMatch(/jq.*plain, deploy \(deploy ENV: ships the build\)/s);
});

test("numbers and booleans may come as strings", async () => {
  const [shell] = (await session()).tools;
  const { result } = await shell.call({ command: "sleep 9", timeout: "20", run_in_background: "false" });
  expect(result.status).toBe("timeout");
  expect((await shell.call({ command: "true", timeout: "soon" })).text).toMatch(/^Invalid input.*timeout/);
});

test("a refusal opens with its reason", async () => {
  const [shell] = (await session({ policy: true })).tools;
  expect((await shell.call({ command: "sudo true" })).text).toMatch(/^Exit code 126: denied/);
});

test("the Claude Agent SDK's names take a task_id", async () => {
  const [shell, output, stop] = (await session({ toolNames: "claude-agent" })).tools;
  expect([shell.name, output.name, stop.name]).toEqual(["Bash", "TaskOutput", "TaskStop"]);
  const { jobId } = await shell.call({ command: "sleep 9", auto_background_after: 0.01 });
  expect((await output.call({ task_id: jobId })).text).toContain("running");
  expect((await stop.call({ task_id: jobId })).text).toContain("was killed");
});
