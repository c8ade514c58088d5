import { describe, expect, test } from "vitest";
import { classifyAddress } from "./addresses.ts";
import { EgressPolicy } from "./egress.ts";

// Nothing here opens a connection: the policy only decides.

const ADDRESSES = {
  public: "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
  loopback: "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1 ::7f00:1 ::ffff:0:7f00:1 64:ff9b::7f00:1 2002:7f00:1::",
  private: "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 198.18.0.1 fd00::1 fec0::1 ::ffff:10.0.0.1 2002:c0a8:101::1",
  "link-local": "169.254.1.1 fe80::1 fe80::1%eth0 ::ffff:a9fe:101 64:ff9b::a9fe:101",
  unspecified: "0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0",
  multicast: "224.0.0.1 ff02::1 ::ffff:224.0.0.1",
  broadcast: "255.255.255.255",
  reserved: "240.0.0.1 192.0.2.1 2001:db8::1 2001::1 64:ff9b:1::1 4000::1 nonsense",
};
const EVERY_CLASS = { allowLoopback: true, allowPrivate: true, allowLinkLocal: true };

test.each(Object.entries(ADDRESSES))("classifies %s addresses", (kind, addresses) => {
  for (const address of addresses.split(" ")) expect(classifyAddress(address), address).toBe(kind);
});

describe("addresses", () => {
  const addressesFor = (url, found, addresses = {}) =>
    new EgressPolicy({ allow: [{}], addresses }, async () => found).addressesFor(new URL(url));

  test.each([
    ["127.0.0.1", "allowLoopback"],
    ["10.1.2.3", "allowPrivate"],
    ["169.254.1.1", "allowLinkLocal"],
  ])("a name at %s needs %s, and no other will do", async (address, option) => {
    await expect(addressesFor("http://a.test", [address], { ...EVERY_CLASS, [option]: false })).rejects.toThrow(option);
    expect(await addressesFor("http://a.test", [address], { [option]: true })).toEqual([address]);
  });

  test.each(["0.0.0.0", "0", "[::]", "224.0.0.1", "255.255.255.255"])("%s is never allowed", async (host) => {
    await expect(addressesFor(`http://${host}`, [], EVERY_CLASS)).rejects.toThrow("never allowed");
  });

  test.each(["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "[::ffff:127.0.0.1]", "localhost", "a.localhost"])(
    "%s is loopback",
    async (host) => {
      await expect(addressesFor(`http://${host}`, ["8.8.8.8"])).rejects.toThrow("allowLoopback");
    },
  );

  test("only the allowed addresses of a name are kept", async () => {
    expect(await addressesFor("http://a.test", ["10.0.0.1", "8.8.8.8", "::1"])).toEqual(["8.8.8.8"]);
  });

  test("a name with no address is unresolved", async () => {
    await expect(addressesFor("http://a.test", [])).rejects.toMatchObject({ fault: "unresolved" });
  });
});

describe("URLs", () => {
  const check = (rule, url) => () => new EgressPolicy({ allow: [rule] }).checkRequest(new URL(url), "GET");

  test.each([
    [{ hostname: "*.example.com" }, "https://a.b.example.com/x?y", "https://example.com.other.test/"],
    [{ hostname: "example.com" }, "http://EXAMPLE.com:8080/", "http://example.com@other.test/"],
    [{ protocol: "https" }, "https://a.test", "http://a.test"],
    [{ port: 443 }, "https://a.test", "http://a.test"],
    [{ port: "80" }, "http://a.test", "http://a.test:8080"],
    [{ port: "" }, "https://a.test", "https://a.test:8443"],
    [{ hostname: "[::1]" }, "http://[0::1]:3000", "http://[::2]"],
    [{ hostname: "[\\:\\:1]" }, "http://[::1]", "http://[::2]"],
    [{ pathname: "/api/*" }, "http://a.test/api/v1", "http://a.test/api/%2e%2e/admin"],
    [{ pathname: "/api/*" }, "http://a.test/api/a%2Fb", "http://a.test/api/..%2Fadmin"],
    [{ hostname: "192.168.1.*" }, "http://192.168.1.77", "http://192.168.0.10"],
    [{ hostname: "10.*" }, "http://10.2.3.4", "http://10.other.test"],
    [{ hostname: "Node*1.test" }, "http://node-a1.test", "http://node-a2.test"],
    [{ hostname: "*.bücher.test" }, "http://a.bücher.test", "http://a.bucher.test"],
    [{ hostname: "{*.}?a.test" }, "http://a.test", "http://ba.test"],
    [{ pathname: "/v1/x:generate" }, "http://a.test/v1/x:generate", "http://a.test/v1/xDELETE"],
    [{ pathname: "/v1/*:generate" }, "http://a.test/v1/m:generate", "http://a.test/v1/m:delete"],
    [{ pathname: "/users/:id" }, "http://a.test/users/7", "http://a.test/users/7/keys"],
    [{ pathname: "/(v1|v2)/*" }, "http://a.test/v2/x", "http://a.test/v3/x"],
    [{ pathname: "/Items(1)" }, "http://a.test/Items(1)", "http://a.test/Items1"],
    [{ pathname: "/c++/*" }, "http://a.test/c++/x", "http://a.test/c/x"],
    [{}, "https://a.test", "file:///a"],
  ])("%j allows %s, and not %s", (rule, allowed, refused) => {
    expect(check(rule, allowed)).not.toThrow();
    expect(check(rule, refused)).toThrow("network.policy");
  });

  test("a rule that is no pattern is named", () => {
    expect(check({ pathname: "/(" }, "http://a.test")).toThrow("network.policy.allow[0]");
  });

  test.each([
    ...["https://a.test", "a.test/api", "a.test:8080", "me@a.test", ".a.test", "", "10.0.0.0/8", "300.*"].map(
      (hostname) => ({ hostname }),
    ),
    { hostname: "192.168.1.(\\d+)" },
    { protocol: "https://" },
    { protocol: "ftp" },
    { port: "8000-9000" },
    { port: 70000 },
    { pathname: "api/*" },
    { pathname: "/search?q=*" },
  ])("%j cannot match, and is rejected", (rule) => {
    expect(check(rule, "http://a.test")).toThrow('option "network.policy.allow[0]" has the');
  });

  test("a Host header cannot name a site that is not allowed", () => {
    const policy = new EgressPolicy({ allow: [{ hostname: "*.a.test" }] });
    const withHost = (host) => () => policy.checkHostHeader(new URL("https://x.a.test"), host, ["8.8.8.8"]);
    expect(withHost("y.a.test")).not.toThrow();
    for (const host of ["b.test", "b.test@x.a.test", "x.a.test/"]) expect(withHost(host)).toThrow("Host header");
  });
});
