import type { Bytes } from "../../base/bytes.ts";
import { wordsOf } from "../operand.ts";

/** Variables that change what a command runs, or which files a harmless word names. A `*` stands for any ending. */
export const STEERING_VARIABLES: readonly { readonly names: string; readonly reason: string }[] = [
  { names: "PATH PATHEXT EXECIGNORE COMSPEC SHELL", reason: "decides which programs run" },
  { names: "LD_* DYLD_* GCONV_PATH LOCPATH OPENSSL_CONF", reason: "loads code into programs" },
  { names: "GIT_* SSH_ASKPASS", reason: "changes what git runs" },
  { names: "PAGER MANPAGER EDITOR VISUAL BROWSER LESS*", reason: "names a program to run" },
  {
    names: `ENV BASH_ENV BASH_FUNC_* BASH_CMDS BASH_ALIASES BASH_LOADABLES_PATH BASHOPTS SHELLOPTS PS4 PROMPT_COMMAND
      ZDOTDIR`,
    reason: "makes the shell run code",
  },
  {
    names: `NODE_OPTIONS NODE_PATH npm_config_* NPM_CONFIG_* PYTHONPATH PYTHONHOME PYTHONSTARTUP PIP_* PERL5* PERLLIB
      RUBYOPT RUBYLIB JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS GOFLAGS RUSTC RUSTC_* MAKEFLAGS MAKEFILES`,
    reason: "changes what a language's tools load and run",
  },
  {
    names: `RIPGREP_CONFIG_PATH GREP_OPTIONS TAR_OPTIONS TAPE GZIP UNZIP UNZIPOPT AWKPATH AWKLIBPATH MAGIC BC_ENV_ARGS
      POSIXLY_CORRECT GREP SIMPLE_BACKUP_SUFFIX`,
    reason: "gives a utility options that the command line does not show",
  },
  { names: "HOME XDG_CONFIG_* GNUPGHOME", reason: "decides where programs find their configuration" },
  { names: "CDPATH PWD GLOBIGNORE", reason: "changes which files a path names" },
];

/** Values that only turn a pager, an editor or a prompt off, or name an author. */
const HARMLESS_VALUES: readonly (readonly [name: RegExp, value: RegExp])[] = [
  [/^(?:GIT_|MAN)?PAGER$/, /^(?:cat)?$/],
  [/^(?:GIT_(?:SEQUENCE_)?EDITOR|EDITOR|VISUAL)$/, /^(?:true|false|:)$/],
  [/^GIT_(?:TERMINAL_PROMPT|OPTIONAL_LOCKS|LFS_SKIP_SMUDGE|NO_LAZY_FETCH|LITERAL_PATHSPECS)$/, /^[01]$/],
  [/^GIT_(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL|DATE)$/, /^[\w @.:+-]*$/],
  [/^PIP_(?:DISABLE_PIP_VERSION_CHECK|NO_INPUT|NO_COLOR)$/, /^\w+$/],
  [/^NODE_OPTIONS$/, /^--(?:max[-_]old[-_]space[-_]size=\d+|no-warnings|enable-source-maps)$/],
];

export function hasHarmlessValues(name: Bytes): boolean {
  return HARMLESS_VALUES.some(([names]) => names.test(name));
}

/** Whether the text is an assignment such as `GIT_PAGER=cat`. */
export function isHarmlessAssignment(text: Bytes): boolean {
  const [, name = "", , value = ""] = /^(\w+)=(['"]?)(.*)\2$/.exec(text) ?? [];
  return HARMLESS_VALUES.some(([names, values]) => names.test(name) && values.test(value));
}

/** Bash takes whatever these are set to as arithmetic. */
export const INTEGERS = /^(?:S?RANDOM|OPTIND|SECONDS|HISTCMD|BASHPID|LINENO)$/;

const PATTERNS = STEERING_VARIABLES.map(({ names, reason }) => ({
  pattern: new RegExp(`^(?:${wordsOf(names).join("|").replaceAll("*", ".*")})$`),
  reason,
}));

/** Why setting the variable needs approval, if it does. */
export function steeringReason(name: Bytes): string | undefined {
  return PATTERNS.find(({ pattern }) => pattern.test(name))?.reason;
}
