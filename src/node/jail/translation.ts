import type { Bytes } from "../../base/bytes.ts";
import { isAbsolute, joinPath } from "../../base/path.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import type { Environment } from "../../kernel/system.ts";
import type { Launch, Launcher } from "../programs/launch.ts";
import { type MountMap, pathOperand, requireReachable } from "./operands.ts";

const SYSTEM_PATH = /^\/(usr|bin|sbin)(\/|$)/;

/** Starts programs unconfined, and turns the virtual paths that they are given into the host's. */
export class Translator implements Launcher {
  readonly #map: MountMap;
  readonly #platform: Platform;
  readonly #hostVariables: Environment;

  /** `hostVariables` hold paths of the host already. They are set unless the script has set them. */
  constructor(map: MountMap, platform: Platform, hostVariables: Environment) {
    this.#hostVariables = hostVariables;
    this.#map = map;
    this.#platform = platform;
  }

  async launch(program: Launch, process: Process, run: (launch: Launch) => Promise<number>): Promise<number> {
    const { cwd } = program;
    requireReachable(cwd, this.#map, false);
    const argv = [program.argv[0]];
    for (const word of program.argv.slice(1)) argv.push(await this.#translate(word, process, true));
    const env = new Map(this.#hostVariables);
    for (const [name, value] of program.env) {
      const isPath = name !== "PATH" && isAbsolute(value) && (await process.fs.tryLstat(value)) !== undefined;
      env.set(name, isPath ? await this.#translate(value, process, false) : value);
    }
    return run({ ...program, argv, env, cwd: this.#onHost(cwd) });
  }

  async #translate(word: Bytes, process: Process, insist: boolean): Promise<Bytes> {
    const operand = await pathOperand(word, process, this.#map);
    if (!operand || SYSTEM_PATH.test(operand.path)) return word;
    const { prefix, path, target } = operand;
    if (insist) requireReachable(target, this.#map, false);
    const { onHost } = this.#map.mountOf(target).store;
    if (!onHost || onHost.readOnly || this.#onHost(target) === target) return word;
    // The host would follow a link by its own paths, so only one that stays in its mount is left to it.
    const link = path.replace(/\/$/, "") === target ? undefined : await process.fs.readlink(path);
    const isPortable =
      link === undefined || (!isAbsolute(link) && this.#map.mountOf(path) === this.#map.mountOf(target));
    const translated = this.#onHost(isPortable ? path : target);
    return prefix + this.#platform.toHostArgument(translated);
  }

  #onHost(path: Bytes): Bytes {
    const mount = this.#map.mountOf(path);
    const root = this.#platform.toVirtual(mount.store.onHost?.root ?? "/");
    const inner = path.slice(mount.path.length).replace(/^\/+/, "");
    return inner === "" ? root : joinPath(root, inner);
  }
}
