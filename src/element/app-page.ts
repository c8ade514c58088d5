// The page of the MCP App. Its host, an MCP client, speaks JSON-RPC to it with postMessage.
import "./index.ts";
import { make } from "./dom.ts";
import type { RunStatus } from "./index.ts";

const PROTOCOL_VERSION = "2026-01-26";
const INITIALIZE_ID = "initialize";
const METHOD_NOT_FOUND = -32601;

interface HostContext {
  readonly theme?: string;
}

interface ToolInput {
  readonly arguments?: { readonly command?: string; readonly description?: string };
}

interface ToolResult {
  readonly content?: readonly { readonly text?: string }[];
  readonly isError?: boolean;
  readonly structuredContent?: {
    readonly status?: RunStatus;
    readonly exitCode?: number;
    readonly durationMs?: number;
  };
}

interface Message {
  readonly jsonrpc?: string;
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: HostContext & ToolInput & ToolResult;
  readonly result?: { readonly hostContext?: HostContext };
}

const run = document.body.appendChild(make("nacre-run"));

function post(message: object): void {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function receive({ id, method, params = {}, result }: Message): void {
  switch (method) {
    case undefined:
      if (id === INITIALIZE_ID && result) begin(result.hostContext ?? {});
      break;
    case "ui/notifications/host-context-changed":
      adopt(params);
      break;
    case "ui/notifications/tool-input-partial":
    case "ui/notifications/tool-input":
      Object.assign(run, { command: params.arguments?.command, description: params.arguments?.description });
      break;
    case "ui/notifications/tool-result":
      showResult(params);
      break;
    case "ui/notifications/tool-cancelled":
      run.status = "interrupted";
      break;
    case "ping":
    case "ui/resource-teardown":
      post({ id, result: {} });
      break;
    default:
      if (id !== undefined) post({ id, error: { code: METHOD_NOT_FOUND, message: "Method not found" } });
  }
}

function begin(context: HostContext): void {
  adopt(context);
  post({ method: "ui/notifications/initialized" });
  new ResizeObserver(() => {
    post({
      method: "ui/notifications/size-changed",
      params: { height: Math.ceil(run.getBoundingClientRect().height) },
    });
  }).observe(run);
}

function adopt({ theme }: HostContext): void {
  if (!theme) return;
  run.setAttribute("theme", theme);
  // A frame is transparent only while its scheme is its host's.
  document.documentElement.style.colorScheme = theme;
}

function showResult({ content = [], isError, structuredContent = {} }: ToolResult): void {
  const { status = isError ? "denied" : "exited", exitCode = isError || status === "running" ? undefined : 0 } =
    structuredContent;
  // The text is the model's. The header shows the exit code, and the directory is of no use here.
  const text = content.map((block) => block.text ?? "").join("\n");
  const output = text.replace(/\n*<cwd>.*<\/cwd>(\n\nPass session: .*)?$/, "").replace(/\nExit code \d+$/, "");
  const { durationMs } = structuredContent;
  Object.assign(run, { status: status === "running" ? "background" : status, exitCode, durationMs, output });
}

addEventListener("message", ({ source, data }: MessageEvent<Message | null>) => {
  if (source === parent && data?.jsonrpc === "2.0") receive(data);
});
post({
  id: INITIALIZE_ID,
  method: "ui/initialize",
  params: { appInfo: { name: "nacre-run", version: "1" }, appCapabilities: {}, protocolVersion: PROTOCOL_VERSION },
});
