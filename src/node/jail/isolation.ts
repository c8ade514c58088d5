import { type Bytes, encode } from "../../base/bytes.ts";
import { dirname, isWithin } from "../../base/path.ts";
import { OptionError } from "../../base/shape.ts";
import type { MountTable } from "../../fs/mount-table.ts";
import type { Mount } from "../../kernel/filesystem.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Environment } from "../../kernel/system.ts";
import type { Confinement, Obstacle } from "../../session/host.ts";
import type { SessionJail } from "../../session/programs/host-programs.ts";
import type { Setup } from "../../session/setup.ts";
import type { Workspace } from "../../session/workspace.ts";
import { findSystemBash } from "../os/bash.ts";
import { installRoots, realPath } from "../os/executables.ts";
import type { Launcher } from "../programs/launch.ts";
import { PASSES_SOCKETS } from "./bridge.ts";
import { type Bubblewrap, probeBubblewrap } from "./bubblewrap.ts";
import { Isolator, type IsolatorOptions, PROXY_PORT, proxyVariables } from "./isolator.ts";
import { describeLayout, type Layout } from "./layout.ts";
import { MountMap } from "./operands.ts";
import { Seatbelt, trySeatbelt } from "./seatbelt.ts";
import { LayoutStore, layoutMounts } from "./stores.ts";
import { Translator } from "./translation.ts";
import { type Bind, lstat, mountBinds, systemBinds, View } from "./view.ts";

/** How a session's programs are started. */
export interface Isolation {
  readonly launcher: Launcher;
  /** Present if they are confined. */
  readonly jail?: SessionJail;
  /** What they need to find their way there. */
  readonly variables?: Environment;
}

export const ISOLATION_OFF: Obstacle = { problem: 'isolation is "off"', remedy: "Leave that option out" };

/** What this machine confines a workspace with, once that has been tried out. */
export async function probeConfinement(platform: Platform): Promise<Bubblewrap | "seatbelt" | Obstacle> {
  return platform.name === "macOS" ? ((await trySeatbelt()) ?? "seatbelt") : probeBubblewrap(platform);
}

export async function confineWorkspace(setup: Setup, workspace: Workspace): Promise<Confinement | Obstacle> {
  const { settings, platform } = setup;
  if (settings.isolation === "off") return ISOLATION_OFF;
  const home = realPath(workspace.home) ?? workspace.home;
  if (settings.auto && (workspace.path === "/" || (home !== "/" && isWithin(workspace.path, home)))) {
    return { problem: "the workspace holds the whole home directory", remedy: "Open a project's own directory" };
  }
  const means = await probeConfinement(platform);
  if (typeof means === "object" && "problem" in means) return means;
  const mounts = means !== "seatbelt";
  if (!mounts && settings.options.filesystem?.mounts?.length)
    return { problem: "Seatbelt cannot show mounts", remedy: "Use confinement.writable or confinement.readable" };
  const layout = await describeLayout(setup, workspace, mounts);
  const empty = platform.toVirtual((await setup.temporary()).subdirectory("jail/empty"));
  const hasBash = typeof (await findSystemBash(platform)) === "string";
  return new ConfinedWorkspace(means, layout, layoutMounts(layout, empty, mounts), hasBash);
}

export class ConfinedWorkspace implements Confinement {
  readonly mounts: readonly Mount[];
  readonly hasBash: boolean;
  readonly #means: Bubblewrap | "seatbelt";
  readonly #layout: Layout;

  constructor(means: Bubblewrap | "seatbelt", layout: Layout, mounts: readonly Mount[], hasBash: boolean) {
    this.hasBash = hasBash;
    this.#means = means;
    this.#layout = layout;
    this.mounts = mounts;
  }

  async isolate(setup: Setup, table: MountTable): Promise<Isolation> {
    const layout = this.#layout;
    if (this.#means === "seatbelt") {
      const jail = new Seatbelt(setup, layout);
      const proxy = wantsProxy(setup) ? proxyVariables(await jail.openProxy(setup)) : [];
      return { launcher: jail, jail, variables: new Map([...layout.variables, ...proxy]) };
    }
    const map = new MountMap(table.mounts);
    const added = mountBinds(map).filter((_, index) => !(map.mounts[index].store instanceof LayoutStore));
    const fixed = [...layout.binds, ...added];
    const hidden = layout.binds.filter(({ hides, writable }) => hides && !writable).map(({ path }) => path);
    const pinned = [...hidden, ...layout.guard.mirrors.map(({ path }) => path)];
    // A mount comes off a path that the host replaces. That happens to files and in the workspace, but not to `/home`.
    const mayBeReplaced = (path: Bytes): boolean =>
      !lstat(path)?.isDirectory() ||
      layout.guard.isWritable(path) ||
      layout.guard.mirrors.some((mirror) => mirror.path === path);
    const exposed = pinned.filter(mayBeReplaced);
    const identify = (path: Bytes): string[] => {
      const stat = lstat(path);
      return stat ? [`${path} ${stat.ino} ${Math.floor(stat.birthtimeMs)}`] : [];
    };
    const isolation = openIsolator(setup, {
      bubblewrap: this.#means,
      map,
      layout,
      view: () => new View([...guardBinds(fixed, layout.guard.paths, pinned), ...fixed], false),
      mounts: () => [...layout.guard.paths, ...exposed].flatMap(identify),
    });
    return { ...isolation, variables: new Map([...layout.variables, ...(isolation.variables ?? [])]) };
  }
}

