import { spawnSync } from "node:child_process";
import { type Bytes, decode } from "../../../base/bytes.ts";
import { toolPath } from "../../os/helper.ts";

/** A line of git's configuration. The section and the name in its key are in lower case. */
export interface Setting {
  readonly key: Bytes;
  readonly value: Bytes;
  /** The file that holds it. */
  readonly origin: Bytes;
}

/** Keys that name no program and no file to obey. Any tool may add keys that do, so the safe ones are listed. */
const HARMLESS_KEY = new RegExp(
  `^(?:${[
    "(?:user|author|committer)\\.(?:name|email|useconfigonly)",
    "core\\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)",
    "core\\.(?:eol|safecrlf|whitespace|quotepath|abbrev|commentchar|sparsecheckout(?:cone)?|longpaths|compression)",
    "extensions\\.(?:objectformat|refstorage|worktreeconfig|partialclone|relativeworktrees)",
    "remote\\..+\\.(?:url|pushurl|fetch|push|tagopt|prune|prunetags|mirror|promisor|partialclonefilter|gh-resolved)",
    "remote\\.pushdefault",
    "branch\\.(?:.+\\.(?:remote|pushremote|merge|rebase|description|vscode-merge-base)|autosetup\\w+|sort)",
    "submodule\\.(?:.+\\.(?:url|active|branch|update|ignore|shallow|fetchrecursesubmodules)|active|recurse)",
    "(?:advice|color|column|status|rerere|index|feature|i18n|pack|apply|blame|grep)\\..+",
    "init\\.defaultbranch|pull\\.(?:rebase|ff)|push\\.(?:default|autosetupremote|followtags)|fetch\\.prune(?:tags)?",
    "merge\\.(?:ff|conflictstyle|renames|renamelimit|log)|diff\\.(?:renames|renamelimit|algorithm|context|colormoved)",
    "rebase\\.(?:autosquash|autostash|updaterefs)|(?:commit|tag)\\.(?:gpgsign|verbose|sort)|log\\.(?:date|decorate)",
    "gc\\.auto|lfs\\.repositoryformatversion",
  ].join("|")})$`,
);
/** A command for a submodule's update, an option in place of a URL, or a URL that names a helper program. */
const RUNS_PROGRAM = /^(?:!|-|[\w+.-]*::|(?!(?:https?|ssh|git|file):)[\w+.-]+:\/\/)/;

export function isHarmless({ key, value }: Setting): boolean {
  const mayName = /^(?:remote|submodule)\.|remote$/.test(key);
  return HARMLESS_KEY.test(key) && !(mayName && RUNS_PROGRAM.test(value));
}

/** The text of a configuration file with these settings. */
export function formatSettings(settings: readonly Setting[]): Bytes {
  const quote = (text: Bytes): Bytes => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const lines = settings.map(({ key, value }) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
  });
  return lines.join("");
}

/** Reads and edits git's configuration with the host's git, whose reading of a file is the one that counts. */
export class GitSettings {
  readonly #program: Bytes;

  constructor(program: Bytes) {
    this.#program = program;
  }

  /** What one file says, without what it includes. Gives undefined if git cannot read it. */
  parse(text: Uint8Array): Setting[] | undefined {
    return this.#list(["config", "--file", "-", "--no-includes"], text);
  }

  /** All that git obeys in a repository, or with no `directory`, outside any. */
  inForce(directory?: Bytes): Setting[] {
    return this.#list([...(directory ? [`--git-dir=${directory}`] : []), "config", "--includes"]) ?? [];
  }

  /** Gives a key these values in `file`, in place of those that it has. Says whether that worked. */
  set(file: Bytes, key: Bytes, values: readonly Bytes[]): boolean {
    const edit = (...args: Bytes[]): boolean => this.#run(["config", "--file", file, ...args]) !== undefined;
    const [first, ...rest] = values;
    if (first === undefined) return edit("--unset-all", "--", key);
    return edit("--replace-all", "--", key, first) && rest.every((value) => edit("--add", "--", key, value));
  }

  /** The paths that an index records as other repositories. */
  gitlinks(directory: Bytes): Bytes[] {
    const args = [`--git-dir=${directory}`, "-c", "core.fsmonitor=", "ls-files", "--stage", "-z"];
    return [...(this.#run(args) ?? "").matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g)].map(([, path]) => path);
  }

  #list(args: readonly Bytes[], input?: Uint8Array): Setting[] | undefined {
    const listing = this.#run([...args, "--list", "--show-origin", "-z"], input);
    if (listing === undefined) return undefined;
    return [...listing.matchAll(/(?:file:)?([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)].map(
      ([, origin, key, value = "true"]) => ({ key, value, origin }),
    );
  }

  #run(args: readonly Bytes[], input?: Uint8Array): Bytes | undefined {
    const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM } = process.env;
    const env = { PATH: toolPath(), HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM };
    const options = { cwd: "/", env, input, timeout: 5000, maxBuffer: 256 << 20 };
    const { status, stdout } = spawnSync(decode(this.#program), args.map(decode), options);
    return status === 0 ? stdout.toString("latin1") : undefined;
  }
}

/** The keys whose values differ, each with its settings in `after`. */
export function changedKeys(before: readonly Setting[], after: readonly Setting[]): Map<Bytes, Setting[]> {
  const of = (all: readonly Setting[], key: Bytes): Setting[] => all.filter((setting) => setting.key === key);
  const spell = (all: readonly Setting[]): string => all.map(({ value }) => `${value}\0`).join("");
  const keys = [...new Set([...after, ...before].map(({ key }) => key))];
  return new Map(
    keys.filter((key) => spell(of(before, key)) !== spell(of(after, key))).map((key) => [key, of(after, key)]),
  );
}
