import { URLPattern } from "urlpattern-polyfill/urlpattern";
import { OptionError } from "../base/shape.ts";
import { portOf } from "../kernel/network.ts";
import { ipVersion } from "./addresses.ts";
import type { UrlRule } from "./options.ts";

export type UrlTest = (url: URL) => boolean;

export function compileRules(rules: readonly UrlRule[]): UrlTest[] {
  return rules.map(compileRule);
}

function compileRule({ protocol = "*", hostname = "*", port = "*", pathname = "*" }: UrlRule, index: number): UrlTest {
  const part = (name: keyof UrlRule, text: string, compile: (text: string) => UrlTest): UrlTest => {
    try {
      return compile(text);
    } catch (error) {
      const why = error instanceof RangeError ? error.message : "is not a valid URL pattern";
      const message = `option "network.policy.allow[${index}]" has the ${name} ${JSON.stringify(text)}, which ${why}`;
      throw new OptionError(["network", "policy", "allow", index, name], message);
    }
  };
  const tests = [
    part("protocol", protocol, protocolTest),
    part("hostname", hostname, hostnameTest),
    part("port", String(port), portTest),
    part("pathname", pathname, pathnameTest),
  ];
  return (url) => tests.every((test) => test(url));
}

function protocolTest(protocol: string): UrlTest {
  const pattern = new URLPattern({ protocol });
  const allowed = ["http:", "https:"].filter((scheme) => pattern.test(`${scheme}//host/`));
  if (allowed.length === 0) throw new RangeError('matches neither "http" nor "https"');
  return (url) => allowed.includes(url.protocol);
}

function portTest(port: string): UrlTest {
  if (/^\d+[^\d*({]/.test(port)) throw new RangeError("is not one port. Give each port an entry");
  const pattern = new URLPattern({ port });
  // A URL drops its scheme's default port, which a rule may spell out or leave empty.
  return (url) => pattern.test({ port: url.port }) || pattern.test({ port: String(portOf(url)) });
}

function hostnameTest(hostname: string): UrlTest {
  const address = hostname.replace(/^\[|\]$|\\/g, "");
  if (ipVersion(address) === 6) return equalTo(new URL(`http://[${address}]`).hostname);
  if (/^[\d.]+\/\d+$/.test(hostname)) throw new RangeError('is a range. Write it with wildcards, as in "192.168.1.*"');
  if (/^\.|^$|[/@#,\s]|[\w\]*]:(?:\d+|\*)$/.test(hostname)) {
    throw new RangeError(
      'can never match. Give only the name, as in "example.com" or "*.example.com", and the rest as protocol, port and pathname',
    );
  }
  if (/^[\d.*]+$/.test(hostname) && /\d/.test(hostname) && hostname.includes("*")) return subnetTest(hostname);
  if (/[(){}:?+\\[]/.test(hostname)) return groupTest(hostname);
  if (!hostname.includes("*")) return equalTo(new URL(`http://${hostname}`).hostname);
  // URLPattern would take a piece of digits between wildcards for an address, and rewrite it.
  const labels = hostname.split(".").map((label) => (/^[\w*-]*$/.test(label) ? label.toLowerCase() : punycode(label)));
  const pattern = new RegExp(`^${labels.join("\\.").replaceAll("*", ".*")}$`);
  return (url) => pattern.test(url.hostname);
}

function equalTo(hostname: string): UrlTest {
  return (url) => url.hostname === hostname;
}

function punycode(label: string): string {
  return new URL(`http://${label}`).hostname;
}

/** `192.168.1.*` and `10.*` match addresses only, never a name such as `10.example.com`. */
function subnetTest(hostname: string): UrlTest {
  const octets = hostname.split(".");
  while (octets.length < 4 && octets.at(-1) === "*") octets.push("*");
  const isOctet = (octet: string): boolean => octet !== "" && !/^0./.test(octet) && !(Number(octet) > 255);
  if (octets.length !== 4 || !octets.every(isOctet)) throw new RangeError("matches no IPv4 address");
  const pattern = new RegExp(`^${octets.join("\\.").replaceAll("*", "\\d*")}$`);
  return (url) => pattern.test(url.hostname);
}

function groupTest(hostname: string): UrlTest {
  const pattern = new URLPattern({ hostname });
  const numbers = (text: string): string => text.match(/\d+/g)?.join(".") ?? "";
  if (/^[ -~]*$/.test(hostname) && numbers(pattern.hostname) !== numbers(hostname)) {
    throw new RangeError('would be read as another address. Write it with wildcards, as in "192.168.1.*"');
  }
  return (url) => pattern.test({ hostname: url.hostname });
}

/** An escape, a group that holds a regular expression, a `:name` that starts a segment, or a wildcard. Then the rest. */
const PATH_SYNTAX = /(\\.|(?:\((?=[^)]*[|\\[*+?])(?:\\.|[^)])*\)|(?<=[/{]):[A-Za-z_]\w*|[*}])[?+]?)|[:+]|\([^()]*\)/g;

function pathnameTest(pathname: string): UrlTest {
  if (!/^[/*{(]/.test(pathname)) throw new RangeError('can never match, as a path starts with "/"');
  if (/#|(?<![*)}\\(])(?<!:\w+)\?|\?\w+=/.test(pathname)) {
    throw new RangeError("can never match, as a path holds no query or fragment");
  }
  // In `/v1/x:generate`, `/Items(1)` and `/c++`, nobody means a group or a repetition.
  const escaped = pathname.replace(PATH_SYNTAX, (text, syntax?: string) => syntax ?? text.replace(/[:()+]/g, "\\$&"));
  const pattern = new URLPattern({ pathname: escaped });
  return (url) => pattern.test(url.href);
}
