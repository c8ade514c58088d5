import { NetworkError, portOf } from "../kernel/network.ts";
import { ipVersion } from "./addresses.ts";
import { bareHost, EgressPolicy, isLoopbackHost } from "./egress.ts";
import type { NetworkPolicy } from "./options.ts";
import type { Resolver } from "./transport.ts";

/** The call on whose behalf a connection is made. */
export interface Requester {
  /** Present if a host that is not allowed may be asked about. It rejects with a `NetworkError` if nobody can answer. */
  ask?: ((host: string, port: number) => Promise<"once" | "always" | "deny">) | undefined;
}

/** The egress policy as a proxy applies it: to tunnels too, and with the hosts that the user has allowed when asked. */
export class ProxyPolicy {
  /** Each `host:port` that the user has allowed for the session. Deleting one takes that back. */
  readonly approvedHosts = new Set<string>();
  readonly #listed: EgressPolicy;
  /** The entries that leave nothing to enforce inside a tunnel. */
  readonly #whole: EgressPolicy;
  /** All the entries, by their hosts alone. */
  readonly #named: EgressPolicy;
  readonly #anyHost: EgressPolicy;
  readonly #anyAddress: EgressPolicy;
  readonly #hasMethods: boolean;
  readonly #mirrors: ReadonlySet<string>;
  /** One answer holds for all the connections of a call to one host. */
  readonly #answers = new WeakMap<Requester, Map<string, Promise<boolean>>>();

  /** `mirrors` are the origins of the user's own registries, which may lie at a private address. */
  constructor(policy: NetworkPolicy, resolve: Resolver | undefined, mirrors: readonly string[]) {
    const { allow = [], methods, addresses } = policy;
    this.#listed = new EgressPolicy(policy, resolve);
    this.#whole = new EgressPolicy({ allow: allow.filter(({ pathname = "*" }) => /^\/?\*$/.test(pathname)) });
    this.#named = new EgressPolicy({ allow: allow.map(({ pathname: _, ...host }) => host) });
    this.#anyHost = new EgressPolicy({ ...policy, allow: [{}] }, resolve);
    const nearby = { ...addresses, allowLoopback: true, allowPrivate: true };
    this.#anyAddress = new EgressPolicy({ addresses: nearby }, resolve);
    this.#hasMethods = methods !== undefined;
    this.#mirrors = new Set(mirrors.map((origin) => endpointOf(new URL(origin))));
  }

  /** Rejects with a `NetworkError` unless the request may be sent. With no `method`, it is a tunnel. */
  async admit(url: URL, method: string | undefined, requester: Requester): Promise<void> {
    // On port 80, some clients put plain HTTP in a tunnel.
    const readings = method === undefined && url.port === "80" ? [url, new URL(`http://${url.host}`)] : [url];
    const isNamed = readings.some((reading) => this.#named.allows(reading));
    if (method !== undefined) (isNamed ? this.#listed : this.#anyHost).checkRequest(url, method);
    else if (this.#hasMethods || (isNamed && !readings.some((reading) => this.#whole.allows(reading)))) {
      const reason = `${endpointOf(url)} is allowed only for some paths or methods, which cannot be checked in a tunnel`;
      throw new NetworkError("refused", `Refused: ${reason}`, "network.policy");
    }
    if (isNamed || this.approvedHosts.has(endpointOf(url))) return;
    // An address that could not be connected to is not worth a question. A name is not looked up before the answer.
    if (ipVersion(bareHost(url)) || isLoopbackHost(url)) await this.addressesFor(url);
    if (!requester.ask) throw notAllowed(url, "");
    if (!(await this.#ask(url, requester, requester.ask))) throw notAllowed(url, ", and the user did not approve it");
  }

  addressesFor(url: URL): Promise<string[]> {
    return (this.#mirrors.has(endpointOf(url)) ? this.#anyAddress : this.#listed).addressesFor(url);
  }

  #ask(url: URL, requester: Requester, ask: NonNullable<Requester["ask"]>): Promise<boolean> {
    const endpoint = endpointOf(url);
    const answers = this.#answers.get(requester) ?? new Map<string, Promise<boolean>>();
    const answer =
      answers.get(endpoint) ??
      ask(bareHost(url), portOf(url)).then((given) => {
        if (given !== "always") return given === "once";
        this.approvedHosts.add(endpoint);
        // If that is taken back, this call must ask again too.
        answers.delete(endpoint);
        return true;
      });
    this.#answers.set(requester, answers.set(endpoint, answer));
    return answer;
  }
}

export function endpointOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

function notAllowed(url: URL, why: string): NetworkError {
  return new NetworkError("refused", `Refused: it is not an allowed host${why}`, `--allow-host ${endpointOf(url)}`);
}
