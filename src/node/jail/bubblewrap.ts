import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { type Bytes, decode } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { tryHost } from "../files/errors.ts";
import { findExecutable } from "../os/executables.ts";
import { ask } from "../os/helper.ts";
import { type Launch, type Launcher, untilNul } from "../programs/launch.ts";
import { MARKER } from "../programs/process-info.ts";
import { REMOVED_DIRECTORY } from "../programs/removed-directory.ts";
import { type MountMap, pathOperand, requireReachable } from "./operands.ts";
import type { View } from "./view.ts";

// No --die-with-parent: what a program leaves running lives on as a job. No --new-session: it has one already.
const NAMESPACES = ["--unshare-all", "--cap-drop", "ALL"];

const CLOSE_ON_EXEC = 0o2000000;

/** A bubblewrap that has been seen to work. */
export interface Bubblewrap {
  readonly path: Bytes;
  readonly setsArgv0: boolean;
}

/** Tries bubblewrap out. Gives the reason if it cannot be used. */
export async function probeBubblewrap(platform: Platform): Promise<Bubblewrap | string> {
  if (!platform.procfs) return `there is none on ${platform.name}`;
  const path = findExecutable("bwrap", platform);
  if (path === undefined) return "bubblewrap (bwrap) is not installed";
  const trial = [...NAMESPACES, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", decode(path), "--help"];
  const help = await ask(decode(path), trial, {});
  if (help === undefined) return "bubblewrap (bwrap) cannot make namespaces here";
  return { path, setsArgv0: help.includes("--argv0") };
}

/** Starts programs under bubblewrap, where they see a `View` and no other file or process of the host. */
export class Isolator implements Launcher {
  readonly #bubblewrap: Bubblewrap;
  readonly #map: MountMap;
  readonly #view: View;
  readonly #network: boolean;
  readonly #withheld = inheritableDescriptors();

  constructor(bubblewrap: Bubblewrap, map: MountMap, view: View, network: boolean) {
    this.#bubblewrap = bubblewrap;
    this.#map = map;
    this.#view = view;
    this.#network = network;
  }

  async prepare({ file, argv, cwd, env }: Launch, process: Process): Promise<Launch> {
    requireReachable(cwd, this.#map, true);
    if (!(await process.fs.tryStat(cwd))) throw new Failure(REMOVED_DIRECTORY, 126);
    if (this.#map.mounts.some(({ store }) => !store.onHost)) {
      for (const word of argv.slice(1)) {
        const operand = await pathOperand(word, process, this.#map);
        if (operand) requireReachable(operand.target, this.#map, true);
      }
    }
    // The script's variables are set inside: LD_PRELOAD must not reach bubblewrap itself.
    const settings = [
      ...NAMESPACES,
      ...(this.#network ? ["--share-net"] : []),
      ...this.#view.arguments(),
      ...["--chdir", cwd],
      ...[MARKER, "SHLVL", "_"].flatMap((name) => ["--unsetenv", name]),
      ...(this.#bubblewrap.setsArgv0 ? ["--argv0", argv[0]] : []),
      ...[...env].flatMap(([name, value]) => (/^[^=]+$/.test(untilNul(name)) ? ["--setenv", name, value] : [])),
    ];
    const confinement = {
      settings: settings.map((word) => `${untilNul(word)}\0`).join(""),
      withheld: this.#withheld,
      settingsArguments: (fd: number) => ["--args", String(fd)],
      mayHold: (fd: number) => this.#isWritable(tryHost(() => readlinkSync(`/proc/self/fd/${fd}`, "latin1"))),
    };
    return {
      file: this.#bubblewrap.path,
      argv: ["bwrap", "--", file, ...argv.slice(1)],
      cwd: "/",
      env: new Map(),
      confinement,
    };
  }

  #isWritable(path: Bytes | undefined): boolean {
    const holders = this.#view.binds.filter(({ source }) => source && path && isWithin(source, path));
    const longest = Math.max(...holders.map(({ source }) => source?.length ?? 0));
    return holders.length > 0 && holders.every(({ source, writable }) => writable || source?.length !== longest);
  }
}

/** Node closes its own descriptors for a child, but not all of those that it was started with. */
function inheritableDescriptors(): number[] {
  return (tryHost(() => readdirSync("/proc/self/fdinfo")) ?? []).map(Number).filter((fd) => {
    const flags = /^flags:\s*(\d+)/m.exec(tryHost(() => readFileSync(`/proc/self/fdinfo/${fd}`, "latin1")) ?? "")?.[1];
    return fd > 2 && flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  });
}
