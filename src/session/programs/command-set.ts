import { type Bytes, encode } from "../../base/bytes.ts";
import { andThen, lazy, type Maybe } from "../../base/maybe.ts";
import { commandsLeftOut } from "../../commands/catalogue/runtimes.ts";
import { UTILITIES } from "../../commands/registry.ts";
import type { CommandNames } from "../../fs/command-store.ts";
import type { Command } from "../../kernel/system.ts";
import { SHELL_PROGRAMS } from "../../shell/index.ts";
import type { BashOptions } from "../options/options.ts";

const custom = lazy(() => import("./custom-commands.ts"));

/** The commands that a session has by name, whatever its files hold: the app's, the host's that it names, and ours. */
export class CommandSet implements CommandNames {
  readonly #chosen = new Map<Bytes, Command>();
  readonly #leftOut: readonly Bytes[];

  constructor({ customCommands = {}, runtimes, workspace }: BashOptions) {
    // In a workspace, a `python` of ours beside the host's `python3` would only mislead.
    this.#leftOut = commandsLeftOut(runtimes ?? workspace === undefined);
    for (const [name, command] of Object.entries(customCommands))
      this.#chosen.set(encode(name), (process) => andThen(custom(), ({ runCustom }) => runCustom(process, command)));
  }

  register(hostPrograms: ReadonlyMap<Bytes, Command>): void {
    for (const [name, command] of hostPrograms) if (!this.#chosen.has(name)) this.#chosen.set(name, command);
  }

  /** Whether the app asked for it by name. */
  isChosen(name: Bytes): boolean {
    return this.#chosen.has(name);
  }

  has(name: Bytes): boolean {
    return this.#chosen.has(name) || SHELL_PROGRAMS.has(name) || (UTILITIES.has(name) && !this.isLeftOut(name));
  }

  /** Whether it belongs to a runtime that the `runtimes` option leaves out. */
  isLeftOut(name: Bytes): boolean {
    return this.#leftOut.includes(name);
  }

  names(): Bytes[] {
    const all = new Set([...this.#chosen.keys(), ...SHELL_PROGRAMS.keys(), ...UTILITIES.keys()]);
    return [...all].filter((name) => this.has(name)).sort();
  }

  load(name: Bytes): Maybe<Command> | undefined {
    return (
      this.#chosen.get(name) ?? SHELL_PROGRAMS.get(name) ?? (this.isLeftOut(name) ? undefined : UTILITIES.get(name)?.())
    );
  }
}
