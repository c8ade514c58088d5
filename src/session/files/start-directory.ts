import { type Bytes, decode, encode, toBytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { dirname, resolvePath } from "../../base/path.ts";
import { OptionError } from "../../base/shape.ts";
import { Files } from "../../fs/files.ts";
import type { FileUser } from "../../fs/resolver.ts";
import { DescriptorTable } from "../../kernel/descriptors.ts";
import { systemError } from "../../kernel/errno.ts";
import { type FileSystem, OVERWRITE } from "../../kernel/filesystem.ts";
import { Pacer } from "../../kernel/pacer.ts";
import type { Environment, System } from "../../kernel/system.ts";
import { SANDBOX_HOME } from "../environment.ts";
import type { Setup } from "../setup.ts";
import type { Mounts } from "./mounts.ts";

interface Context {
  readonly mounts: Mounts;
  readonly system: System;
  readonly umask: number;
  /** Turns a path in the host's spelling, such as `C:/src`, into the one that scripts know. */
  readonly spelling: (path: Bytes) => Bytes;
  readonly env: Environment;
}

export interface StartDirectory {
  readonly cwd: Bytes;
  /** The files as the app sees them, with relative paths from `cwd`. */
  readonly files: FileSystem;
  /** Makes the directory again if it lies in memory and a script has removed it. */
  restore(): Promise<void>;
}

/** Chooses where calls start, makes the directories that scripts expect, and writes the `files` option. */
export async function openStartDirectory(setup: Setup, context: Context): Promise<StartDirectory> {
  const { options } = setup.settings;
  const { mounts, system, umask, spelling, env } = context;
  const filesFrom = (cwd: Bytes): FileSystem => new Files(mounts.table, appAsUser(system, cwd, umask), spelling);
  const base = setup.workspace?.path ?? (await sandboxStart(mounts, filesFrom("/")));
  const cwd = resolvePath(base, setup.platform.acceptPath(encode(options.cwd ?? ".")));
  const files = filesFrom(cwd);

  const expected = ["HOME", "TMPDIR"].map((name) => resolvePath(cwd, env.get(name) || "."));
  for (const directory of new Set([cwd, ...expected])) await makeInMemory(mounts, files, directory);
  for (const [name, data] of Object.entries(options.files ?? {})) {
    const path = encode(name);
    await asOption(["files", name], `cannot write "${name}"`, async () => {
      await files.mkdirAll(dirname(path));
      await files.writeFile(path, toBytes(data), { ...OVERWRITE, mode: 0o644 });
    });
  }
  await asOption(["cwd"], `cannot start in "${decode(cwd)}"`, async () => files.realDirectory(cwd));
  return { cwd, files, restore: () => makeInMemory(mounts, files, cwd) };
}

/** The app has no descriptors, and nothing stops it. It still lets the event loop have its turns. */
function appAsUser(system: System, cwd: Bytes, umask: number): FileUser {
  const pacer = new Pacer();
  const tick = (work: number): Maybe<void> => pacer.tick(work);
  return { cwd, umask, system, fds: new DescriptorTable(), tick, wait: (promise) => promise };
}

/** Directories are made unasked only in the session's own memory. If that fails, the first use reports it. */
async function makeInMemory(mounts: Mounts, files: FileSystem, path: Bytes): Promise<void> {
  if (mounts.isInMemory(mounts.table.mountOf(path).store)) await files.mkdirAll(path).catch(systemError);
}

/** The home directory, or the mount that hides it if the directory is not there and cannot be made. */
async function sandboxStart(mounts: Mounts, files: FileSystem): Promise<Bytes> {
  const { path, store } = mounts.table.mountOf(SANDBOX_HOME);
  return mounts.isInMemory(store) || (await files.tryStat(SANDBOX_HOME)) ? SANDBOX_HOME : path;
}

/** Reports a failed system call as a fault of the option at `path`. */
async function asOption(path: string[], problem: string, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
  } catch (error) {
    throw new OptionError(path, `${problem}: ${decode(systemError(error).message)}`);
  }
}
