import type { Bytes } from "../../base/bytes.ts";
import type { TransferWishes } from "../../kernel/network.ts";
import { type Arguments, flag, list, OptionParser, UsageError, value } from "../shared/options.ts";
import { BadUsage, refusal } from "./errors.ts";

export const OPTIONS = {
  url: list("--url URL", "a URL to fetch, as an operand is"),
  urlQuery: list("--url-query DATA", "add to the query, encoded as by --data-urlencode"),
  globOff: flag("-g, --globoff", "take {} and [] in URLs literally"),
  method: value("-X, --request METHOD", "the method to use"),
  head: flag("-I, --head", "fetch and show the headers alone"),
  get: flag("-G, --get", "put the data in the query"),
  header: list("-H, --header HEADER", "add 'Name: value', drop 'Name:', or read them from @FILE"),
  userAgent: value("-A, --user-agent NAME", "the User-Agent header"),
  referer: value("-e, --referer URL", "the Referer header; ';auto' sets it on redirects"),
  user: value("-u, --user USER:PASSWORD", "basic authentication"),
  bearer: value("--oauth2-bearer TOKEN", "bearer authentication"),
  cookie: list("-b, --cookie DATA|FILE", "send 'name=value', or the cookies in a file"),
  cookieJar: value("-c, --cookie-jar FILE", "write the cookies there at the end"),
  junkCookies: flag("-j, --junk-session-cookies", "leave out a file's session cookies"),
  range: value("-r, --range RANGE", "ask for these bytes only"),
  continueAt: value("-C, --continue-at OFFSET", "resume a download; - is the size of the output file"),
  compressed: flag("--compressed", "ask for a compressed body, and decompress it"),
  data: list("-d, --data, --data-ascii DATA", "post DATA, or @FILE without its line ends"),
  dataRaw: list("--data-raw DATA", "post DATA, where @ is not special"),
  dataBinary: list("--data-binary DATA", "post DATA, or @FILE as it is"),
  dataUrlencode: list("--data-urlencode DATA", "post [NAME=]TEXT or [NAME]@FILE, URL-encoded"),
  json: list("--json DATA", "post DATA or @FILE as JSON"),
  form: list("-F, --form NAME=CONTENT", "post a form field: text, @FILE or <FILE, with ;type= and ;filename="),
  formString: list("--form-string NAME=TEXT", "post a form field, taken literally"),
  upload: list("-T, --upload-file FILE", "put FILE; - is stdin"),
  location: flag("-L, --location", "follow redirects"),
  maxRedirects: value("--max-redirs NUM", "follow at most NUM"),
  post301: flag("--post301", "keep posting after a 301"),
  post302: flag("--post302", "keep posting after a 302"),
  post303: flag("--post303", "keep posting after a 303"),
  protocols: value("--proto LIST", "the protocols to use, such as =https"),
  redirectProtocols: value("--proto-redir LIST", "the same for redirects"),
  output: list("-o, --output FILE", "write the body to FILE; #1 is the URL's first glob"),
  remoteName: flag("-O, --remote-name", "write the body to a file named as in the URL"),
  remoteNameAll: flag("--remote-name-all", "-O for every URL"),
  headerName: flag("-J, --remote-header-name", "with -O, take the name from Content-Disposition"),
  remoteTime: flag("-R, --remote-time", "give the file the time of Last-Modified"),
  outputDirectory: value("--output-dir DIR", "where output files go"),
  createDirectories: flag("--create-dirs", "make the directories that they need"),
  removeOnError: flag("--remove-on-error", "remove the output file if the transfer fails"),
  include: flag("-i, --include, --show-headers", "put the response's headers before the body"),
  dumpHeader: value("-D, --dump-header FILE", "write them to FILE"),
  writeOut: value("-w, --write-out FORMAT", "print FORMAT after each transfer, with %{http_code} and its kin"),
  silent: flag("-s, --silent", "print no errors or warnings"),
  showError: flag("-S, --show-error", "print errors even with -s"),
  verbose: flag("-v, --verbose", "show the connection and the headers on stderr"),
  fail: flag("-f, --fail", "exit with 22 and no body if the status is 400 or more"),
  failWithBody: flag("--fail-with-body", "the same, with the body"),
  failEarly: flag("--fail-early", "stop at the first URL that fails"),
  maxTime: value("-m, --max-time SECONDS", "the time for each transfer"),
  connectTimeout: value("--connect-timeout SECONDS", "the time to connect"),
  maxFileSize: value("--max-filesize BYTES", "the largest body to take"),
  retry: value("--retry NUM", "try again after a timeout, or a status such as 429 or 503"),
  retryDelay: value("--retry-delay SECONDS", "wait this long, in place of 1, 2, 4... seconds"),
  retryMaxTime: value("--retry-max-time SECONDS", "start no retry after this long"),
  retryRefused: flag("--retry-connrefused", "try again if the connection is refused"),
  retryAll: flag("--retry-all-errors", "try again after any error"),
  ipv4: flag("-4, --ipv4", "use IPv4 addresses only"),
  ipv6: flag("-6, --ipv6", "use IPv6 addresses only"),
  insecure: flag("-k, --insecure", "accepted, but certificates are still verified"),
  progress: flag("-#, --progress-bar, --no-progress-meter", "accepted: there is no progress meter"),
  parallel: flag("-Z, --parallel", "accepted: URLs are fetched in turn"),
  version: flag("--http1.1, --http2", "accepted: HTTP/1.1 is spoken"),
  tls: flag("--tlsv1, --tlsv1.0, --tlsv1.1, --tlsv1.2", "accepted: TLS is 1.2 or later"),
  usual: flag("-N, --no-buffer, -q, --disable, --basic, --no-keepalive", "accepted: this is how it always works"),
  noProxy: value("--noproxy LIST", "accepted: no proxy is ever used"),
};

