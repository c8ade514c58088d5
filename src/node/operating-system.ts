import { homedir } from "node:os";
import { resolve } from "node:path";
import type { OperatingSystem } from "../session/host.ts";
import { HostStore } from "./files/store.ts";
import { TemporaryDirectory } from "./files/temporary.ts";
import { describeMachine } from "./os/machine.ts";
import { openWorkspace } from "./workspace.ts";

export const operatingSystem: OperatingSystem = {
  describeUser: describeMachine,
  resolve: (path) => resolve(path.replace(/^~(?=$|[\\/])/, homedir)),
  temporaryDirectory: (platform) => new TemporaryDirectory(platform),
  openDirectory: (root, options) => new HostStore(root, options),
  openWorkspace,
  openCheckpoints: async (workspace, platform) =>
    new (await import("./checkpoints/index.ts")).WorkspaceCheckpoints(workspace, platform),
  openRoot: (platform) => new HostStore("/", { platform }),
  confine: async (setup, workspace) => (await import("./jail/isolation.ts")).confineWorkspace(setup, workspace),
  openPrograms: async (setup, mounts) => (await import("./programs/host-programs.ts")).openHostPrograms(setup, mounts),
};
