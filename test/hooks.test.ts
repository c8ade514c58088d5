import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, temporaryDirectory } from "./support/run.ts";

function hook(agent, payload, ...flags) {
  const env = { ...process.env, CLAUDE_PROJECT_DIR: "", CRUSH_PROJECT_DIR: "" };
  const options = { cwd: temporaryDirectory(), env };
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [CLI, "check", "--hook", agent, ...flags],
      options,
      (error, stdout, stderr) => resolve(error ? { status: error.code, stderr } : JSON.parse(stdout)),
    );
    child.stdin.end(typeof payload === "string" ? payload : JSON.stringify(payload));
  });
}

const toolUse = (command, cwd) => ({ hook_event_name: "PreToolUse", cwd, tool_name: "Bash", tool_input: { command } });
const banned = expect.stringContaining("sudo");
const decided = (permissionDecision, permissionDecisionReason = expect.any(String)) => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
});
const told = (permission, message) => ({ permission, user_message: message, agent_message: message });

test.each([
  ["claude", toolUse, [decided("allow"), decided("ask"), decided("deny", banned)]],
  ["codex", toolUse, [{}, {}, decided("deny", banned)]],
  [
    "cursor",
    (command, cwd) => ({ hook_event_name: "beforeShellExecution", command, cwd: "", workspace_roots: [cwd] }),
    [{ permission: "allow" }, told("ask", expect.stringContaining("touch")), told("deny", banned)],
  ],
  [
    "crush",
    (command, cwd) => ({ event: "PreToolUse", cwd, tool_name: "bash", tool_input: { command } }),
    [{ decision: "allow", reason: expect.any(String) }, {}, { decision: "deny", reason: banned }],
  ],
])("%s is answered in its own protocol, and nothing runs", async (agent, payload, answers) => {
  const cwd = temporaryDirectory({ "a.txt": "" });
  const scripts = [`cat ${join(cwd, "a.txt")}`, "touch made", "sudo true"];
  expect(await Promise.all(scripts.map((script) => hook(agent, payload(script, cwd))))).toEqual(answers);
  expect(existsSync(join(cwd, "made"))).toBe(false);
});

test("the call's own directory counts, and another tool is left alone", async () => {
  const [cwd, elsewhere] = [temporaryDirectory(), temporaryDirectory({ "a.txt": "" })];
  const tool_input = { command: "cat a.txt", working_dir: elsewhere };
  expect(await hook("crush", { event: "PreToolUse", cwd, tool_name: "bash", tool_input })).toEqual({});
  expect(await hook("claude", { ...toolUse("", cwd), tool_name: "Read" })).toEqual({});
});

test("leaving Claude's sandbox is left to Claude", async () => {
  const tool_input = { command: "ls", dangerouslyDisableSandbox: true };
  expect(await hook("claude", { ...toolUse("", temporaryDirectory()), tool_input })).toEqual({});
});

test("auto mode does not vouch for another agent's shell", async () => {
  expect(await hook("claude", toolUse("touch made", temporaryDirectory()), "--auto")).toEqual(decided("ask"));
});

test("input that cannot be read blocks the call", async () => {
  expect(await hook("claude", "ls")).toEqual({ status: 2, stderr: expect.stringContaining("JSON") });
  expect(await hook("cursor", {})).toEqual({ status: 2, stderr: expect.stringContaining("command") });
});
