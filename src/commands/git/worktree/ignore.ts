import type { Bytes } from "../../../base/bytes.ts";
import { parseIgnoreFile, type Rule } from "../../shared/ignore-rules.ts";
import { type Repository, userConfigDirectory } from "../repository.ts";
import { expandHome } from "../store/config.ts";
import { readIfPresent } from "../store/files.ts";
import { parentsOf } from "../store/trees.ts";
import { trimEnd } from "../text.ts";

export interface IgnoreRule {
  readonly rule: Rule;
  /** How many directories deep its file lies. */
  readonly depth: number;
  /** `file:line:pattern`. */
  readonly origin: Bytes;
}

/** The `.gitignore` files of a work tree, read as they are needed. */
export class Ignores {
  readonly #repo: Repository;
  readonly #extra: IgnoreRule[];
  readonly #standard: boolean;
  readonly #byDirectory = new Map<Bytes, IgnoreRule[]>();

  /** Without `standard`, only the `extra` patterns count. */
  constructor(repo: Repository, extra: readonly Bytes[] = [], standard = true) {
    this.#repo = repo;
    this.#extra = parse(extra.join("\n"), "", 0);
    this.#standard = standard;
  }

  async #rulesIn(directory: Bytes): Promise<IgnoreRule[]> {
    let rules = this.#standard ? this.#byDirectory.get(directory) : [];
    if (rules) return rules;
    const { fs, process, config, commonDir } = this.#repo;
    const read = async (path: Bytes, name: Bytes): Promise<IgnoreRule[]> =>
      parse((await readIfPresent(fs, path)) ?? "", name, directory.split("/").length - 1);
    if (directory === "") {
      const global = expandHome(process, config.get("core.excludesfile") ?? `${userConfigDirectory(process)}/ignore`);
      rules = [...(await read(global, global)), ...(await read(`${commonDir}/info/exclude`, ".git/info/exclude"))];
    } else rules = await this.#rulesIn(directory.replace(/[^/]*\/$/, ""));
    const name = `${directory}.gitignore`;
    if ((await fs.tryLstat(this.#repo.pathOf(name)))?.kind === "file")
      rules = rules.concat(await read(this.#repo.pathOf(name), name));
    this.#byDirectory.set(directory, rules);
    return rules;
  }

  /** The rule that decides about the path itself, whatever its directories are. It may be a negated one. */
  async ruleFor(path: Bytes, isDirectory: boolean): Promise<IgnoreRule | undefined> {
    const rules = await this.#rulesIn(path.slice(0, path.lastIndexOf("/") + 1));
    await this.#repo.process.tick(1 + (rules.length >> 2));
    const names = path.split("/");
    const applies = ({ rule, depth }: IgnoreRule): boolean =>
      rule.matches(depth ? names.slice(depth) : names, isDirectory);
    return this.#extra.findLast(applies) ?? rules.findLast(applies);
  }

  /** What is ignored of the path or the directories above it, and by which rule. */
  async explain(path: Bytes, isDirectory: boolean): Promise<(IgnoreRule & { path: Bytes }) | undefined> {
    for (const part of [...parentsOf(path), path]) {
      const found = await this.ruleFor(part, isDirectory || part !== path);
      if (found && (!found.rule.negated || part === path)) return { ...found, path: part };
    }
  }

  async ignores(path: Bytes, isDirectory: boolean): Promise<boolean> {
    return (await this.explain(path, isDirectory))?.rule.negated === false;
  }
}

function parse(text: Bytes, file: Bytes, depth: number): IgnoreRule[] {
  return text.split("\n").flatMap((line, at) => {
    // Braces mean nothing to git.
    const rules = parseIgnoreFile(
      line.replace(/\\.|[{}]/g, (token) => token.padStart(2, "\\")),
      false,
    );
    return rules.map((rule) => ({ rule, depth, origin: `${file}:${at + 1}:${trimEnd(line)}` }));
  });
}
