import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isVolume } from "../../session/options/option-shapes.ts";
import type { Backend, BashOptions } from "../../session/options/options.ts";

/** Makes the host paths among the options absolute: they start at `directory`, and `~` is the user's home. */
export function anchorPaths(options: BashOptions, directory: string): BashOptions {
  const anchor = (path: string): string => resolve(directory, expandHome(path));
  const anchorBackend = (backend: Backend): Backend => {
    if (isVolume(backend) || backend.kind === "memory") return backend;
    if (backend.kind === "host") return { ...backend, root: anchor(backend.root) };
    if (backend.kind === "read_only") return { ...backend, inner: anchorBackend(backend.inner) };
    return { ...backend, upper: anchorBackend(backend.upper), lower: anchorBackend(backend.lower) };
  };
  const { workspace, cwd, commands, filesystem, policy, confinement } = options;
  const anchored = { ...options };
  if (workspace) anchored.workspace = anchor(workspace);
  if (workspace && cwd) anchored.cwd = expandHome(cwd);
  if (commands) anchored.commands = commands.map((name) => (/[\\/]/.test(name) ? anchor(name) : name));
  if (options.python?.packages) anchored.python = { packages: anchor(options.python.packages) };
  if (filesystem?.mounts)
    anchored.filesystem = {
      mounts: filesystem.mounts.map(({ path, backend }) => ({ path, backend: anchorBackend(backend) })),
    };
  if (typeof policy === "object" && policy.trustedDirs)
    anchored.policy = { ...policy, trustedDirs: policy.trustedDirs.map(anchor) };
  for (const name of ["writable", "readable", "hidden", "readOnly"] as const) {
    if (confinement?.[name]) anchored.confinement = { ...anchored.confinement, [name]: confinement[name].map(anchor) };
  }
  return anchored;
}

export function expandHome(path: string): string {
  return /^~($|[\\/])/.test(path) ? join(homedir(), path.slice(1)) : path;
}
