// What a workspace's jail shows, as one description. bubblewrap's mounts, the Seatbelt profile and the built-in shell's
// mount table are all made from it.
import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { type Bytes, decode, encode } from "../../base/bytes.ts";
import { dirname, isWithin, joinPath, resolvePath } from "../../base/path.ts";
import { OptionError } from "../../base/shape.ts";
import { startingEnvironment } from "../../session/environment.ts";
import { WRITABLE_TEMPORARY } from "../../session/host.ts";
import type { Setup } from "../../session/setup.ts";
import type { Workspace } from "../../session/workspace.ts";
import { tryHost } from "../files/errors.ts";
import type { Mirror } from "../http/egress-proxy.ts";
import { findExecutable, installRoots, realPath } from "../os/executables.ts";
import { stateDirectory } from "../os/state-directory.ts";
import { Binds, type HostBind } from "./binds.ts";
import { GitSettings } from "./git/settings.ts";
import { Guard } from "./guard.ts";
import { findToolchains, INSTALLATION_SETTINGS } from "./toolchains.ts";
import { readUserSettings } from "./user-settings.ts";
import { list, lstat, pathLike } from "./view.ts";

/** Where people, their sessions and their secrets live. */
const PRIVATE_DIRECTORIES = "/home /root /Users /run/user /run/secrets /run/credentials /mnt/c/Users /etc/ssl/private";
/** Secrets in /etc. File modes do not protect them in a container that runs as root. */
const PRIVATE_FILES =
  "shadow shadow- gshadow gshadow- ssh/ssh_host_rsa_key ssh/ssh_host_ecdsa_key ssh/ssh_host_ed25519_key";
/** Where tools keep caches and state, below the home directory. The jail has empty ones of its own. */
const CACHES = `.cache .config .local .npm .yarn .pnpm-store .node-gyp .bun .deno .cargo go .gradle .m2 .ivy2
  .sbt .gem .bundle .nuget .conda .composer .hex .mix .pub-cache .cabal .stack .ccache .ipython .jupyter Library/Caches`;
/** Variables that would lead to the user's own caches, and where they lead in the jail. */
const CACHE_VARIABLES = {
  XDG_CACHE_HOME: ".cache",
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  XDG_RUNTIME_DIR: ".cache",
  CARGO_HOME: ".cargo",
  GOPATH: "go",
  GOMODCACHE: "go/pkg/mod",
  GRADLE_USER_HOME: ".gradle",
  DENO_DIR: ".cache/deno",
  COREPACK_HOME: ".cache/corepack",
};

export interface Layout {
  /** Shortest path first, so that the innermost decides. */
  readonly binds: readonly HostBind[];
  readonly guard: Guard;
  /** Variables that scripts start with. */
  readonly variables: ReadonlyMap<Bytes, Bytes>;
  readonly mirrors: readonly Mirror[];
}

