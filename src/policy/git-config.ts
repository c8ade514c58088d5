import type { Bytes } from "../base/bytes.ts";
import { dirname, joinPath, resolvePath } from "../base/path.ts";
import type { Environment } from "../kernel/system.ts";
import { type IndexEntry, indexEntries, mayHoldGitlink } from "./git-index.ts";
import type { Places } from "./places.ts";
import { CREDENTIAL } from "./rules/secrets.ts";

interface Setting {
  /** In lower case, as in `diff.pdf.textconv`. */
  readonly key: Bytes;
  readonly value: Bytes;
  /** Whether it comes from the repository or the workspace, and not from the user's own files. */
  readonly local: boolean;
}

export interface WorkingTree {
  readonly top: Bytes;
  /** The paths of the repositories that its index names. */
  readonly gitlinks: readonly Bytes[];
  entries(): IndexEntry[];
}

/** Room for about two million files. */
const LARGEST_INDEX = 256 << 20;

/** Subcommands that look at neither the index nor the contents of files. */
const REFS_ONLY =
  /^(?:rev-parse|branch|tag|remote|config|symbolic-ref|show-ref|for-each-ref|merge-base|name-rev|count-objects|worktree|version|)(?: |$)/;
/** A history with no patches. */
const PLAIN_LOG =
  /^(?:log|shortlog|rev-list|reflog|stash list)(?: (?:-n?\d+|-n|--(?:oneline|graph|all|decorate|reverse|no-merges|(?:format|pretty|since|author|date|max-count)=\S*)|[^-\s]\S*))*$/;
const readsFiles = (command: string): boolean => !REFS_ONLY.test(command) && !PLAIN_LOG.test(command);
const showsDiffs = (command: string): boolean =>
  readsFiles(command) && !/^(?:status(?!.* -(?:\w*v|-v))|ls-)/.test(command);

/** The settings that name a program, and the reading commands that would run it. */
const PROGRAM_SETTINGS: readonly { key: RegExp; runs(command: string, has: (key: RegExp) => boolean): boolean }[] = [
  { key: /^(?:core\.fsmonitor|filter\..*\.(?:clean|smudge|process))$/, runs: readsFiles },
  { key: /^diff\.(?:external|.*\.(?:command|textconv))$/, runs: showsDiffs },
  { key: /^merge\..*\.driver$/, runs: (command, has) => command.includes("remerge") || has(/^log\.diffmerges$/) },
  {
    key: /^gpg\.(?:.*\.)?program$/,
    runs: (command, has) => /%G|signature/.test(command) || has(/^(?:log\.showsignature|format\.pretty|pretty\..*)$/),
  },
  { key: /^core\.alternaterefscommand$/, runs: (command) => command.includes("--alternate-refs") },
  {
    // A partial clone fetches what it lacks.
    key: /^(?:core\.(?:sshcommand|gitproxy|askpass)|credential\.(?:.*\.)?helper|remote\..*\.uploadpack|protocol\.(?:ext\.)?allow)$/,
    runs: (command, has) => !REFS_ONLY.test(command) && has(/\.(?:promisor|partialclone)$/),
  },
];
const PAGER = /^(?:core\.pager|pager\..*)$/;
/** A switch, or a program that is the user's and not the repository's. */
const HARMLESS_VALUE =
  /^(?:|true|false|yes|no|on|off|[01]|cat|less|git-lfs (?:filter-process|(?:clean|smudge) -- %f))$/i;
const RELATIVE_PATH = /(?:^|\s)(?:\.\.?|[\w.][\w.-]+)\//;
/** How deep includes and submodules are followed. It is git's own limit for includes. */
const MOST_DEPTH = 10;

/** The configuration that git would obey in one directory. Every conditional include counts as met. */
export class GitConfig {
  readonly #places: Places;
  readonly #home: Bytes;
  readonly #settings: Setting[] = [];
  readonly #hooks: Bytes[] = [];
  #tree: WorkingTree | undefined;
  #tracked: ReadonlySet<Bytes> | undefined;
  readonly #seen = new Set<Bytes>();

  private constructor(places: Places, home: Bytes) {
    this.#places = places;
    this.#home = home;
  }

  static async read(places: Places, cwd: Bytes, env: Environment): Promise<GitConfig> {
    const home = env.get("HOME") ?? "/";
    const config = new GitConfig(places, home);
    const xdg = env.get("XDG_CONFIG_HOME") || joinPath(home, ".config");
    for (const file of ["/etc/gitconfig", `${xdg}/git/config`, env.get("GIT_CONFIG_GLOBAL") ?? `${home}/.gitconfig`]) {
      await config.#load(resolvePath(cwd, file), false, 0);
    }
    let top = cwd;
    while (!(await config.#loadRepository(top, 0)) && top !== "/") top = dirname(top);
    return config;
  }

  /** A program of the repository's choosing that `git COMMAND` would run. A pager needs a terminal. */
  programFor(command: string, hasTerminal: boolean): Bytes | undefined {
    const has = (pattern: RegExp): boolean => this.#settings.some(({ key }) => pattern.test(key));
    const setting = this.#settings.find(
      ({ key, value, local }) =>
        (local || RELATIVE_PATH.test(value)) &&
        !HARMLESS_VALUE.test(value) &&
        ((hasTerminal && PAGER.test(key)) ||
          PROGRAM_SETTINGS.some((rule) => rule.key.test(key) && rule.runs(command, has))),
    );
    if (setting) return `the program that the repository sets as ${setting.key}`;
    const refreshesIndex = /^(?:status|diff|describe|submodule)(?: |$)/.test(command);
    return refreshesIndex && this.#hooks.length > 0 ? `the repository's hook ${this.#hooks[0]}` : undefined;
  }

  /** Whether `git COMMAND` would print a password or a token from the configuration. */
  showsCredential(command: string): boolean {
    const lists = /^config.* (?:-\w*l\w*|--list|list|--get-regexp|--regexp)(?: |$)/.test(command);
    const showsUrls = /^remote ./.test(command);
    const words = command.toLowerCase().split(" ");
    return this.#settings.some(
      ({ key, value }) =>
        (lists || (showsUrls && /^(?:remote|url)\./.test(key)) || (words[0] === "config" && words.includes(key))) &&
        CREDENTIAL.test(`${key}=${value}`),
    );
  }

