import type { Host } from "./host.ts";

/** What tools need to find themselves and behave as in the user's terminal. None of these holds a credential. */
// biome-ignore format: grouped by purpose
const SAFE_NAMES: ReadonlySet<string> = new Set([
  "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP",
  "SSH_AUTH_SOCK", "GNUPGHOME", "DBUS_SESSION_BUS_ADDRESS",
  // Certificates and proxies
  "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
  "HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY",
  // Windows
  "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "USERNAME", "USERDOMAIN", "HOMEDRIVE",
  "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432",
  "COMMONPROGRAMFILES", "PSMODULEPATH", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS", "OS",
  // Version managers and toolchains
  "NVM_DIR", "NVM_BIN", "NVM_INC", "NVM_HOME", "NVM_SYMLINK", "FNM_DIR", "FNM_MULTISHELL_PATH", "VOLTA_HOME",
  "PNPM_HOME", "BUN_INSTALL", "DENO_DIR", "COREPACK_HOME", "RBENV_ROOT", "RBENV_VERSION", "GEM_HOME", "GEM_PATH",
  "PYENV_ROOT", "PYENV_VERSION", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_EXE", "CARGO_HOME",
  "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "GOPATH", "GOROOT", "GOBIN", "GOMODCACHE", "JAVA_HOME", "SDKMAN_DIR", "MAVEN_HOME",
  "GRADLE_USER_HOME", "ANDROID_HOME", "DOTNET_ROOT", "HOMEBREW_PREFIX", "DEVELOPER_DIR", "SDKROOT",
]);
const SAFE_FAMILIES = /^(LC|XDG|ASDF|MISE)_/;
/** Keeps out credentials whose names have a safe prefix, such as MISE_GITHUB_TOKEN. */
const CREDENTIAL = /TOKEN|KEY|SECRET|PASS|CREDENTIAL|AUTH/;
const URL_PASSWORD = /^(?:\w+:\/\/)?(?:[^:/@]*:)?([^/].*)@/;

export interface VariableChoice {
  readonly kind: "empty" | "inherit" | "allow" | "deny" | "safe";
  readonly vars: readonly string[];
}

/** The variables of the host that a policy lets in. */
export function hostVariables({ kind, vars }: VariableChoice, host: Host["variables"]): Map<string, string> {
  const variables = new Map<string, string>();
  if (kind === "empty") return variables;
  for (const [spelt, value] of Object.entries(host)) {
    // Windows spells it `Path`, and scripts do not.
    const name = spelt === "Path" && !Object.keys(host).includes("PATH") ? "PATH" : spelt;
    const listed = vars.includes(name);
    const comesIn = { inherit: true, allow: listed, deny: !listed, safe: listed || isSafe(name) }[kind];
    if (comesIn && value !== undefined) variables.set(name, value);
  }
  return variables;
}

function isSafe(name: string): boolean {
  const upper = name.toUpperCase();
  return SAFE_NAMES.has(upper) || (SAFE_FAMILIES.test(upper) && !CREDENTIAL.test(upper));
}

/** The passwords or tokens within proxy settings, which have to come in but must not be shown. */
export function proxyPasswords(variables: ReadonlyMap<string, string>): string[] {
  return [...variables].flatMap(([name, value]) =>
    /_proxy$/i.test(name) ? (URL_PASSWORD.exec(value)?.[1] ?? []) : [],
  );
}
