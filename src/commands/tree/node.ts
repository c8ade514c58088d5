import { type Bytes, compareBytes } from "../../base/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Arguments } from "../shared/options.ts";
import { compareVersions } from "../shared/version-order.ts";
import type { OPTIONS } from "./options.ts";

export interface TreeNode {
  readonly name: Bytes;
  readonly path: Bytes;
  /** Missing for an operand that does not exist. */
  readonly stat: Stat | undefined;
  /** True of a link to a directory too. */
  readonly isDirectory: boolean;
  readonly link?: { readonly text: Bytes; readonly stat: Stat | undefined };
  /** With --du, that of its contents too. */
  size: number;
  children: TreeNode[];
  /** Why its contents are not shown. */
  problem?: Bytes;
}

export type Order = (a: TreeNode, b: TreeNode) => number;

const ORDERS: ReadonlyMap<string, Order> = new Map<string, Order>([
  ["name", () => 0],
  ["version", (a, b) => compareVersions(a.name, b.name)],
  ["size", (a, b) => b.size - a.size],
  ["mtime", byTime("mtimeMs")],
  ["ctime", byTime("ctimeMs")],
]);

function byTime(field: "mtimeMs" | "ctimeMs"): Order {
  const seconds = ({ stat }: TreeNode): number => Math.floor((stat?.[field] ?? 0) / 1000);
  return (a, b) => seconds(a) - seconds(b);
}

export function chooseOrder({ options, last }: Arguments<typeof OPTIONS>): Order {
  const key = last("version", "mtime", "ctime", "unsorted", "sort") ?? "name";
  if (key === "unsorted") return () => 0;
  const order = ORDERS.get(key === "sort" ? (options.sort ?? "").toLowerCase() : key);
  if (!order) throw new Failure(`Sort type '${options.sort}' not valid, should be one of: ${[...ORDERS.keys()]}`);
  const first = last("directoriesFirst", "filesFirst");
  const grouping = first === "directoriesFirst" ? -1 : first ? 1 : 0;
  const sign = options.reverse ? -1 : 1;
  return (a, b) =>
    grouping * (Number(a.isDirectory) - Number(b.isDirectory)) || sign * (order(a, b) || compareBytes(a.name, b.name));
}
