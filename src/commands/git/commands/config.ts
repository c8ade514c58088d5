import type { Bytes } from "../../../base/bytes.ts";
import { requireRegex } from "../../shared/patterns.ts";
import { command, type Options, usage } from "../command.ts";
import { fatal, GitError } from "../errors.ts";
import { globalConfigPath, type Repository } from "../repository.ts";
import { ConfigFile, expandHome, normalizeKey, readSettings, type Setting, toBoolean } from "../store/config.ts";

const OPTIONS = {
  global: "--global",
  local: "--local",
  system: "--system",
  file: "-f, --file=FILE",
  list: "-l, --list",
  get: "--get",
  getAll: "--get-all",
  getRegexp: "--get-regexp",
  add: "--add",
  replaceAll: "--replace-all",
  unset: "--unset",
  unsetAll: "--unset-all",
  removeSection: "--remove-section",
  renameSection: "--rename-section",
  bool: "--bool",
  int: "--int",
  path: "--path",
  type: "-t, --type=TYPE",
  fallback: "--default=VALUE",
  nameOnly: "--name-only",
  showOrigin: "--show-origin",
  showScope: "--show-scope",
} as const;

function typed(
  repo: Repository,
  setting: Setting,
  { bool, int, path, type }: Options<typeof OPTIONS>,
): Bytes | undefined {
  if (bool || type === "bool") return String(toBoolean(setting));
  if (path || type === "path") return expandHome(repo.process, setting.value ?? "");
  if (!int && type !== "int") return setting.value;
  const [, digits, unit] = /^(-?\d+)([kmg]?)$/.exec(setting.value?.toLowerCase() ?? "") ?? [];
  if (!digits) throw fatal(`bad numeric config value '${setting.value}' for '${setting.key}': invalid unit`);
  return String(Number(digits) * 1024 ** " kmg".indexOf(unit));
}

async function matching(
  repo: Repository,
  settings: Setting[],
  field: "key" | "value",
  pattern: Bytes | undefined,
): Promise<Setting[]> {
  if (pattern === undefined) return settings;
  const regex = requireRegex(pattern.replace(/^!/, ""), { syntax: "extended", ignoreCase: field === "key" });
  const found: Setting[] = [];
  for (const setting of settings)
    if ((await regex.test(repo.process, setting[field] ?? "")) !== pattern.startsWith("!")) found.push(setting);
  return found;
}

export const config = command("nothing", OPTIONS, async (repo, { options, operands }) => {
  const { process } = repo;
  const local = `${repo.commonDir}/config`;
  if (options.local && !repo.gitDir) throw fatal("--local can only be used inside a git repository");
  const chosen =
    options.file ??
    (options.global
      ? globalConfigPath(process)
      : options.system
        ? "/etc/gitconfig"
        : options.local
          ? local
          : undefined);
  const [name, second, third] = operands;
  const show = async (settings: Setting[], separator?: string): Promise<number> => {
    for (const setting of settings) {
      const scope = options.showScope
        ? `${setting.file === local ? "local" : setting.file ? "global" : "command"}\t`
        : "";
      const origin = options.showOrigin
        ? `${setting.file ? `file:${setting.file.replace(`${repo.workTree}/.git/`, ".git/")}` : "command line:"}\t`
        : "";
      const value = options.nameOnly ? undefined : typed(repo, setting, options);
      await repo.print(
        `${scope}${origin}${separator ? setting.key + (value === undefined ? "" : separator + value) : (value ?? "")}\n`,
      );
    }
    return settings.length > 0 || options.list ? 0 : 1;
  };
  const visible = chosen ? await readSettings(process, chosen) : repo.config.settings;
  if (options.list && chosen && !(await repo.fs.tryStat(chosen)))
    throw fatal(`unable to read config file '${chosen}': No such file or directory`);
  if (options.list) return show(visible, "=");
  if (name === undefined) throw usage("config [<options>] <name> [<value>]");
  if (options.getRegexp)
    return show(await matching(repo, await matching(repo, visible, "key", name), "value", second), " ");
  const removes = options.unset || options.unsetAll;
  const ofSection = options.removeSection || options.renameSection;
  const key = ofSection ? name : normalizeKey(name);
  if (options.get || options.getAll || (second === undefined && !removes && !ofSection)) {
    const found = await matching(
      repo,
      visible.filter((setting) => setting.key === key),
      "value",
      second,
    );
    if (found.length === 0 && options.fallback !== undefined) found.push({ key, value: options.fallback });
    return show(options.getAll ? found : found.slice(-1));
  }
  if (!chosen && !repo.gitDir) throw fatal("not in a git directory");
  const file = new ConfigFile(process, chosen ?? local);
  if (ofSection) {
    if (await file.renameSection(name, second)) return 0;
    throw fatal(`no such section: ${name}`);
  }
  const present = (await readSettings(process, chosen ?? local)).filter((setting) => setting.key === key);
  const old = options.add ? [] : await matching(repo, present, "value", removes ? second : third);
  if (old.length > 1 && !options.unsetAll && !options.replaceAll) {
    const advice = `\nerror: cannot overwrite multiple values with a single value\n       Use a regexp, --add or --replace-all to change ${name}.`;
    throw new GitError(`warning: ${key} has multiple values${removes ? "" : advice}`, 5);
  }
  const value = removes ? undefined : typed(repo, { key, value: second }, options);
  return (await file.set(name, value, (setting) => old.some((other) => other.value === setting.value))) ? 0 : 5;
});
