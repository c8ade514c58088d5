import { type Bytes, decode } from "../../base/bytes.ts";
import { CurlError, EXIT } from "./errors.ts";

/** Where a request goes. The query is kept as it was typed, which `URL` would not do. */
export interface Target {
  readonly url: URL;
  /** With its `?`, or empty. */
  readonly query: Bytes;
}

export function parseTarget(text: Bytes): Target {
  if (/[\0- \x7f]/.test(text)) throw malformed();
  return resolve(/^[a-z][a-z\d+.-]*:\//i.test(text) ? text : `http://${text}`);
}

export function redirectTarget(location: Bytes, from: Target): Target {
  const escaped = location.replace(/[\0- \x7f-\xff]/g, percentEscape);
  return resolve(escaped, from);
}

function resolve(text: Bytes, base?: Target): Target {
  if (!URL.canParse(decode(text), base?.url.href)) throw malformed();
  const url = new URL(decode(text), base?.url);
  return { url, query: /^[^?#]*(\?[^#]*)/.exec(text)?.[1] ?? url.search };
}

function malformed(): CurlError {
  return new CurlError(EXIT.malformedUrl, "URL using bad/illegal format or missing URL");
}

export function withQuery(target: Target, addition: Bytes): Target {
  if (addition === "") return target;
  if (/[\0- \x7f]/.test(addition)) throw malformed();
  return { url: target.url, query: target.query.length > 1 ? `${target.query}&${addition}` : `?${addition}` };
}

export function showTarget({ url, query }: Target): Bytes {
  return url.href.replace(/[?#].*/s, "") + query + url.hash;
}

export function urlEncode(data: Bytes): Bytes {
  return data.replace(/[^\w.~-]/g, percentEscape);
}

export function urlDecode(text: string): Bytes {
  return text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

export function percentEscape(byte: Bytes): Bytes {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** Holds a URL to a list such as `=https` or `-all,+https`. */
export function checkProtocol({ url }: Target, list: Bytes | undefined): void {
  const scheme = url.protocol.slice(0, -1);
  let enabled = true;
  for (const entry of list?.toLowerCase().split(",") ?? []) {
    const isNamed = ["all", scheme].includes(entry.replace(/^[=+-]/, ""));
    if (isNamed) enabled = !entry.startsWith("-");
    else if (entry.startsWith("=")) enabled = false;
  }
  if (!enabled) throw new CurlError(EXIT.protocol, `Protocol "${scheme}" not supported or disabled in libcurl`);
}
