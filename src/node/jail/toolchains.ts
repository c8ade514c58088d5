import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath } from "../../base/path.ts";
import type { Environment } from "../../kernel/system.ts";
import { realPath } from "../os/executables.ts";
import { list, lstat } from "./view.ts";

/** Where version managers and installers keep programs, below the home directory. None of these is a home of tokens. */
// biome-ignore format: grouped by purpose
const INSTALLATIONS = [
  ".rustup", ".pyenv", ".rbenv", ".nodenv", ".goenv", ".jenv", ".asdf", ".nvm", ".volta", ".fnm", ".ghcup", ".opam",
  ".sdkman/candidates", ".local/lib", ".local/pipx/venvs", ".local/share/pipx/venvs", ".local/share/fnm",
  ".local/share/mise/installs", ".local/share/uv/python", ".local/share/uv/tools", ".local/share/pnpm/global",
  ".bun/install/global", ".tool-versions", ".python-version", ".node-version", ".nvmrc", ".ruby-version",
];
const ROOT_VARIABLES =
  "RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR FNM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR GOROOT JAVA_HOME DOTNET_ROOT ANDROID_HOME";
const CERTIFICATE_VARIABLES =
  "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO";
/** What shows that the directory above a `bin` is an installation, and not a project or a collection of dotfiles. */
const MARKS_OF_INSTALLATION = ["pyvenv.cfg", "libexec", "include", "conda-meta", "lib/node_modules", "pkg/tool"];
/** Settings inside an installation, which may hold a registry's token. */
export const INSTALLATION_SETTINGS = ["etc/npmrc", ".npmrc", ".condarc", "pip.conf", "etc/pip.conf"];

/** The programs on PATH and what they need, as far as `isHidden` would hide them. */
export function findToolchains(
  env: Environment,
  home: Bytes,
  writable: readonly Bytes[],
  isHidden: (path: Bytes) => boolean,
): Bytes[] {
  const isTooWide = (path: Bytes): boolean => isWithin(path, `${home}/.local`) || isWithin(path, `${home}/.cargo`);
  const installationOf = (directory: Bytes): Bytes | undefined => {
    const packages = /^.*?\/node_modules(?=\/)/.exec(directory)?.[0];
    const root = dirname(directory);
    const isInstallation =
      /^s?bin$/.test(basename(directory)) && MARKS_OF_INSTALLATION.some((mark) => lstat(`${root}/${mark}`));
    return packages ?? (isInstallation && !isTooWide(root) ? root : undefined);
  };
  const named = `${ROOT_VARIABLES} ${CERTIFICATE_VARIABLES}`.split(" ").flatMap((name) => env.get(name) ?? []);
  const found = [...INSTALLATIONS.map((name) => joinPath(home, name)), ...named];
  for (const directory of new Set(env.get("PATH")?.split(":"))) {
    const real = directory.startsWith("/") ? realPath(directory) : undefined;
    if (real === undefined || (!isHidden(directory) && /^\/(?:usr\/)?s?bin$/.test(real))) continue;
    // An earlier script may have put links to anything there.
    if (writable.some((root) => isWithin(root, directory) || isWithin(root, real))) continue;
    found.push(installationOf(directory) ?? directory, installationOf(real) ?? real);
    for (const name of list(real)) {
      const target = lstat(`${real}/${name}`)?.isSymbolicLink() ? realPath(`${real}/${name}`) : undefined;
      if (target) found.push(installationOf(dirname(target)) ?? target);
    }
  }
  return [...new Set(found)].filter((path) => path.startsWith("/") && isHidden(path) && !isTooWide(path));
}
