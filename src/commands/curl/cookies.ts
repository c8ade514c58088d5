import type { Bytes } from "../../base/bytes.ts";

interface Cookie {
  name: Bytes;
  value: Bytes;
  domain: Bytes;
  subdomains: boolean;
  path: Bytes;
  secure: boolean;
  httpOnly: boolean;
  /** In seconds since 1970; 0 for a session cookie. */
  expires: number;
}

const HTTP_ONLY = "#HttpOnly_";
const MAX_COOKIES = 3000;
const MAX_COOKIE_SIZE = 5000;

/** The cookies of one curl command, which it reads and writes in Netscape's format. */
export class CookieJar {
  readonly #cookies = new Map<string, Cookie>();

  /** Takes a cookie file, or headers that `-D` saved. */
  load(text: Bytes, keepSessionCookies: boolean): void {
    for (const line of text.split(/\r?\n/, MAX_COOKIES * 10)) {
      const header = /^set-cookie:(.*)/i.exec(line);
      const cookie = header ? parseHeader(header[1], "", "/") : parseLine(line);
      if (cookie && (keepSessionCookies || cookie.expires > 0)) this.#add(cookie);
    }
  }

  receive(header: Bytes, url: URL): void {
    const cookie = parseHeader(header, url.hostname, url.pathname.replace(/\/[^/]*$/, "") || "/");
    if (!cookie || !coversHost(cookie, url.hostname) || (cookie.secure && !isSecure(url))) return;
    // A cookie for all of ".com" would go to every site.
    if (cookie.domain === url.hostname || cookie.domain.includes(".")) this.#add(cookie);
  }

  /** The `name=value` pairs to send, the most specific first. */
  pairsFor(url: URL): Bytes[] {
    return this.#live()
      .filter(
        (cookie) =>
          coversHost(cookie, url.hostname) && coversPath(cookie, url.pathname) && (!cookie.secure || isSecure(url)),
      )
      .sort(
        (a, b) => b.path.length - a.path.length || b.domain.length - a.domain.length || b.name.length - a.name.length,
      )
      .map(({ name, value }) => `${name}=${value}`);
  }

  save(): Bytes {
    const lines = this.#live()
      .filter(({ domain }) => domain !== "")
      .map(({ name, value, domain, subdomains, path, secure, httpOnly, expires }) => {
        const place = `${httpOnly ? HTTP_ONLY : ""}${subdomains ? "." : ""}${domain}`;
        return `${[place, subdomains ? "TRUE" : "FALSE", path, secure ? "TRUE" : "FALSE", expires, name, value].join("\t")}\n`;
      });
    return `# Netscape HTTP Cookie File\n\n${lines.join("")}`;
  }

  #add(cookie: Cookie): void {
    if (this.#cookies.size < MAX_COOKIES) this.#cookies.set(`${cookie.domain}\t${cookie.path}\t${cookie.name}`, cookie);
  }

  /** The newest first. */
  #live(): Cookie[] {
    return [...this.#cookies.values()].filter(({ expires }) => expires === 0 || expires * 1000 > Date.now()).reverse();
  }
}

function parseLine(line: Bytes): Cookie | undefined {
  const httpOnly = line.startsWith(HTTP_ONLY);
  const [domain, subdomains, path, secure, expires, name, value = ""] = line
    .slice(httpOnly ? HTTP_ONLY.length : 0)
    .split("\t", 7);
  if (domain.startsWith("#") || name === undefined) return undefined;
  const flags = { subdomains: subdomains === "TRUE", secure: secure === "TRUE", httpOnly };
  return { name, value, domain: domain.replace(/^\./, ""), path, expires: Number(expires), ...flags };
}

function parseHeader(header: Bytes, host: Bytes, defaultPath: Bytes): Cookie | undefined {
  if (header.length > MAX_COOKIE_SIZE) return undefined;
  const [[name, value], ...rest] = header.split(";").map(splitPair);
  if (name === "" || value === undefined) return undefined;
  const attributes = new Map(rest.map(([key, text]) => [key.toLowerCase(), text]));
  const domain = attributes.get("domain")?.toLowerCase().replace(/^\./, "");
  const path = attributes.get("path");
  return {
    name,
    value,
    domain: domain || host,
    subdomains: Boolean(domain) && !/^[\d.]+$/.test(domain ?? ""),
    path: path?.startsWith("/") ? path : defaultPath,
    secure: attributes.has("secure"),
    httpOnly: attributes.has("httponly"),
    expires: expiryOf(attributes.get("max-age"), attributes.get("expires")),
  };
}

function splitPair(text: Bytes): [Bytes, Bytes | undefined] {
  const [key, ...value] = text.split("=");
  const trim = (part: Bytes): Bytes => part.replace(/^[ \t]+|[ \t]+$/g, "");
  return [trim(key), value.length > 0 ? trim(value.join("=")) : undefined];
}

function expiryOf(maxAge: Bytes | undefined, date: Bytes | undefined): number {
  const timeMs = maxAge === undefined ? Date.parse(date ?? "") : Date.now() + Number(maxAge) * 1000;
  return Number.isNaN(timeMs) ? 0 : Math.max(1, Math.floor(timeMs / 1000));
}

function coversHost({ domain, subdomains }: Cookie, host: string): boolean {
  return domain === "" || domain === host || (subdomains && host.endsWith(`.${domain}`));
}

function coversPath({ path }: Cookie, wanted: string): boolean {
  return `${wanted}/`.startsWith(path.endsWith("/") ? path : `${path}/`);
}

function isSecure(url: URL): boolean {
  return url.protocol === "https:" || ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
}
