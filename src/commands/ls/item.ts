import { type Bytes, compareBytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";
import { sortGradually } from "../../kernel/gradual-sort.ts";
import type { Process } from "../../kernel/process.ts";
import { compareVersions } from "../shared/version-order.ts";
import { displayWidth } from "../shared/width.ts";
import type { Settings, SortKey } from "./settings.ts";

/** A file to be listed. */
export interface Item {
  readonly name: Bytes;
  readonly path: Bytes;
  /** With --hyperlink, the absolute path that it leads to. */
  readonly realPath?: Bytes;
  readonly kind: FileKind;
  /** Missing where the options need none, or where it could not be had. */
  readonly stat?: Stat;
  /** For a symbolic link: its text, and what it leads to. */
  readonly target?: Bytes;
  readonly targetStat?: Stat;
}

type Order = (a: Item, b: Item) => number;

export function sortItems(process: Process, items: Item[], { sort, timeField, options }: Settings): Maybe<Item[]> {
  if (sort === "none") return items;
  const orders: Record<Exclude<SortKey, "none">, Order> = {
    name: () => 0,
    size: (a, b) => (b.stat?.size ?? 0) - (a.stat?.size ?? 0),
    time: (a, b) => (b.stat?.[timeField] ?? 0) - (a.stat?.[timeField] ?? 0),
    version: (a, b) => compareVersions(a.name, b.name),
    extension: (a, b) => compareBytes(extension(a), extension(b)),
    width: (a, b) => displayWidth(a.name) - displayWidth(b.name),
  };
  const order = orders[sort];
  const sign = options.reverse ? -1 : 1;
  const group = ({ kind, targetStat }: Item): number =>
    Number(options.directoriesFirst && (targetStat?.kind ?? kind) !== "directory");
  return sortGradually(
    process,
    items,
    (a, b) => group(a) - group(b) || sign * (order(a, b) || compareBytes(a.name, b.name)),
  );
}

function extension({ name }: Item): Bytes {
  return name.includes(".") ? name.slice(name.lastIndexOf(".")) : "";
}
