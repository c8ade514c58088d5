import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { UTC, type Zone, zoneFor } from "../../format/zone.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { modeString } from "../shared/modes.ts";
import { backslashed } from "../shared/quote.ts";
import { kindOf, type Member, TYPES } from "./header.ts";
import { FATAL, type Options } from "./options.ts";

/** A name as tar shows it: with C escapes for what is not printable. */
export function shown(name: Bytes): Bytes {
  return /[^ -~]|\\/.test(name) ? backslashed(name, "") : name;
}

/** All that tar says, and the status that follows from it. */
export class Reporter {
  status = 0;
  readonly #process: Process;
  readonly #options: Options;
  readonly #detail: number;
  readonly #zone: Zone;
  readonly #listsOnStderr: boolean;
  readonly #prefixesSeen = new Set<Bytes>();
  /** The room for the owner and the size, which only ever grows. */
  #ownerWidth = 19;

  constructor(process: Process, options: Options, stdoutIsTaken: boolean) {
    this.#process = process;
    this.#options = options;
    this.#detail = options.utc ? 2 : options.verbose + Number(options.list);
    this.#zone = options.utc ? UTC : zoneFor(process.env.get("TZ"));
    this.#listsOnStderr = stdoutIsTaken;
  }

  warn(message: Bytes): Maybe<void> {
    return this.#process.warn(message);
  }

  error(message: Bytes): Maybe<void> {
    this.status = FATAL;
    return this.warn(message);
  }

  /** Reports a failed system call. */
  cannot(action: Bytes, name: Bytes, caught: unknown): Maybe<void> {
    return this.error(`${shown(name)}: Cannot ${action}: ${systemError(caught).message}`);
  }

  /** The name without its leading slashes, and without all up to its last `..`. */
  async relative(name: Bytes, role: "member names" | "hard link targets"): Promise<Bytes> {
    if (this.#options.absolute) return name;
    const prefix = /^(?:(?:.*\/)?\.\.(?:\/|$))?\/*/s.exec(name)?.[0] ?? "";
    if (prefix !== "" && !this.#prefixesSeen.has(role + prefix)) {
      this.#prefixesSeen.add(role + prefix);
      await this.warn(`Removing leading \`${prefix}' from ${role}`);
    }
    return name.slice(prefix.length) || ".";
  }

  /** Lists a member under `name`, in as much detail as was asked for. */
  list(member: Member, name: Bytes): Maybe<void> {
    if (this.#detail === 0) return;
    return this.print(`${this.#detail > 1 ? this.#describe(member, name) : shown(name)}\n`);
  }

  /** Writes where the listing goes. */
  print(text: Bytes): Maybe<void> {
    return this.#listsOnStderr ? this.#process.printError(text) : this.#process.stdout.write(text);
  }

  #describe(member: Member, name: Bytes): Bytes {
    const { numeric, fullTime } = this.#options;
    const hard = member.type === TYPES.hardLink;
    const mode = modeString({ kind: kindOf(member), mode: member.mode });
    const owner = `${(!numeric && member.user) || member.uid}/${(!numeric && member.group) || member.gid} `;
    this.#ownerWidth = Math.max(this.#ownerWidth, `${owner}${member.size}`.length);
    const size = String(member.size).padStart(this.#ownerWidth - owner.length);
    const time = strftime(fullTime ? "%F %T" : "%F %R", instantFromMs(member.mtime * 1000), this.#zone);
    const link = hard
      ? ` link to ${shown(member.link)}`
      : member.type === TYPES.symlink
        ? ` -> ${shown(member.link)}`
        : "";
    return `${hard ? `h${mode.slice(1)}` : mode} ${owner}${size} ${time} ${shown(name)}${link}`;
  }
}
