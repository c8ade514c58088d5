import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { sortGradually } from "../../kernel/gradual-sort.ts";
import type { Process } from "../../kernel/process.ts";
import { compileGlob } from "../../pattern/glob.ts";
import { parseIgnoreFile } from "../shared/ignore-rules.ts";
import { type Below, branch, traverse } from "../shared/traverse.ts";
import type { Order, TreeNode } from "./node.ts";
import type { Options } from "./options.ts";
import type { Source } from "./sources.ts";

type Matcher = (node: TreeNode) => boolean;

/** Fills in the children of nodes, as the options filter and order them. */
export class Grower {
  /** Whether some directory below a root could not be shown. */
  incomplete = false;
  /** The directories at the depth where -L stopped. */
  readonly unopened: TreeNode[] = [];
  readonly #process: Process;
  readonly #options: Options;
  readonly #order: Order;
  readonly #included: Matcher;
  readonly #excluded: Matcher;
  readonly #visited = new Set<string>();
  #rootLength = 0;

  constructor(process: Process, options: Options, order: Order) {
    this.#process = process;
    this.#options = options;
    this.#order = order;
    this.#included = matcher(options.include, options.ignoreCase);
    this.#excluded = matcher(options.exclude, options.ignoreCase);
  }

  async grow(root: TreeNode, source: Source): Promise<void> {
    const { gitfile } = this.#options;
    this.#rootLength = joinPath(root.path, "").length;
    const ignores = gitfile === undefined ? [] : await this.#readIgnores(gitfile, root);
    await traverse(this.#process, this.#open(root, source, 1, ignores));
  }

  async #open(directory: TreeNode, source: Source, level: number, outerIgnores: readonly Matcher[]): Promise<Below> {
    const { gitignore, fileLimit } = this.#options;
    this.#process.budget.checkDepth(level);
    this.#visited.add(identity(directory));
    const own = gitignore ? await this.#readIgnores(joinPath(directory.path, ".gitignore"), directory) : [];
    const ignores = outerIgnores.concat(own);
    const entries = (await source(directory))?.filter(
      (node) => this.#shows(node, directory) && !ignores.some((ignored) => ignored(node)),
    );
    if (!entries || entries.length > (Number(fileLimit) || Infinity)) {
      directory.problem = entries
        ? `${entries.length} entries exceeds filelimit, not opening dir`
        : "error opening dir";
      this.incomplete ||= level > 1;
      return;
    }
    const items = await sortGradually(this.#process, entries, this.#order);
    return branch({
      items,
      visit: (node) => (this.#opens(node, directory, level) ? this.#open(node, source, level + 1, ignores) : undefined),
      leave: () => this.#adopt(directory, items),
    });
  }

  /** Once the nodes have their own children. */
  async #adopt(directory: TreeNode, nodes: TreeNode[]): Promise<void> {
    const { prune, directoriesOnly, du } = this.#options;
    const isBare = (node: TreeNode): boolean =>
      node.isDirectory && node.children.length === 0 && !this.#matchesDirectory(node, node.name);
    directory.children = prune && !directoriesOnly ? nodes.filter((node) => !isBare(node)) : nodes;
    if (!du) return;
    for (const { size } of directory.children) directory.size += size;
    directory.children = await sortGradually(this.#process, directory.children, this.#order);
  }

  #shows(node: TreeNode, directory: TreeNode): boolean {
    const { all, directoriesOnly, include, follow } = this.#options;
    if ((node.name[0] === "." && !all) || (directoriesOnly && !node.isDirectory) || this.#excluded(node)) return false;
    const isExempt = node.isDirectory && (follow || !node.link);
    return (
      include.length === 0 ||
      isExempt ||
      this.#matchesDirectory(directory, directory.path.slice(this.#rootLength)) ||
      this.#included(node)
    );
  }

  /** A directory is kept if its name matches, but shows all its files only if its path from the root does. */
  #matchesDirectory(node: TreeNode, name: Bytes): boolean {
    return this.#options.matchDirectories && this.#included({ ...node, name });
  }

  #opens(node: TreeNode, parent: TreeNode, level: number): boolean {
    const { follow, oneFileSystem } = this.#options;
    if (!node.isDirectory || (node.link && !follow)) return false;
    if (level >= Number.parseInt(this.#options.level ?? "", 10)) {
      if (!node.link) this.unopened.push(node);
      return false;
    }
    if (oneFileSystem && node.stat?.dev !== parent.stat?.dev) return false;
    if (node.link && this.#visited.has(identity(node))) node.problem = "recursive, not followed";
    return node.problem === undefined;
  }

  /** The rules of a .gitignore file, which apply below `base`. */
  async #readIgnores(path: Bytes, base: TreeNode): Promise<Matcher[]> {
    const { fs } = this.#process;
    if ((await fs.tryStat(path))?.kind !== "file") return [];
    const rules = parseIgnoreFile(await fs.readFile(path), false);
    const start = joinPath(base.path, "").length;
    const ignores: Matcher = (node) => {
      const names = node.path.slice(start).split("/");
      return rules.findLast((rule) => rule.matches(names, node.isDirectory))?.negated === false;
    };
    return [ignores];
  }
}

function identity(node: TreeNode): string {
  const stat = node.link?.stat ?? node.stat;
  return `${stat?.dev}:${stat?.ino}`;
}

/**
 * A pattern that ends in a slash matches only directories, one with an empty alternative matches all,
 * and only ^ negates a bracket.
 */
function matcher(patterns: readonly Bytes[], ignoreCase: boolean): Matcher {
  const alternatives = patterns.flatMap((pattern) => (/^\||\|\||\|$/.test(pattern) ? "*" : pattern.split("|")));
  const globs = alternatives.map((pattern) => ({
    glob: compileGlob(pattern.replace(/\/$/, "").replaceAll("[!", "[\\!"), { ignoreCase, pathname: true }),
    needsDirectory: pattern.endsWith("/"),
  }));
  return ({ name, isDirectory }) =>
    globs.some(({ glob, needsDirectory }) => (isDirectory || !needsDirectory) && glob.matches(name));
}