const REROUTES = "it would send the request past the network policy";
const TRUSTS = "only the host decides which certificates are trusted (NODE_EXTRA_CA_CERTS)";

/** Options that would weaken the policy. The help text of each is the reason. */
const REFUSED = {
  proxy: value("-x, --proxy HOST", REROUTES),
  proxyTunnel: flag("-p, --proxytunnel", REROUTES),
  ...Object.fromEntries(
    "preproxy proxy1.0 socks4 socks4a socks5 socks5-hostname resolve connect-to unix-socket abstract-unix-socket interface dns-servers doh-url alt-svc request-target"
      .split(" ")
      .map((name) => [name, value(`--${name} VALUE`, REROUTES)]),
  ),
  pathAsIs: flag("--path-as-is", "the path that is sent must be the one that was checked"),
  locationTrusted: flag("--location-trusted", "credentials are never carried to another origin"),
  caFile: value("--cacert FILE", TRUSTS),
  caPath: value("--capath DIR", TRUSTS),
};

const TABLE = {
  ...OPTIONS,
  ...REFUSED,
  showHelp: flag("-h, --help", "show this help"),
  showVersion: flag("-V, --version", "show the version"),
};
const parser = new OptionParser(TABLE);

export type CurlArguments = Arguments<typeof TABLE>;
export type CurlOptions = CurlArguments["options"];

export function parseArguments(words: readonly Bytes[]): CurlArguments {
  const args = parseOrExplain(words);
  for (const [key, { spelling, help }] of Object.entries(REFUSED)) {
    if (args.given.some((given) => given.key === key))
      throw refusal(`${/--\S+/.exec(spelling)?.[0]} is not allowed: ${help}`);
  }
  if (args.options.fail && args.options.failWithBody)
    throw new BadUsage("You must select either --fail or --fail-with-body, not both.");
  return args;
}

function parseOrExplain(words: readonly Bytes[]): CurlArguments {
  try {
    return parser.parse(words);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const name = /'([^']*)'/.exec(error.message)?.[1] ?? "";
    const problem = error.message.includes("requires")
      ? "requires parameter"
      : error.message.includes("ambiguous")
        ? "is ambiguous"
        : "is unknown";
    throw new BadUsage(`option ${name.startsWith("-") ? name : `-${name}`}: ${problem}`);
  }
}

export function numberOf(option: string, text: Bytes | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new BadUsage(`option ${option}: expected a ${/^-\d/.test(text) ? "positive" : "proper"} numerical parameter`);
}

/** Zero means that there is none. */
export function millisecondsOf(option: string, text: Bytes | undefined): number | undefined {
  return (numberOf(option, text) ?? 0) * 1000 || undefined;
}

export function wishesOf({ options, last }: CurlArguments): TransferWishes {
  const family = last("ipv4", "ipv6");
  const [, size, unit = "b"] = /^(.*?)([bkmg])?$/s.exec(options.maxFileSize?.toLowerCase() ?? "0") ?? [];
  return {
    timeoutMs: millisecondsOf("--max-time", options.maxTime),
    connectTimeoutMs: millisecondsOf("--connect-timeout", options.connectTimeout),
    maxRedirects: options.maxRedirects === "-1" ? undefined : (numberOf("--max-redirs", options.maxRedirects) ?? 50),
    maxResponseBytes: (numberOf("--max-filesize", size) ?? 0) * 1024 ** "bkmg".indexOf(unit) || undefined,
    family: family && (family === "ipv4" ? 4 : 6),
  };
}
