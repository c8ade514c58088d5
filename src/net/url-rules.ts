import { URLPattern } from "urlpattern-polyfill/urlpattern";
import { portOf } from "../kernel/network.ts";
import { ipVersion } from "./addresses.ts";
import type { UrlRule } from "./options.ts";

export type UrlTest = (url: URL) => boolean;

export function compileRules(rules: readonly UrlRule[]): UrlTest[] {
  return rules.map(compileRule);
}

function compileRule({ protocol = "*", hostname = "*", port = "*", pathname = "*" }: UrlRule, index: number): UrlTest {
  try {
    const place = new URLPattern({ protocol, hostname: escapeIpv6(hostname), pathname });
    // A URL drops its scheme's default port, which a rule may spell out or leave empty.
    const ports = new URLPattern({ port: String(port) });
    return (url) =>
      place.test(url.href) && (ports.test({ port: url.port }) || ports.test({ port: String(portOf(url)) }));
  } catch {
    throw new TypeError(`option "network.policy.allow[${index}]" is not a valid URL pattern`);
  }
}

/** In a pattern a colon starts a named group, which nobody who writes `[::1]` means. */
function escapeIpv6(hostname: string): string {
  const address = hostname.replace(/^\[|\]$/g, "");
  return ipVersion(address) === 6 ? new URL(`http://[${address}]`).hostname.replaceAll(":", "\\:") : hostname;
}
