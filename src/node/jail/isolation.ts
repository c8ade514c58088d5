import type { Bytes } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import { OptionError } from "../../base/shape.ts";
import type { MountTable } from "../../fs/mount-table.ts";
import type { Store } from "../../kernel/filesystem.ts";
import { WRITABLE_TEMPORARY } from "../../session/host.ts";
import type { Setup } from "../../session/setup.ts";
import { installRoots } from "../os/executables.ts";
import type { Launcher } from "../programs/launch.ts";
import { type Bubblewrap, Isolator, probeBubblewrap } from "./bubblewrap.ts";
import { MountMap } from "./operands.ts";
import { Translator } from "./translation.ts";
import { mountBinds, systemBinds, View } from "./view.ts";
import { workspaceZones, ZonedStore, zoneBinds } from "./workspace.ts";

/** What an isolated workspace has at `/`, if there is isolation to be had. */
export async function isolatedRoot(setup: Setup, workspace: Bytes): Promise<Store | undefined> {
  const { platform } = setup;
  if (typeof (await probeBubblewrap(platform)) === "string") return undefined;
  const temporary = await setup.temporary();
  temporary.subdirectory(WRITABLE_TEMPORARY);
  return new ZonedStore(workspaceZones(workspace, platform.toVirtual(temporary.path)));
}

/** A sandbox's programs must be able to read their own installations, and git the file `gitIdentity`. */
export async function chooseLauncher(
  setup: Setup,
  table: MountTable,
  programs: readonly Bytes[],
  gitIdentity: Bytes | undefined,
): Promise<{ launcher: Launcher; isolated: boolean }> {
  const { settings, platform } = setup;
  const map = new MountMap(table.mounts);
  const bubblewrap = await findBubblewrap(setup);
  if (!bubblewrap) {
    const variables = new Map(gitIdentity ? [["GIT_CONFIG_SYSTEM", platform.toHostArgument(gitIdentity)]] : []);
    return { launcher: new Translator(map, platform, variables), isolated: false };
  }
  const files = gitIdentity ? [{ source: gitIdentity, path: "/etc/gitconfig", writable: false }] : [];
  const [root, ...mounted] = mountBinds(map);
  const { store } = map.mounts[0];
  const roots = programs.flatMap((program) => installRoots(program, platform));
  const base = store instanceof ZonedStore ? zoneBinds(store.zones) : [root, ...systemBinds(roots), ...files];
  const ownsRoot = isWithin(platform.toVirtual((await setup.temporary()).path), root.source ?? "");
  const view = new View([...base, ...mounted], ownsRoot);
  return {
    launcher: new Isolator(bubblewrap, map, view, settings.options.network?.hostPrograms ?? false),
    isolated: true,
  };
}

async function findBubblewrap({ settings, platform, workspace }: Setup): Promise<Bubblewrap | undefined> {
  const found = settings.isolation === "off" ? 'isolation is "off"' : await probeBubblewrap(platform);
  if (typeof found !== "string") return found;
  if (settings.isolation === "required") throw new OptionError(["isolation"], `isolation is required, but ${found}`);
  if (settings.engine.program && !workspace) {
    throw new OptionError(["engine"], `engine "system" needs a workspace or isolation, and ${found}`);
  }
  const danger = "can reach all that this user can";
  if (!workspace && settings.isolation === "auto") {
    const advice = `Install bubblewrap, or set isolation: "off" (--isolation off), under which they ${danger}`;
    throw new OptionError(["isolation"], `a sandbox's host programs must be confined, but ${found}. ${advice}`);
  }
  process.emitWarning(`host programs are not confined, and ${danger}: ${found}`, "NacreWarning");
  return undefined;
}
