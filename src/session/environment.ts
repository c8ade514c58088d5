import { type Bytes, encode } from "../base/bytes.ts";
import { hostVariables, proxyPasswords } from "./host-variables.ts";
import { Secrets } from "./output/secrets.ts";
import type { Setup } from "./setup.ts";

export const SANDBOX_HOME = "/home/agent";
/** Masking anything shorter would garble ordinary output. */
const SHORTEST_TOKEN = 8;
const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

/** The variables that every call starts with, and the values to mask in what it prints. */
export function startingEnvironment({ host, settings, platform, workspace }: Setup): {
  env: Map<Bytes, Bytes>;
  secrets: Secrets;
} {
  const {
    kind = workspace ? "safe" : "empty",
    vars = [],
    set = {},
    secrets = {},
    masked = [],
  } = settings.options.env ?? {};
  const variables = new Map([
    ...hostVariables({ kind, vars }, host.variables),
    ...Object.entries(set),
    ...Object.entries(secrets),
  ]);
  const env = new Map<Bytes, Bytes>();
  for (const [name, value] of variables) env.set(encode(name), encode(value));
  const path = variables.get("PATH");
  env.set(
    "PATH",
    path === undefined ? DEFAULT_PATH : path.startsWith("/") ? encode(path) : platform.toVirtualList(path),
  );
  env.set("HOME", platform.acceptPath(env.get("HOME") ?? env.get("USERPROFILE") ?? workspace?.home ?? SANDBOX_HOME));
  const hidden = [
    ...Object.values(secrets),
    ...masked,
    ...proxyPasswords(variables),
    ...headerTokens(settings.options.network?.headers),
  ];
  return {
    env,
    secrets: new Secrets(hidden.map(encode)),
  };
}

/** A server may echo a request. Of `Bearer abc`, the secret is `abc`. */
function headerTokens(headers: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(headers)
    .filter(([name]) => /auth|token|key|secret|cookie|password/i.test(name))
    .map(([, value]) => value.replace(/^(?:Bearer|Basic|token) +/i, ""))
    .filter((token) => token.length >= SHORTEST_TOKEN);
}
