import { findHeader, type Header, type HttpRequest, isHeader, NetworkError } from "../kernel/network.ts";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const FIELD_VALUE = /^[\t -~\x80-\xff]*$/;

/**
 * The headers that go out. The framing is always the body's own: with a false length,
 * the rest of a body would be read as a second request, which no policy has seen.
 */
export function framedHeaders({ url, headers, body, bodyLength }: HttpRequest): Header[] {
  const host: Header = ["Host", findHeader(headers, "host") ?? url.host];
  const framed = [
    host,
    ...headers.filter((header) => !isHeader(header, "host", "transfer-encoding", "content-length")),
  ];
  if (body && bodyLength === undefined) framed.push(["Transfer-Encoding", "chunked"]);
  else if (body || findHeader(headers, "content-length") !== undefined)
    framed.push(["Content-Length", String(bodyLength ?? 0)]);
  return framed;
}

export function checkSyntax({ method, query }: HttpRequest, headers: readonly Header[]): void {
  if (!TOKEN.test(method)) throw new NetworkError("bad-request", `Invalid request method '${method}'`);
  if (!/^(\?[!-\xff]*)?$/.test(query)) throw new NetworkError("bad-request", "Invalid character in the query");
  for (const [name, value] of headers) {
    if (!TOKEN.test(name) || !FIELD_VALUE.test(value)) {
      throw new NetworkError("bad-request", `Invalid character in the header '${name}'`);
    }
  }
}
