import type { Bytes } from "../../base/bytes.ts";
import { type Zone, zoneFor } from "../../format/zone.ts";
import type { Process } from "../../kernel/process.ts";
import { Corrupt } from "../compression/deflate.ts";
import { UsageError } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { type Entry, readDirectory } from "./format.ts";
import { type Listing, NAMES, SHORT, VERBOSE } from "./listing.ts";
import { Patterns, spreadLists } from "./patterns.ts";
import { Unpacker } from "./unpacker.ts";
import { OPTIONS, STATUS } from "./unzip-options.ts";

export const unzip = utility({
  usage: "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
  summary: "Extract, list or test the entries of a zip archive: those that match a PATTERN, or all.",
  follows: "UnZip 6.00",
  options: OPTIONS,
  notes: `Differences:
- Nothing is ever extracted outside the target directory, not even through a link that was there before.
- Only stored and deflated entries can be read, and none that is encrypted.
- ARCHIVE is a name, not a pattern. -Z works only as -Z1, and comments are not shown.`,
  usageStatus: STATUS.usage,
  rewrite: (args) => spreadLists(args, /^-x$/),
  async run(process, { options, operands: [given, ...patterns] }) {
    if (given === undefined) throw new UsageError("missing archive");
    if (options.info !== options.namesOnly) throw new UsageError("-Z and -1 work only together");
    const archive = await locate(process, given);
    if (archive === undefined) {
      await process.warn(` cannot find or open ${given}, ${given}.zip or ${given}.ZIP.`);
      return STATUS.noArchive;
    }
    if (!options.quiet && !options.pipe && !options.info) await process.stdout.write(`Archive:  ${archive}\n`);
    const zone = zoneFor(process.env.get("TZ"));
    const input = await process.openInput(archive);
    const entries = await readDirectory(process, input, zone).catch((caught: unknown) => {
      if (!(caught instanceof Corrupt)) throw caught;
    });
    if (!entries?.length) {
      await process.printError(
        entries ? `warning [${archive}]:  zipfile is empty\n` : `unzip:  cannot find zipfile directory in ${archive}\n`,
      );
      return entries ? STATUS.warning : STATUS.noArchive;
    }

    const [wanted, unwanted] = [patterns, options.exclude].map((list) => new Patterns(list, options.ignoreCase));
    const chosen: Entry[] = [];
    for (const entry of entries) {
      if ((wanted.size === 0 || wanted.matches(entry.name)) && !unwanted.matches(entry.name)) chosen.push(entry);
      await process.tick(1 + (wanted.size + unwanted.size) * (1 + (entry.name.length >> 8)));
    }
    const noMatch = chosen.length === 0 ? STATUS.noMatch : 0;
    if (options.info || ((options.list || options.verbose) && !options.test)) {
      await list(process, chosen, options.info ? NAMES : options.verbose ? VERBOSE : SHORT, zone, options.quiet < 2);
      return noMatch;
    }
    const unpacker = new Unpacker(process, options, input);
    await unpacker.unpack(chosen);
    for (const pattern of wanted.unmatched)
      await unpacker.complain(`caution: filename not matched:  ${pattern}`, STATUS.noMatch);
    for (const pattern of unwanted.unmatched)
      await unpacker.complain(`caution: excluded filename not matched:  ${pattern}`, 0);
    const { status } = unpacker;
    if (options.test && (status !== 0 || options.quiet < 2)) {
      const scope =
        chosen.length === entries.length
          ? `compressed data of ${archive}`
          : `${archive} for the ${chosen.length} file${chosen.length === 1 ? "" : "s"} tested`;
      await process.stdout.write(
        status === 0 ? `No errors detected in ${scope}.\n` : `At least one error was detected in ${archive}.\n`,
      );
    }
    return status || noMatch;
  },
});

async function locate({ fs }: Process, name: Bytes): Promise<Bytes | undefined> {
  for (const path of [name, `${name}.zip`, `${name}.ZIP`]) {
    const stat = await fs.tryStat(path);
    if (stat && stat.kind !== "directory" && (await fs.allows(path, "read"))) return path;
  }
  return undefined;
}

async function list(
  process: Process,
  entries: readonly Entry[],
  listing: Listing,
  zone: Zone,
  framed: boolean,
): Promise<void> {
  const total = (size: "plain" | "packed"): number => entries.reduce((sum, entry) => sum + entry[size], 0);
  if (framed) await process.stdout.write(listing.head);
  for (const entry of entries) await process.stdout.write(listing.row(entry, zone));
  if (framed) await process.stdout.write(listing.foot(total("plain"), total("packed"), entries.length));
}
