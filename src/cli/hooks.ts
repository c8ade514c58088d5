import { resolve } from "node:path";
import { isRecord } from "../base/shape.ts";
import type { Check } from "../session/options/options.ts";

type Payload = Record<string, unknown>;

/** The script that another agent is about to run. */
export interface HookRequest {
  readonly script: string;
  /** Where it will run. */
  readonly cwd: string;
  /** The agent's project, which counts as the workspace. */
  readonly root: string;
}

/** One agent's hook protocol. */
export interface Hook {
  /** Gives nothing for a payload about another tool or event. */
  read(payload: Payload): HookRequest | undefined;
  /** An empty answer leaves the decision to the agent. */
  answer(verdict: Check["verdict"], reason: string, payload: Payload): object;
}

const claude: Hook = {
  read: (payload) => toolRequest(payload, process.env.CLAUDE_PROJECT_DIR),
  answer(verdict, reason, payload) {
    // The verdict is about the script, and "allow" would also let it leave Claude's sandbox.
    if (verdict === "allow" && isRecord(payload.tool_input) && payload.tool_input.dangerouslyDisableSandbox) return {};
    if (payload.hook_event_name !== "PermissionRequest") return preToolUse(verdict, reason);
    if (verdict === "ask") return {};
    const decision = verdict === "deny" ? { behavior: "deny", message: reason } : { behavior: "allow" };
    return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
  },
};

/**
 * Codex takes any answer to PreToolUse but "deny" for a failed hook. Its payload leaves out the call's own directory,
 * and its PermissionRequest may be about leaving its sandbox, so "allow" would vouch for more than was judged.
 */
const codex: Hook = {
  read: (payload) => toolRequest(payload, undefined),
  answer: (verdict, reason, payload) => (verdict === "deny" ? claude.answer(verdict, reason, payload) : {}),
};

const crush: Hook = {
  read: (payload) => toolRequest(payload, process.env.CRUSH_PROJECT_DIR),
  answer: (verdict, reason) => (verdict === "ask" ? {} : { decision: verdict, reason }),
};

const cursor: Hook = {
  read(payload) {
    const roots = Array.isArray(payload.workspace_roots) ? payload.workspace_roots.map(pathIn) : [];
    if ("tool_name" in payload) return toolRequest(payload, roots[0]);
    if ((payload.hook_event_name ?? "beforeShellExecution") !== "beforeShellExecution") return undefined;
    const root = resolve(roots[0] ?? pathIn(payload.cwd) ?? ".");
    return { script: scriptIn(payload), cwd: resolve(root, pathIn(payload.cwd) ?? "."), root };
  },
  answer(verdict, reason, payload) {
    // Only beforeShellExecution can ask.
    if (verdict === "ask" && "tool_name" in payload) return {};
    return { permission: verdict, ...(verdict !== "allow" && { user_message: reason, agent_message: reason }) };
  },
};

const HOOKS = new Map(Object.entries({ claude, cursor, codex, crush }));

export function hookFor(agent: string): Hook {
  const hook = HOOKS.get(agent);
  if (!hook) throw new Error(`--hook needs one of ${[...HOOKS.keys()].join(", ")}, not "${agent}"`);
  return hook;
}

export function parsePayload(text: string): Payload {
  let payload: unknown;
  try {
    payload = JSON.parse(text);
  } catch {
    // Reported below.
  }
  if (!isRecord(payload)) throw new Error("--hook needs the agent's JSON object on stdin");
  return payload;
}

function toolRequest(payload: Payload, project: string | undefined): HookRequest | undefined {
  if (typeof payload.tool_name !== "string") throw new Error('the hook\'s input has no "tool_name"');
  const event = String(payload.hook_event_name ?? payload.event ?? "PreToolUse");
  if (!/^(bash|shell)$/i.test(payload.tool_name) || !/^(PreToolUse|PermissionRequest)$/i.test(event)) return undefined;
  const input = isRecord(payload.tool_input) ? payload.tool_input : {};
  const start = resolve(pathIn(payload.cwd) ?? (project || "."));
  const own = pathIn(input.working_dir) ?? pathIn(input.working_directory) ?? pathIn(input.workdir);
  return { script: scriptIn(input), cwd: resolve(start, own ?? "."), root: project || start };
}

function scriptIn({ command }: Payload): string {
  if (typeof command !== "string") throw new Error('the hook\'s input has no "command"');
  return command;
}

function pathIn(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function preToolUse(permissionDecision: Check["verdict"], permissionDecisionReason: string): object {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}
