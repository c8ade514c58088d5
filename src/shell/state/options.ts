import type { Bytes } from "../../base/bytes.ts";

// biome-ignore format: a table
export const SET_OPTIONS = [
  "allexport", "braceexpand", "emacs", "errexit", "errtrace", "functrace", "hashall", "histexpand", "history",
  "ignoreeof", "interactive-comments", "keyword", "monitor", "noclobber", "noexec", "noglob", "nolog", "notify",
  "nounset", "onecmd", "physical", "pipefail", "posix", "privileged", "verbose", "vi", "xtrace",
] as const;

// biome-ignore format: a table
export const SHOPT_OPTIONS = [
  "autocd", "assoc_expand_once", "cdable_vars", "cdspell", "checkhash", "checkjobs", "checkwinsize", "cmdhist",
  "compat31", "compat32", "compat40", "compat41", "compat42", "compat43", "compat44", "complete_fullquote",
  "direxpand", "dirspell", "dotglob", "execfail", "expand_aliases", "extdebug", "extglob", "extquote", "failglob",
  "force_fignore", "globasciiranges", "globskipdots", "globstar", "gnu_errfmt", "histappend", "histreedit",
  "histverify", "hostcomplete", "huponexit", "inherit_errexit", "interactive_comments", "lastpipe", "lithist",
  "localvar_inherit", "localvar_unset", "login_shell", "mailwarn", "no_empty_cmd_completion", "nocaseglob",
  "nocasematch", "noexpand_translation", "nullglob", "patsub_replacement", "progcomp", "progcomp_alias", "promptvars",
  "restricted_shell", "shift_verbose", "sourcepath", "varredir_close", "xpg_echo",
] as const;

export type OptionName = (typeof SET_OPTIONS)[number] | (typeof SHOPT_OPTIONS)[number];

/** Never changed, only replaced, so that a fork costs nothing. */
export type Options = Readonly<Record<OptionName, boolean>>;

// biome-ignore format: a table
const ON_BY_DEFAULT: readonly OptionName[] = [
  "braceexpand", "hashall", "interactive-comments", "checkwinsize", "cmdhist", "complete_fullquote", "extquote",
  "force_fignore", "globasciiranges", "globskipdots", "hostcomplete", "interactive_comments", "patsub_replacement",
  "progcomp", "promptvars", "sourcepath",
];

export const DEFAULT_OPTIONS = Object.fromEntries(
  [...SET_OPTIONS, ...SHOPT_OPTIONS].map((name) => [name, ON_BY_DEFAULT.includes(name)]),
) as Options;

/** In the order of `$-`. */
// biome-ignore format: a table
export const OPTION_LETTERS: ReadonlyMap<Bytes, OptionName> = new Map([
  ["a", "allexport"], ["b", "notify"], ["e", "errexit"], ["f", "noglob"], ["h", "hashall"], ["k", "keyword"],
  ["m", "monitor"], ["n", "noexec"], ["p", "privileged"], ["t", "onecmd"], ["u", "nounset"], ["v", "verbose"],
  ["x", "xtrace"], ["B", "braceexpand"], ["C", "noclobber"], ["E", "errtrace"], ["H", "histexpand"],
  ["P", "physical"], ["T", "functrace"],
]);

/** Switches an option, and those that go with it. */
export function withOption(options: Options, name: OptionName, on: boolean): Options {
  if (options[name] === on) return options;
  const changed = { ...options, [name]: on };
  if (name === "posix") {
    changed.expand_aliases = changed.shift_verbose = on;
    changed.inherit_errexit ||= on;
  } else if (name === "extdebug") changed.errtrace = changed.functrace = on;
  else if (name === "vi" && on) changed.emacs = false;
  else if (name === "emacs" && on) changed.vi = false;
  return changed;
}

/** As SHELLOPTS and BASHOPTS list them. */
export function enabledOptions(options: Options, names: readonly OptionName[]): Bytes {
  return names.filter((name) => options[name]).join(":");
}