/** `mounts` is false where a directory cannot be shown at another path, so that variables must lead to the private ones. */
export async function describeLayout(setup: Setup, workspace: Workspace, mounts: boolean): Promise<Layout> {
  const { settings, platform } = setup;
  const temporary = await setup.temporary();
  const own = (name: string): Bytes => platform.toVirtual(temporary.subdirectory(name));
  let count = 0;
  const makeEmpty = (): Bytes => own(`jail/${++count}`);
  const os = await setup.host.operatingSystem("workspace");
  const given = (name: "writable" | "readable" | "hidden" | "readOnly"): Bytes[] =>
    (settings.options.confinement?.[name] ?? []).map((path) => {
      const absolute = path.startsWith("~")
        ? platform.toVirtual(os.resolve(path))
        : resolvePath(workspace.path, encode(path));
      return name === "readable" || name === "readOnly" ? absolute : (realPath(absolute) ?? absolute);
    });
  const writable = [workspace.path, ...given("writable")];
  for (const [index, path] of writable.slice(1).entries()) {
    if (!lstat(path)) throw new OptionError(["confinement", "writable", index], `"${decode(path)}" does not exist`);
  }
  const home = realPath(workspace.home) ?? workspace.home;
  const program = findExecutable("git", platform);
  const git = program && !writable.some((path) => isWithin(path, program)) ? new GitSettings(program) : undefined;
  const readOnly = given("readOnly");
  const guard = new Guard({
    workspace: workspace.path,
    writable,
    home,
    readOnly,
    git,
    makeCopy: mounts ? makeEmpty : undefined,
  });
  setup.onClose(() => guard.close());

  const view = new Binds(makeEmpty);
  const scratch = own(WRITABLE_TEMPORARY);
  const variables = new Map([["TMPDIR", settings.auto && mounts ? "/tmp" : scratch]]);
  let mirrors: readonly Mirror[] = [];
  let wanted = given("readable");
  if (settings.auto) {
    const { env } = startingEnvironment(setup);
    const user = readUserSettings(home, setup.host.variables, git);
    const jailHome = hidePrivatePlaces(view, home, scratch, user.files);
    const shownHome = mounts && home !== "/" && lstat(home) ? home : jailHome;
    if (shownHome !== home) view.add(jailHome, jailHome, true);
    if (!mounts || env.get("HOME") === workspace.home)
      variables.set("HOME", shownHome === home ? workspace.home : shownHome);
    for (const [name, path] of Object.entries(CACHE_VARIABLES))
      if (env.has(name)) variables.set(name, `${shownHome}/${path}`);
    for (const [name, value] of user.variables) variables.set(name, value);
    mirrors = user.mirrors;
    const toolchains = findToolchains(env, home, writable, (path) => view.hides(path));
    // A version manager renews its shims after each install, and fails if it cannot.
    for (const shims of mounts ? toolchains.filter((path) => /env\/shims$/.test(path)) : []) {
      const copy = makeEmpty();
      // Outside the jail it may be renewing them now, so one that is listed may be gone.
      for (const name of list(shims))
        tryHost(() => cpSync(decode(joinPath(shims, name)), decode(joinPath(copy, name)), { recursive: true }));
      view.add(shims, copy, true, false);
    }
    const runtime = installRoots(encode(process.execPath), platform);
    const surroundings = guard.repositories.map(({ top }) => top);
    wanted = [...wanted, ...toolchains, ...runtime, ...user.certificates, ...surroundings];
  }
  for (const path of [...writable, scratch, own("logs")]) view.add(path, path, true);
  if (!mounts) for (const { common } of guard.repositories) view.add(common, common, true);
  for (const { source = "", path, writable } of guard.mirrors.flatMap(({ binds }) => binds))
    view.add(path, source, writable, false);
  const hidden = given("hidden");
  for (const path of hidden) view.hide(path);
  const isWanted = (path: Bytes): boolean =>
    given("readable").includes(path) || !hidden.some((other) => isWithin(other, path));
  for (const path of wanted.filter(isWanted).sort((a, b) => a.length - b.length)) view.show(path);
  // Hidden paths are covered again, since they may lie in a directory that has just been shown.
  const tokenFiles = wanted
    .flatMap((root) => INSTALLATION_SETTINGS.map((name) => `${root}/${name}`))
    .filter(holdsToken);
  for (const path of [...hidden, ...tokenFiles.filter((path) => !isWithin(workspace.path, path))]) view.hide(path);
  for (const name of Object.keys(settings.options.env?.set ?? {})) variables.delete(name);
  return { binds: view.finish(platform.toVirtual(temporary.path)), guard, variables, mirrors };
}

/** Gives the directory that stands for the home directory. */
function hidePrivatePlaces(view: Binds, home: Bytes, scratch: Bytes, files: ReadonlyMap<Bytes, Bytes>): Bytes {
  const account = tryHost(() => userInfo().homedir) ?? "/";
  const places = [...PRIVATE_DIRECTORIES.split(" "), ...[account, tmpdir(), stateDirectory("")].map(encode)];
  chmodSync(pathLike(scratch), 0o1777);
  view.add(realPath("/tmp") ?? "/tmp", scratch, true);
  const varTmp = realPath("/var/tmp");
  if (varTmp && !view.hides(varTmp)) view.add(varTmp, view.makeEmpty(), true);
  const jailHome = view.makeEmpty();
  if (home !== "/" && lstat(home)) view.add(home, jailHome, false);
  for (const path of [...places, ...PRIVATE_FILES.split(" ").map((name) => `/etc/${name}`)]) {
    const real = realPath(path);
    if (real && real !== "/") view.hide(real);
  }
  for (const name of CACHES.split(/\s+/)) {
    mkdirSync(pathLike(`${jailHome}/${name}`), { recursive: true });
    if (view.has(home)) view.add(`${home}/${name}`, `${jailHome}/${name}`, true);
  }
  for (const [name, text] of files) {
    mkdirSync(pathLike(dirname(`${jailHome}/${name}`)), { recursive: true });
    writeFileSync(pathLike(`${jailHome}/${name}`), text, "latin1");
  }
  return jailHome;
}

function holdsToken(path: Bytes): boolean {
  const text = lstat(path)?.isFile() ? tryHost(() => readFileSync(pathLike(path), "latin1")) : undefined;
  return /_auth|token|password|:\/\/[^\s/]+@/i.test(text ?? "");
}
