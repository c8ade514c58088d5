import type { Bytes } from "../../base/bytes.ts";
import { findHeader, type Header } from "../../kernel/network.ts";
import type { Attempt } from "./attempt.ts";
import { EXIT } from "./errors.ts";
import type { Plan } from "./plan.ts";
import { showTarget } from "./target.ts";

/** A number is printed as `text` has it, and in JSON as it is. */
type Value = Bytes | undefined | number | { readonly number: number; readonly text: Bytes };

const ESCAPES = new Map([
  ["%%", "%"],
  ["\\n", "\n"],
  ["\\r", "\r"],
  ["\\t", "\t"],
]);

/** Prints the format of `-w`. */
export async function writeOut({ process }: Plan, format: Bytes, attempt: Attempt): Promise<void> {
  const variables = variablesOf(attempt);
  const headers = attempt.response?.headers ?? [];
  let fd = 1;
  for (const [token, name, header] of format.matchAll(/%\{([^{}]*)\}|%header\{([^{}]*)\}|%%|\\.|[^%\\]+|./gs)) {
    let text: Bytes = "";
    if (header !== undefined) text = findHeader(headers, header) ?? "";
    else if (name === undefined) text = ESCAPES.get(token) ?? token;
    else if (name === "onerror" && !attempt.error) return;
    else if (name === "stdout" || name === "stderr") fd = name === "stdout" ? 1 : 2;
    else if (name === "json") text = variablesAsJson(variables);
    else if (name === "header_json") text = headersAsJson(headers);
    else if (variables.has(name)) text = show(variables.get(name));
    else if (name !== "onerror") await process.warn(`unknown --write-out variable: '${name}'`);
    await (fd === 1 ? process.stdout.write(text) : process.printError(text));
  }
}

function variablesOf(attempt: Attempt): Map<string, Value> {
  const { response, hop, error, sizes, times, connection, task } = attempt;
  const status = { number: response?.status ?? 0, text: String(response?.status ?? "000") };
  const time = (moment: Parameters<typeof times.get>[0]): Value => {
    const seconds = (times.get(moment) ?? 0).toFixed(6);
    return { number: Number(seconds), text: seconds };
  };
  const speed = (size: number): number => Math.floor(size / (times.get("ended") || 1));
  return new Map<string, Value>([
    ["content_type", findHeader(response?.headers ?? [], "content-type")],
    ["errormsg", error?.message],
    ["exitcode", error?.code ?? 0],
    ["filename_effective", attempt.destination.path],
    ["http_code", status],
    ["http_connect", { number: 0, text: "000" }],
    ["http_version", response?.version.replace("1.0", "1") ?? "0"],
    ["local_ip", connection?.local.address],
    ["local_port", connection?.local.port ?? 0],
    ["method", hop?.method],
    ["num_connects", attempt.connects],
    ["num_headers", response?.headers.length ?? 0],
    ["num_redirects", attempt.redirects],
    ["redirect_url", attempt.pending && showTarget(attempt.pending)],
    ["referer", hop?.referer],
    ["remote_ip", connection?.remote.address],
    ["remote_port", connection?.remote.port ?? 0],
    ["response_code", status],
    ["scheme", hop?.target.url.protocol.slice(0, -1).toUpperCase()],
    ["size_download", response?.received ?? 0],
    ["size_header", sizes.header],
    ["size_request", sizes.request],
    ["size_upload", sizes.upload],
    ["speed_download", speed(response?.received ?? 0)],
    ["speed_upload", speed(sizes.upload)],
    ["ssl_verify_result", error?.code === EXIT.certificate ? 1 : 0],
    ["time_appconnect", time("secured")],
    ["time_connect", time("connected")],
    ["time_namelookup", time("resolved")],
    ["time_pretransfer", time("sending")],
    ["time_redirect", time("redirected")],
    ["time_starttransfer", time("answered")],
    ["time_total", time("ended")],
    ["url", task.url],
    ["url_effective", hop ? showTarget(hop.target) : task.url],
    ["urlnum", task.index],
  ]);
}

function show(value: Value): Bytes {
  return typeof value === "object" ? value.text : String(value ?? "");
}

function variablesAsJson(variables: Map<string, Value>): Bytes {
  const entries = [...variables].map(([name, value]) => [
    name,
    typeof value === "object" ? value.number : (value ?? null),
  ]);
  return JSON.stringify(Object.fromEntries(entries));
}

function headersAsJson(headers: readonly Header[]): Bytes {
  const values = new Map<string, Bytes[]>();
  for (const [name, value] of headers)
    values.set(name.toLowerCase(), [...(values.get(name.toLowerCase()) ?? []), value]);
  return `{${[...values].map(([name, all]) => `${JSON.stringify(name)}:${JSON.stringify(all)}`).join(",\n")}\n}`;
}
