import { readFileSync } from "node:fs";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { tryHost } from "../files/errors.ts";
import type { Mirror } from "../http/egress-proxy.ts";
import { formatSettings, type GitSettings, isHarmless } from "./git/settings.ts";

type Variables = Readonly<Record<string, string | undefined>>;

/** A package manager's file of settings, and the keys in it that say where packages come from. All others are left out. */
interface SettingsFile {
  /** Below the home directory. */
  readonly path: Bytes;
  /** A variable that names the file in its place. */
  readonly variable?: string;
  readonly keys: RegExp;
}

const PIP_KEYS =
  /^(?:(?:extra-)?index[-_]url|trusted[-_]host|find[-_]links|no[-_]index|timeout|cert|break[-_]system[-_]packages)$/;
const CARGO_KEYS = /^(?:replace-with|registry|index|default|protocol|git-fetch-with-cli|check-revoke|cainfo)$/;
const FILES: readonly SettingsFile[] = [
  {
    path: ".npmrc",
    variable: "NPM_CONFIG_USERCONFIG",
    keys: /^(?:(?:@[\w.-]+:)?registry|strict-ssl|cafile|save-exact|legacy-peer-deps|ignore-scripts|audit|fund|update-notifier)$/,
  },
  { path: ".yarnrc", keys: /^"?(?:@[\w.-]+:)?registry"?$/ },
  { path: ".yarnrc.yml", keys: /^npmRegistryServer$/ },
  { path: ".config/pip/pip.conf", variable: "PIP_CONFIG_FILE", keys: PIP_KEYS },
  { path: ".pip/pip.conf", keys: PIP_KEYS },
  { path: ".config/uv/uv.toml", keys: /^(?:index-url|url|name|default|native-tls)$/ },
  { path: ".cargo/config.toml", keys: CARGO_KEYS },
  { path: ".cargo/config", keys: CARGO_KEYS },
  { path: ".config/go/env", keys: /^GO(?:PROXY|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)$/ },
];
const MIRROR_VARIABLE =
  /^(?:NPM_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY|YARN_(?:NPM_)?REGISTRY(?:_SERVER)?|PIP_(?:(?:EXTRA_)?INDEX_URL|TRUSTED_HOST|CERT)|UV_(?:INDEX_URL|DEFAULT_INDEX)|GO(?:PROXY|SUMDB)|RUSTUP_DIST_SERVER)$/i;
const URL_IN_TEXT = /https?:\/\/[^\s"',|]+/g;

/** What the jail is told of the user's settings. It holds no password and no token. */
export interface UserSettings {
  /** By their paths below the home directory. */
  readonly files: ReadonlyMap<Bytes, Bytes>;
  readonly variables: ReadonlyMap<Bytes, Bytes>;
  /** Files of certificates that the settings name. */
  readonly certificates: readonly Bytes[];
  /** For the proxy, which stays outside. */
  readonly mirrors: readonly Mirror[];
}

export function readUserSettings(home: Bytes, host: Variables, git: GitSettings | undefined): UserSettings {
  const mirrors: Mirror[] = [];
  const tokens = npmTokens(read(host.NPM_CONFIG_USERCONFIG ?? `${home}/.npmrc`), host);
  const withoutPasswords = (text: Bytes): Bytes =>
    text.replace(URL_IN_TEXT, (address) => {
      if (!URL.canParse(address)) return "";
      const { host: name, origin, pathname, username, password } = new URL(address);
      const basic = username && `Basic ${btoa(`${unescape(username)}:${unescape(password)}`)}`;
      const token = tokens.find(([scope]) => `//${name}${pathname}/`.startsWith(scope))?.[1];
      mirrors.push({ origin, authorization: basic || token });
      return address.replace(/\/\/[^/]*@/, "//");
    });
  const files = new Map<Bytes, Bytes>();
  for (const { path, variable, keys } of FILES) {
    const source = (variable && host[variable]) || relocated(path, home, host);
    const kept = keptLines(read(source), keys);
    if (kept !== "") files.set(path, withoutPasswords(kept));
  }
  const certificates = [...files.values()].flatMap((text) =>
    [...text.matchAll(/^(?:cafile|cert|cainfo) *= *"?(\/[^"\n]*)/gm)].map(([, path]) => path),
  );
  const variables = new Map(
    Object.entries(host).flatMap(([name, value]) =>
      value && MIRROR_VARIABLE.test(name) ? [[name, withoutPasswords(value)] as const] : [],
    ),
  );
  for (const [path, text] of gitFiles(git, home, host)) files.set(path, text);
  return { files, variables, certificates, mirrors };
}

function relocated(path: Bytes, home: Bytes, { XDG_CONFIG_HOME, CARGO_HOME }: Variables): Bytes {
  const [first, ...rest] = path.split("/");
  return [{ ".config": XDG_CONFIG_HOME, ".cargo": CARGO_HOME }[first] || `${home}/${first}`, ...rest].join("/");
}

/** The headers of sections, the lines that set one of `keys`, and the lines that continue those with a URL. */
function keptLines(text: Bytes, keys: RegExp): Bytes {
  let keeps = false;
  const lines = text.split(/\r?\n/).filter((line) => {
    if (/^\s+https?:\S+$/.test(line)) return keeps;
    // An inline table may hold a token beside the address.
    keeps = keys.test(/^\s*(.*?)(?:\s*=|:?\s|$)/.exec(line)?.[1] ?? "") && !line.includes("{");
    return keeps || /^\[[\w.[\]"' -]+\]\s*$/.test(line);
  });
  return lines.length > 0 ? `${lines.join("\n")}\n` : "";
}

/** Each Authorization header of an `.npmrc`, with the start of the addresses that it is for. */
function npmTokens(text: Bytes, host: Variables): [scope: string, header: string][] {
  return [...text.matchAll(/^(\/\/\S+?):_auth(Token)?\s*=\s*"?([^"\s]+)/gm)].map(([, scope, isBearer, value]) => {
    const token = value.replace(/\$\{(\w+)\}/g, (_, name: string) => host[name] ?? "");
    return [scope.replace(/\/?$/, "/"), `${isBearer ? "Bearer" : "Basic"} ${token}`];
  });
}

/** The user's harmless settings and ignored names. They go where `git config --global` can write too. */
function gitFiles(git: GitSettings | undefined, home: Bytes, host: Variables): [Bytes, Bytes][] {
  const settings = git?.inForce() ?? [];
  // Signing is left out, since the keys are hidden.
  const kept = settings.filter(
    (setting) => isHarmless(setting) && !/^(?:remote|submodule)\.|gpgsign$/.test(setting.key),
  );
  const ignore = settings.findLast(({ key }) => key === "core.excludesfile")?.value.replace(/^~(?=\/)/, () => home);
  return [
    // An automatic gc would drop what only a hidden worktree refers to.
    [".config/git/config", `${formatSettings(kept)}[gc]\n\tauto = 0\n`],
    [".config/git/ignore", read(ignore ?? relocated(".config/git/ignore", home, host))],
  ];
}

function read(path: Bytes): Bytes {
  return tryHost(() => readFileSync(toBuffer(path), "latin1")) ?? "";
}
