import { existsSync } from "node:fs";
import { join } from "node:path";
import { Agent, Runner, RunState } from "@openai/agents-core";
import { expect, test, vi } from "vitest";
import { openaiShellTools, openaiTools, runResponsesCall } from "../../src/adapters/openai.ts";
import { openaiModel, shellCall } from "../support/models.mjs";
import { session, temporaryDirectory } from "../support/run.ts";

const runner = new Runner({ tracingDisabled: true });
const functionCall = (command) => ({
  type: "function_call",
  callId: "call-1",
  name: "bash",
  arguments: JSON.stringify({ command }),
});
const scriptedAgent = (tools, call) => new Agent({ name: "scripted", tools, model: openaiModel(call) });

test("the shell tool gives each command's streams and outcome", async () => {
  const call = shellCall("echo out; echo err >&2; exit 2", "echo so far; sleep 30", "echo never");
  call.action.timeoutMs = 300;
  const { history, finalOutput } = await runner.run(scriptedAgent(openaiShellTools(await session()), call), "go");
  expect(finalOutput).toBe("done");
  expect(history.at(-2).output).toMatchObject([
    { stdout: "out\n", stderr: "err\n", outcome: { type: "exit", exitCode: 2 } },
    { stdout: "so far\n", outcome: { type: "timeout" } },
  ]);
});

test("a function tool gives its text, and stops with the run", async () => {
  const stopped = vi.fn();
  const controller = new AbortController();
  const hang = ({ signal }) => {
    signal.addEventListener("abort", stopped);
    controller.abort();
    return new Promise(() => {});
  };
  const tools = openaiTools(await session({ customCommands: { hang } }));
  const { history } = await runner.run(scriptedAgent(tools, functionCall("echo hi")), "go");
  expect(history.at(-2).output.text).toBe("hi\n\n<cwd>/home/agent</cwd>");
  await expect(
    runner.run(scriptedAgent(tools, functionCall("hang")), "go", { signal: controller.signal }),
  ).rejects.toThrow();
  expect(stopped).toHaveBeenCalled();
});

test.each([
  ["shell", openaiShellTools, shellCall],
  ["function", openaiTools, functionCall],
])("a %s call waits for approval, also when the run is saved and taken up again", async (_, toolsFor, callFor) => {
  const workspace = temporaryDirectory();
  const bash = await session({ workspace });
  const agent = scriptedAgent(toolsFor(bash), callFor("touch made"));
  const saved = (await runner.run(agent, "go")).state.toString();
  for (const verdict of ["reject", "approve"]) {
    expect(existsSync(join(workspace, "made"))).toBe(false);
    const state = await RunState.fromString(agent, saved);
    state[verdict](state.getInterruptions()[0]);
    await runner.run(agent, state);
  }
  expect(existsSync(join(workspace, "made"))).toBe(true);
});

test("calls of the Responses API are answered in its own spelling", async () => {
  const bash = await session();
  const action = { commands: ["seq 100"], timeout_ms: null, max_output_length: 8 };
  expect(await runResponsesCall(bash, { type: "shell_call", call_id: "1", action })).toEqual({
    type: "shell_call_output",
    call_id: "1",
    max_output_length: 8,
    output: [
      { stdout: "1\n2\n\n[284 characters left out]\n100\n", stderr: "", outcome: { type: "exit", exit_code: 0 } },
    ],
  });
  const { output } = await runResponsesCall(bash, {
    type: "function_call",
    call_id: "2",
    name: "bash",
    arguments: "{",
  });
  expect(output).toContain("not JSON");
});

test("a command that outlasts autoBackgroundSecs is no success, and the next does not start", async () => {
  const bash = await session({ autoBackgroundSecs: 0.05 });
  const answer = async (action) => (await runResponsesCall(bash, { type: "shell_call", call_id: "1", action })).output;
  expect(await answer({ commands: ["sleep 30", "touch next"] })).toMatchObject([
    { stdout: expect.stringContaining("Background shell ID"), outcome: { type: "timeout" } },
  ]);
  expect((await bash.exec("ls")).stdout).toBe("");
  expect(await answer({ commands: ["sleep 0.2; exit 3", "echo next"], timeout_ms: 20_000 })).toMatchObject([
    { outcome: { type: "exit", exit_code: 3 } },
    { stdout: "next\n" },
  ]);
});

test("a local_shell_call keeps its words apart, with its directory and variables", async () => {
  const command = ["bash", "-c", 'echo "$PWD $WHO $0"', "a; b"];
  const action = { type: "exec", command, env: { WHO: "it's me" }, working_directory: "/tmp", timeout_ms: null };
  const call = { type: "local_shell_call", id: "lsh_1", call_id: "call-1", status: "completed", action };
  expect(await runResponsesCall(await session(), call)).toEqual({
    type: "local_shell_call_output",
    id: "call-1",
    call_id: "call-1",
    output: "/tmp it's me a; b\n\n<cwd>/tmp</cwd>",
  });
});
