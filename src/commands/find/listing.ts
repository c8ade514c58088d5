import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { timeFormatter } from "../attributes/times.ts";
import { modeString } from "../shared/modes.ts";
import { groupName, userName } from "../shared/owners.ts";
import { backslashed, octalEscapes } from "../shared/quote.ts";
import type { Entry } from "../shared/walk.ts";
import { DAY_MS } from "./search.ts";

/** The lines of -ls. A column that a value has overflowed stays that wide. */
export function longListing(process: Process): (entry: Entry) => Promise<Bytes> {
  const { fs, system } = process;
  const formatTime = timeFormatter(process);
  const widths = [9, 6, 0, 3, -8, -8, 8];
  return async (entry) => {
    const stat = await entry.stat();
    const owner = userName(system.identity, stat.uid) ?? stat.uid;
    const group = groupName(system.identity, stat.gid) ?? stat.gid;
    const facts = [stat.ino, Math.ceil(stat.blocks / 2), modeString(stat), stat.nlink, owner, group, stat.size];
    const columns = facts.map(String).map((text, at) => {
      if (widths[at] < 0) return text.padEnd(-widths[at]);
      widths[at] = Math.max(widths[at], text.length);
      return text.padStart(widths[at]);
    });
    const age = Date.now() - stat.mtimeMs;
    const time = formatTime(age <= 180 * DAY_MS && age >= -DAY_MS / 24 ? "%b %e %H:%M" : "%b %e  %Y", stat.mtimeMs);
    const names = entry.kind === "symlink" ? [entry.path, await fs.readlink(entry.path)] : [entry.path];
    const shown = names.map((name) => backslashed(name, ' "').replace(/[\x80-\xff]+/g, octalEscapes));
    return `${columns.join(" ")} ${time} ${shown.join(" -> ")}\n`;
  };
}
