/** Which URLs may be requested. Each part is a URLPattern part, and an omitted one matches all. */
export interface UrlRule {
  protocol?: string;
  hostname?: string;
  port?: string | number;
  pathname?: string;
}

/** Which addresses may be connected to, beside public ones. All are false by default. */
export interface AddressRules {
  allowLoopback?: boolean;
  /** Private networks, and the address space that carriers share. */
  allowPrivate?: boolean;
  /** Link-local addresses, where clouds keep their metadata services. */
  allowLinkLocal?: boolean;
}

export interface NetworkPolicy {
  /** With no entry there is no network. */
  allow?: readonly UrlRule[];
  /** All by default. */
  methods?: readonly string[];
  addresses?: AddressRules;
}

/** `Infinity` lifts a limit. */
export interface NetworkLimits {
  /** 5 by default. */
  maxRedirects?: number;
  /** For the name's look-up, the connection and its handshake together. 10,000 by default. */
  connectTimeoutMs?: number;
  /** The longest silence of a server. 60,000 by default. */
  readTimeoutMs?: number;
  /** For one URL, with its redirects and its body. None by default. */
  requestTimeoutMs?: number;
  /** Bytes of one body, counted after decompression. 1 GiB by default. */
  maxResponseBytes?: number;
  /** Requests that a session has open at once; others wait their turn. 16 by default. */
  concurrencyLimit?: number;
}

export interface NetworkOptions {
  /** The User-Agent header, unless a script sets its own. */
  userAgent?: string;
  /** Sent with each request, and never to another origin on a redirect. A script cannot change or print them. */
  headers?: Readonly<Record<string, string>>;
  policy?: NetworkPolicy;
  limits?: NetworkLimits;
  /** Gives isolated host programs the host's whole network, in place of the proxy that applies the policy. */
  hostPrograms?: boolean;
}