  /** The working tree of the repository itself, not of a submodule. */
  get tree(): WorkingTree | undefined {
    return this.#tree;
  }

  tracks(path: Bytes): boolean {
    const tree = this.#tree;
    if (!tree) return false;
    this.#tracked ??= new Set(Array.from(tree.entries(), (entry) => joinPath(tree.top, entry.path)));
    return this.#tracked.has(path);
  }

  /** Says whether `top` is the top of a working tree. */
  async #loadRepository(top: Bytes, depth: number): Promise<boolean> {
    const dotGit = joinPath(top, ".git");
    const pointer = (await this.#places.text(dotGit))?.match(/^gitdir: (.*)/)?.[1];
    const own = pointer === undefined ? dotGit : resolvePath(top, pointer.trim());
    if (!(await this.#places.exists(joinPath(own, "HEAD")))) return false;
    const common = resolvePath(own, (await this.#places.text(joinPath(own, "commondir")))?.trim() ?? ".");
    await this.#load(joinPath(common, "config"), true, 0);
    const tree = await this.#readTree(top, own, common);
    this.#tree ??= tree;
    await this.#load(joinPath(own, "config.worktree"), true, 0);
    const chosen = this.#settings.filter(
      ({ key, value, local }) => key === "core.hookspath" && (local || !/^[/~]/.test(value)),
    );
    for (const directory of [joinPath(common, "hooks"), ...chosen.map(({ value }) => this.#path(top, value))]) {
      const hook = joinPath(directory, "post-index-change");
      if (await this.#places.exists(hook)) this.#hooks.push(hook);
    }
    // git looks into every repository that the index names, whether or not `.gitmodules` does.
    const declared = [...parse((await this.#places.text(joinPath(top, ".gitmodules"))) ?? "")];
    const submodules = declared.filter(([key]) => key.endsWith(".path")).map(([, value]) => value);
    for (const nested of [...submodules, ...tree.gitlinks]) {
      const path = await this.#places.real(resolvePath(top, nested));
      if (depth === MOST_DEPTH || this.#seen.has(path)) continue;
      this.#seen.add(path);
      await this.#loadRepository(path, depth + 1);
    }
    return true;
  }

  async #readTree(top: Bytes, own: Bytes, common: Bytes): Promise<WorkingTree> {
    const settings = [...parse((await this.#places.text(joinPath(common, "config"))) ?? "")];
    const idSize = settings.some(([key, value]) => key === "extensions.objectformat" && value === "sha256") ? 32 : 20;
    const indexes: Bytes[] = [];
    // A split index keeps most of its entries in a shared file.
    for (const { name } of await this.#places.list(own)) {
      if (!/^(?:index|sharedindex\.\w+)$/.test(name)) continue;
      indexes.push((await this.#places.text(joinPath(own, name), LARGEST_INDEX)) ?? "");
    }
    const entriesOf = (files: Bytes[]): IndexEntry[] => files.flatMap((index) => [...indexEntries(index, idSize)]);
    const gitlinks = entriesOf(indexes.filter(mayHoldGitlink)).filter(({ isGitlink }) => isGitlink);
    return { top, gitlinks: gitlinks.map(({ path }) => path), entries: () => entriesOf(indexes) };
  }

  async #load(file: Bytes, inRepository: boolean, depth: number): Promise<void> {
    const text = depth > MOST_DEPTH || this.#seen.has(file) ? undefined : await this.#places.text(file);
    if (text === undefined) return;
    this.#seen.add(file);
    const local = inRepository || this.#places.isInWorkspace(await this.#places.real(file));
    for (const [key, value] of parse(text)) {
      this.#settings.push({ key, value, local });
      if (/^include(?:if\..*)?\.path$/.test(key)) await this.#load(this.#path(dirname(file), value), local, depth + 1);
    }
  }

  #path(base: Bytes, value: Bytes): Bytes {
    return resolvePath(base, value.startsWith("~/") ? this.#home + value.slice(1) : value);
  }
}

/** A section's header, a comment, or a name with its value, which a backslash continues on the next line. */
const TOKEN = /\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\]|[#;].*|([A-Za-z][\w-]*)[ \t]*(?:=((?:\\\r?\n|\\.|[^\n])*))?/g;

function* parse(text: Bytes): Iterable<[key: Bytes, value: Bytes]> {
  let section = "";
  for (const [, name, subsection, key, raw = ""] of text.matchAll(TOKEN)) {
    if (name) section = subsection === undefined ? name : `${name}.${subsection}`;
    if (!key) continue;
    const value = raw.replace(/\\\r?\n/g, "").replace(/"((?:[^"\\]|\\.)*)"|[#;].*/g, "$1");
    yield [`${section}.${key}`.toLowerCase(), value.trim()];
  }
}
