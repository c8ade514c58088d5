import { NetworkError } from "../kernel/network.ts";
import { type AddressClass, classifyAddress, ipVersion } from "./addresses.ts";
import type { AddressRules, NetworkPolicy } from "./options.ts";
import type { Resolver } from "./transport.ts";
import { compileRules, type UrlTest } from "./url-rules.ts";

const PERMISSIONS: Partial<Record<AddressClass, keyof AddressRules>> = {
  loopback: "allowLoopback",
  private: "allowPrivate",
  "link-local": "allowLinkLocal",
};

const LOCALHOST = /(^|\.)localhost\.?$/;

/** Decides what may be requested, and of which addresses. It connects to nothing. */
export class EgressPolicy {
  readonly #policy: NetworkPolicy;
  readonly #rules: UrlTest[];
  readonly #resolve: Resolver | undefined;

  constructor(policy: NetworkPolicy, resolve?: Resolver) {
    this.#policy = policy;
    this.#rules = compileRules(policy.allow ?? []);
    this.#resolve = resolve;
  }

  /** Comes before the name is looked up, since a look-up alone can carry data out. */
  checkRequest(url: URL, method: string): void {
    if (url.protocol !== "http:" && url.protocol !== "https:") {
      throw refusal(`protocol "${url.protocol.slice(0, -1)}" is not allowed, only http and https are`, "");
    }
    if (this.#rules.length === 0) throw refusal("there is no network, as no URL is allowed", ".allow");
    if (!this.allows(url)) throw refusal(`${url.origin}${url.pathname} is not an allowed URL`, ".allow");
    const { methods } = this.#policy;
    if (methods && !methods.some((allowed) => allowed.toUpperCase() === method.toUpperCase())) {
      throw refusal(`method ${method} is not allowed, only ${methods.join(", ") || "none"}`, ".methods");
    }
  }

  /** One server may stand for many sites, so a Host header must be allowed too. A local server is taken as one site. */
  checkHostHeader(url: URL, host: string, addresses: readonly string[]): void {
    const isLocal = addresses.length > 0 && addresses.every((address) => classifyAddress(address) === "loopback");
    if (host === url.host || isLocal) return;
    const claimed = `${url.protocol}//${host}${url.pathname}`;
    if (/^[\w.:[\]-]+$/.test(host) && URL.canParse(claimed) && this.allows(new URL(claimed))) return;
    throw refusal(`the Host header names ${host}, which is not allowed`, ".allow");
  }

  /** The addresses of the URL's host that may be connected to: at least one, unless names cannot be looked up. */
  async addressesFor(url: URL, family?: 4 | 6): Promise<string[]> {
    const host = bareHost(url);
    const all = await this.#find(host);
    if (!all) return [];
    const found = all.filter((address) => !family || ipVersion(address) === family);
    if (found.length === 0) throw new NetworkError("unresolved", `Could not resolve host: ${host}`);
    const permitted = found.filter((address) => this.#permits(classifyAddress(address)));
    if (permitted.length > 0) return permitted;
    const kind = classifyAddress(found[0]);
    const subject = ipVersion(host) ? `the ${kind} address ${host}` : `${host}, at the ${kind} address ${found[0]},`;
    const permission = PERMISSIONS[kind];
    if (permission) throw refusal(`${subject} is not allowed`, `.addresses.${permission}`);
    throw refusal(`${subject} is never allowed`, ".addresses");
  }

  /** Whether an entry matches. */
  allows(url: URL): boolean {
    // Some servers decode a slash before they resolve `..`, so the path must be allowed in that reading too.
    const decoded = new URL(url.origin + url.pathname.replace(/%2f|%5c/gi, "/"));
    const readings = /(\.|%2e){2}/i.test(url.pathname) ? [url, decoded] : [url];
    return readings.every((reading) => this.#rules.some((matches) => matches(reading)));
  }

  #permits(kind: AddressClass): boolean {
    const permission = PERMISSIONS[kind];
    return permission ? this.#policy.addresses?.[permission] === true : kind === "public";
  }

  async #find(host: string): Promise<readonly string[] | undefined> {
    if (ipVersion(host)) return [host];
    if (LOCALHOST.test(host)) return ["127.0.0.1", "::1"];
    return this.#resolve?.(host).catch(() => []);
  }
}

/** The host without the brackets of an IPv6 literal. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** Whether the host is known to be this machine without a look-up. Programs take 0.0.0.0 for it too. */
export function isLoopbackHost(url: URL): boolean {
  const host = bareHost(url);
  return LOCALHOST.test(host) || ["loopback", "unspecified"].includes(classifyAddress(host));
}

function refusal(reason: string, rule: string): NetworkError {
  return new NetworkError("refused", `Refused: ${reason}`, `network.policy${rule}`);
}
