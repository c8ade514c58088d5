import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { joinPath, trimTrailingSlashes } from "../../base/path.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { explain } from "../shared/failures.ts";
import type { Arguments } from "../shared/options.ts";
import { type Below, branch, traverse } from "../shared/traverse.ts";
import { utility } from "../shared/utility.ts";
import { detailsFor } from "./details.ts";
import { drawing } from "./drawing.ts";
import { Grower } from "./grower.ts";
import { html } from "./html.ts";
import { chooseOrder, type TreeNode } from "./node.ts";
import { OPTIONS, unbundle } from "./options.ts";
import { describeFile, fileSource, listSource } from "./sources.ts";
import { json, type Style, type Totals, xml } from "./style.ts";

export const tree = utility({
  usage: "[OPTION]... [DIRECTORY]...",
  summary: "Draw the contents of directories as a tree.",
  notes: `Differences:
There is no --info or --fflinks. JSON and XML stay well-formed when a directory cannot be read.
An HTML page has a head of its own, no credits at its foot, and no links to the pages that -R writes.
Its links are right under -f, and for a directory given with a trailing slash, where those of tree are broken.`,
  follows: "tree 2.1",
  options: OPTIONS,
  rewrite: unbundle,
  async run(process, args) {
    const path = args.options.output;
    const output = path === undefined ? process.stdout : await create(process, path);
    return draw(process, args, args.operands.length > 0 ? args.operands : ["."], output);
  },
});

type Args = Arguments<typeof OPTIONS>;

function create(process: Process, path: Bytes): Promise<Output> {
  return explain(process.openOutput(path), `invalid filename '${path}'`);
}

function chooseStyle(process: Process, { options, last }: Args): Maybe<Style> {
  const details = detailsFor(process, options);
  const format = last("json", "xml", "base");
  if (format === "base") return html(process, options, details, options.base ?? "");
  return format ? { json, xml }[format](options, details) : drawing(options, process.env, details);
}

async function draw(process: Process, args: Args, operands: readonly Bytes[], output: Output): Promise<number> {
  const { options } = args;
  const grower = new Grower(process, options, chooseOrder(args));
  const style = await chooseStyle(process, args);
  const roots: TreeNode[] = [];
  for (const operand of operands) {
    const name: Bytes = options.fullPaths ? trimTrailingSlashes(operand) : operand;
    const root = await describeFile(process, name, name, await process.fs.tryLstat(name));
    await grower.grow(
      root,
      options.fromFile && root.stat ? await listSource(process, root) : fileSource(process, options.directoriesOnly),
    );
    roots.push(root);
  }
  const totals = { directories: 0, files: 0, size: 0 };
  await output.write(style.frame[0]);
  for (const root of roots) {
    countRoot(root, totals, options.fromFile);
    await traverse(process, print(root, [], root === roots.at(-1), { style, output, totals }));
  }
  await output.write((options.noReport ? "" : style.report(totals)) + style.frame[1]);
  for (const { path } of options.rerun && !options.fromFile ? grower.unopened : []) {
    const page = await create(process, joinPath(path, "00Tree.html"));
    await draw(process, args, [path], page).finally(() => page.close());
  }
  // With these options, tree takes a directory that it cannot show in its stride.
  const forgiving = options.du || options.matchDirectories || (options.prune && !options.directoriesOnly);
  return roots.some(({ stat }) => !stat) || (grower.incomplete && !forgiving) ? 2 : 0;
}

/** A root counts only if there is something to say about it. */
function countRoot({ stat, isDirectory, children, problem, size }: TreeNode, totals: Totals, isList: boolean): void {
  if (children.length === 0) totals.size += size;
  if (stat && (problem || children.length > 0)) totals[isDirectory || isList ? "directories" : "files"]++;
}

function print(
  node: TreeNode,
  lasts: readonly boolean[],
  isLast: boolean,
  to: { style: Style; output: Output; totals: Totals },
): Maybe<Below> {
  const visit = (child: TreeNode): Maybe<Below> => {
    to.totals[child.isDirectory ? "directories" : "files"]++;
    to.totals.size += child.size;
    const childIsLast = child === node.children.at(-1);
    return print(child, [...lasts, childIsLast], childIsLast, to);
  };
  const leave = (): Maybe<void> => to.output.write(to.style.close(node, lasts, isLast));
  return andThen(to.output.write(to.style.open(node, lasts)), () => branch({ items: node.children, visit, leave }));
}
