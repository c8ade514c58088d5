import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { type Header, isHeader } from "../../kernel/network.ts";
import type { Body } from "./body.ts";
import type { Plan } from "./plan.ts";
import { type Target, urlDecode } from "./target.ts";

export const CURL_VERSION = "7.88.1";

/** One request on the way to a URL's answer. */
export interface Hop {
  readonly target: Target;
  readonly method: string;
  readonly body: Body | undefined;
  readonly referer: Bytes | undefined;
  /** Whether it goes to the origin that the script named, which alone gets the script's credentials. */
  readonly trusted: boolean;
}

export function headersFor(plan: Plan, hop: Hop, resumeAt: number): Header[] {
  const { options, process, overridden } = plan;
  const range = resumeAt > 0 ? `${resumeAt}-` : options.range?.replace(/^\d+$/, "$&-");
  const own = (candidates: [Bytes, Bytes | false | undefined][]): Header[] =>
    candidates.flatMap(([name, value]) =>
      value && !overridden.includes(name.toLowerCase()) ? [[name, value] as const] : [],
    );
  return [
    ...own([
      ["Authorization", authorization(plan, hop)],
      ["Range", range && `bytes=${range}`],
      ["User-Agent", options.userAgent ?? process.system.network?.userAgent ?? `curl/${CURL_VERSION}`],
      ["Accept", "*/*"],
      ["Accept-Encoding", options.compressed && "deflate, gzip, br"],
      ["Referer", hop.referer],
      ["Cookie", cookies(plan, hop)],
    ]),
    ...plan.headers
      .filter((header) => hop.trusted || !isHeader(header, "authorization", "proxy-authorization", "cookie", "host"))
      .map((header) => withBoundary(header, hop.body)),
    ...own([["Content-Type", hop.body?.type]]),
  ];
}

function authorization({ options }: Plan, { target: { url }, trusted }: Hop): Bytes | undefined {
  if (trusted && options.bearer !== undefined) return `Bearer ${options.bearer}`;
  const inUrl = url.username || url.password ? `${urlDecode(url.username)}:${urlDecode(url.password)}` : undefined;
  const user = (trusted ? options.user : undefined) ?? inUrl;
  return user && `Basic ${toBuffer(user.includes(":") ? user : `${user}:`).toString("base64")}`;
}

function cookies({ options, jar }: Plan, { target, trusted }: Hop): Bytes {
  const typed = trusted ? options.cookie.filter((text) => text.includes("=")).join(";") : "";
  return [...(jar?.pairsFor(target.url) ?? []), typed].filter(Boolean).join("; ");
}

/** A form cannot be read without its boundary, whatever type the script gives it. */
function withBoundary(header: Header, body: Body | undefined): Header {
  const boundary = /; boundary=.*/.exec(body?.type ?? "");
  return boundary && isHeader(header, "content-type") ? [header[0], header[1] + boundary[0]] : header;
}

export function formatHead(firstLine: Bytes, headers: readonly Header[]): Bytes {
  return `${firstLine}\r\n${headers.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`;
}
