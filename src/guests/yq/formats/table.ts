import { Scanner } from "../../../base/scanner.ts";
import { Node, plainTag, YqError } from "../node.ts";

/** CSV or TSV, as a sequence of maps whose keys are the first row. */
export function readTable(text: string, separator: string): Node {
  const scanner = new Scanner(text);
  const field = new RegExp(`"([^"]*(?:""[^"]*)*)"|[^${separator}\\r\\n]*`, "y");
  const rows: string[][] = [];
  for (scanner.read(/[\r\n]*/y); !scanner.done; scanner.read(/[\r\n]*/y)) {
    const row: string[] = [];
    do {
      const [bare = "", quoted] = scanner.match(field) ?? [];
      row.push(quoted?.replaceAll('""', '"') ?? bare);
    } while (scanner.take(separator));
    if (rows.push(row) > 1 && row.length !== rows[0].length)
      throw new YqError(`record ${rows.length}: wrong number of fields`);
  }
  const [names = [], ...records] = rows;
  return Node.seq(
    records.map((row) => Node.map(names.map((name, at) => [name, Node.scalar(plainTag(row[at]), row[at])]))),
  );
}

/** Takes one row of scalars, rows of them, or maps, whose first gives the headings. */
export function writeTable(node: Node, separator: string): string {
  if (node.kind !== "seq") throw new YqError(`csv encoding only works for arrays, got: ${node.tag}`);
  const [first] = node.children;
  if (!first) return "";
  const names = first.children.flatMap(({ key }) => key ?? []);
  const rows =
    first.kind === "map"
      ? [names, ...node.children.map((item) => names.map((name) => item.get(name.value) ?? Node.of("")))]
      : (first.kind === "seq" ? node.children : [node]).map(({ children }) => children);
  const cell = ({ kind, tag, value }: Node): string => {
    if (kind !== "scalar") throw new YqError(`csv encoding only works for arrays of scalars, not of ${tag}`);
    return value.includes(separator) || /^\s|["\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
  };
  return rows.map((row) => `${row.map(cell).join(separator)}\n`).join("");
}
