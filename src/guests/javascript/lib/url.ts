import paths from "path-browserify";
import querystring from "querystring-es3";
import { coded, lacking } from "./errors.ts";

export function fileURLToPath(url: string | URL): string {
  const { protocol, pathname } = new URL(url);
  if (protocol !== "file:") throw coded(new TypeError("The URL must be of scheme file"), "ERR_INVALID_URL_SCHEME");
  return decodeURIComponent(pathname);
}

export function fileHref(path: string): string {
  return `file://${encodeURI(paths.resolve(path)).replace(/[?#]/g, encodeURIComponent)}`;
}

/** The old `url.parse`, which also takes a path alone. */
function parse(text: string, parsesQuery = false) {
  const isWhole = URL.canParse(text);
  const url = new URL(text, "none://");
  const whole = (part: string): string | null => (isWhole && part) || null;
  return {
    protocol: whole(url.protocol),
    slashes: isWhole || null,
    auth: whole([url.username, url.password].filter(Boolean).join(":")),
    host: whole(url.host),
    port: whole(url.port),
    hostname: whole(url.hostname),
    hash: url.hash || null,
    search: url.search || null,
    query: parsesQuery ? queries.parse(url.search.slice(1)) : url.search.slice(1) || null,
    pathname: url.pathname,
    path: url.pathname + url.search,
    href: isWhole ? url.href : text,
  };
}

export const queries = {
  ...querystring,
  parse: (...args: Parameters<typeof querystring.parse>) => Object.setPrototypeOf(querystring.parse(...args), null),
  escape: encodeURIComponent,
  unescape: decodeURIComponent,
};

export const url = {
  ...lacking({}, "url.", "domainToASCII domainToUnicode urlToHttpOptions"),
  ...{ URL, URLSearchParams, fileURLToPath, parse },
  pathToFileURL: (path: string) => new URL(fileHref(path)),
  resolve: (base: string, to: string) => new URL(to, new URL(base, "none://")).href.replace(/^none:\/\//, ""),
  format(parts: URL | ReturnType<typeof parse>): string {
    if (parts instanceof URL) return parts.href;
    const host = parts.host ?? [parts.hostname, parts.port].filter(Boolean).join(":");
    const search = parts.search ?? (parts.query ? `?${querystring.stringify(parts.query)}` : "");
    const origin = host ? `${parts.protocol?.replace(/:?$/, ":") ?? ""}//${host}` : "";
    return origin + (parts.pathname ?? "") + search + (parts.hash ?? "");
  },
};
