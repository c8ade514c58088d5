import ipaddr from "ipaddr.js";

export type AddressClass =
  "public" | "loopback" | "private" | "link-local" | "unspecified" | "multicast" | "broadcast" | "reserved";

/** By the names that ipaddr.js gives to ranges. One that is not listed is reserved, and never reached. */
const CLASSES = new Map<string, AddressClass>([
  ["unicast", "public"],
  ["loopback", "loopback"],
  ["private", "private"],
  ["carrierGradeNat", "private"],
  ["uniqueLocal", "private"],
  ["deprecatedSiteLocal", "private"],
  ["linkLocal", "link-local"],
  ["unspecified", "unspecified"],
  ["multicast", "multicast"],
  ["broadcast", "broadcast"],
]);

/** The IPv6 ranges that stand for an IPv4 address, and the byte at which it starts. */
const CARRIERS = [
  { range: "::ffff:0:0/96", at: 12 }, // mapped
  { range: "::/96", at: 12 }, // compatible
  { range: "::ffff:0:0:0/96", at: 12 }, // translated
  { range: "64:ff9b::/96", at: 12 }, // NAT64
  { range: "2002::/16", at: 2 }, // 6to4
].map(({ range, at }) => ({ range: ipaddr.IPv6.parseCIDR(range), at }));

/** Set aside for benchmarks, and handed out by VPNs and local proxies as if it were private. */
const BENCHMARKING = ipaddr.IPv4.parseCIDR("198.18.0.0/15");
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");

/** 4 or 6 for an address in its usual notation, and 0 for a name. */
export function ipVersion(text: string): 0 | 4 | 6 {
  return ipaddr.IPv4.isValidFourPartDecimal(text) ? 4 : ipaddr.IPv6.isValid(text) ? 6 : 0;
}

export function classifyAddress(text: string): AddressClass {
  if (!ipaddr.isValid(text)) return "reserved";
  const address = ipaddr.parse(text);
  return address instanceof ipaddr.IPv6 ? classifyV6(address) : classifyV4(address);
}

function classifyV4(address: ipaddr.IPv4): AddressClass {
  return address.match(BENCHMARKING) ? "private" : (CLASSES.get(address.range()) ?? "reserved");
}

function classifyV6(address: ipaddr.IPv6): AddressClass {
  const own = CLASSES.get(address.range()) ?? "reserved";
  if (own === "loopback" || own === "unspecified") return own;
  const carrier = CARRIERS.find(({ range }) => address.match(range));
  if (carrier) return classifyV4(new ipaddr.IPv4(address.toByteArray().slice(carrier.at, carrier.at + 4)));
  return own === "public" && !address.match(GLOBAL_UNICAST) ? "reserved" : own;
}