/** Makes the guarded paths read-only. The directories above them become mounts too, since a mount cannot be renamed. */
function guardBinds(fixed: readonly Bind[], guarded: readonly Bytes[], pinned: readonly Bytes[]): Bind[] {
  const holderOf = (path: Bytes): Bind | undefined =>
    fixed.filter((bind) => isWithin(bind.path, path)).sort((a, b) => b.path.length - a.path.length)[0];
  const present = guarded.filter((path) => realPath(path) === path && holderOf(path)?.writable);
  const above = [...present, ...pinned].flatMap((path) => {
    const holder = holderOf(dirname(path));
    const between: Bytes[] = [];
    if (!holder?.writable || holder.source !== holder.path) return between;
    for (let at = dirname(path); at !== holder.path; at = dirname(at)) between.push(at);
    return between.filter((at) => !present.some((other) => isWithin(other, at)));
  });
  return [
    ...above.map((path) => ({ source: path, path, writable: true })),
    ...present.map((path) => ({ source: path, path, writable: false })),
  ];
}

/** A sandbox's programs must be able to read their own installations, and git the file `gitIdentity`. */
export async function isolateSandbox(
  setup: Setup,
  table: MountTable,
  programs: readonly Bytes[],
  gitIdentity: Bytes | undefined,
): Promise<Isolation> {
  const { settings, platform } = setup;
  const map = new MountMap(table.mounts);
  const bubblewrap = settings.isolation === "off" ? ISOLATION_OFF : await probeBubblewrap(platform);
  if ("problem" in bubblewrap) {
    acceptUnconfined(setup, bubblewrap);
    return translate(table, platform, gitIdentity);
  }
  const files = gitIdentity ? [{ source: gitIdentity, path: "/etc/gitconfig", writable: false }] : [];
  const [root, ...mounted] = mountBinds(map);
  const helpers = [bubblewrap.bash, ...(wantsProxy(setup) ? [encode(process.execPath)] : [])];
  const roots = [...programs, ...helpers].flatMap((program) => installRoots(program, platform));
  const ownsRoot = isWithin(platform.toVirtual((await setup.temporary()).path), root.source ?? "");
  const view = new View([root, ...systemBinds(roots), ...files, ...mounted], ownsRoot);
  const mounts = (): string[] => [view.arguments([]).join("\0")];
  return openIsolator(setup, { bubblewrap, map, layout: undefined, view: () => view, mounts });
}

/** For programs that are not confined, in a session whose paths are not the host's. */
export function translate(table: MountTable, platform: Platform, gitIdentity: Bytes | undefined): Isolation {
  const variables = new Map(gitIdentity ? [["GIT_CONFIG_SYSTEM", platform.toHostArgument(gitIdentity)]] : []);
  return { launcher: new Translator(new MountMap(table.mounts), platform, variables) };
}

function openIsolator(setup: Setup, options: Omit<IsolatorOptions, "hasProxy">): Isolation {
  const hasProxy = PASSES_SOCKETS && wantsProxy(setup);
  const jail = new Isolator(setup, { ...options, hasProxy });
  setup.onClose(() => jail.close());
  return { launcher: jail, jail, variables: hasProxy ? proxyVariables(PROXY_PORT) : new Map() };
}

/** With no entry and no question, a proxy could only refuse. */
function wantsProxy({ settings: { auto, options } }: Setup): boolean {
  return !options.network?.hostPrograms && (auto || Boolean(options.network?.policy?.allow?.length));
}

/** Throws if the options insist on confinement. Otherwise it warns. */
export function acceptUnconfined({ settings, workspace }: Setup, { problem, remedy }: Obstacle): void {
  if (settings.isolation === "required")
    throw new OptionError(["isolation"], `isolation is required, but ${problem}. ${remedy}`);
  if (settings.engine.program && !workspace) {
    throw new OptionError(["engine"], `engine "system" needs a workspace or isolation, and ${problem}`);
  }
  const danger = "can reach all that this user can";
  if (!workspace && settings.isolation === "auto") {
    const advice = `${remedy}, or set isolation: "off" (--isolation off), under which they ${danger}`;
    throw new OptionError(["isolation"], `a sandbox's host programs must be confined, but ${problem}. ${advice}`);
  }
  const text = settings.autoNotice ?? `host programs are not confined, and ${danger}: ${problem}`;
  process.emitWarning(text, "NacreWarning");
}
