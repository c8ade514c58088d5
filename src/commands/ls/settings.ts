import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Environment } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob } from "../../pattern/glob.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { FULL_ISO, LONG_ISO, SIX_MONTHS_MS, TIME_WORDS, type TimeField, timeFormatter } from "../attributes/times.ts";
import {
  blockSizeFromEnvironment,
  defaultBlockSize,
  inUnitsOf,
  parseBlockSize,
  type SizeFormat,
} from "../shared/block-size.ts";
import { Palette } from "../shared/colors.ts";
import { type Arguments, choose, quoteValue, UsageError } from "../shared/options.ts";
import { QUOTING_STYLES, type QuotingStyle } from "../shared/quoting-styles.ts";
import type { OPTIONS } from "./options.ts";

type Args = Arguments<typeof OPTIONS>;
export type Format = "long" | "single" | "vertical" | "across" | "commas";
export type SortKey = "name" | "none" | "size" | "time" | "version" | "extension" | "width";

/** What differs between ls, dir and vdir. */
export interface Defaults {
  readonly format: Format;
  readonly quoting: QuotingStyle;
}

/** The options, with those that override each other resolved. */
export interface Settings extends Defaults {
  readonly options: Args["options"];
  readonly sort: SortKey;
  readonly timeField: TimeField;
  readonly follow: "never" | "followOperands" | "followDirectories" | "followAll";
  readonly indicators: "none" | "slash" | "file-type" | "classify";
  readonly hideControls: boolean;
  /** In the C locale, bytes beyond ASCII are not printable. */
  readonly asciiLocale: boolean;
  readonly hyperlinks: boolean;
  readonly dired: boolean;
  readonly palette: Palette | undefined;
  readonly width: number;
  readonly tabSize: number;
  readonly lineEnd: Bytes;
  readonly showSize: SizeFormat;
  readonly showBlocks: SizeFormat;
  showTime(ms: number): Bytes;
  shows(name: Bytes): boolean;
}

export const SERIOUS_TROUBLE = 2;

const FORMAT_WORDS = {
  verbose: "long",
  long: "long",
  commas: "commas",
  horizontal: "across",
  across: "across",
  vertical: "vertical",
  "single-column": "single",
} as const;
const DEFAULT_COLORS =
  "di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42";
const COLOR_TERMINALS =
  /color|^(ansi|con\d+x\d+|cygwin|gnome|konsole|linux|putty|rxvt.*|screen.*|st|tmux.*|vt100|xterm.*)$/;

export function readSettings(process: Process, args: Args, defaults: Defaults): Settings {
  const { options, last } = args;
  const { env } = process;
  const format = chooseFormat(args, defaults.format);
  const timeKey = last("ctime", "atime", "timeWord");
  const timeField =
    timeKey && TIME_WORDS[timeKey === "timeWord" ? chooseKey("--time", options.timeWord, TIME_WORDS) : timeKey];
  const indicators = chooseIndicators(args);
  const showsLinks = options.directory || indicators === "classify" || format === "long";
  const palette = isAlways("--color", options.color) ? choosePalette(env) : undefined;
  const hyperlinks = isAlways("--hyperlink", options.hyperlink);
  return {
    options,
    format,
    quoting: chooseQuoting(args, env, defaults.quoting),
    sort: chooseSort(args) ?? (timeField && format !== "long" ? "time" : "name"),
    timeField: timeField ?? "mtimeMs",
    follow: last("followOperands", "followDirectories", "followAll") ?? (showsLinks ? "never" : "followDirectories"),
    indicators,
    hideControls: last("hideControls", "showControls", "zero") === "hideControls",
    asciiLocale: usesBytes(env),
    hyperlinks,
    dired: options.dired && format === "long" && !hyperlinks,
    palette,
    width: (parseColumns(options.width, "line width") ?? (Number(env.get("COLUMNS")) || 80)) || Infinity,
    tabSize: palette ? 0 : (parseColumns(options.tabSize, "tab size") ?? 8),
    lineEnd: options.zero ? "\0" : "\n",
    ...chooseSizes(args, env),
    showTime: format === "long" ? chooseTimeStyle(process, args) : String,
    shows: nameFilter(args),
  };
}

/** A word that is not among the choices ends ls with 1, where other mistakes give 2. */
function chooseWord<const Word extends string>(option: string, text: Bytes | undefined, words: readonly Word[]): Word {
  try {
    return choose(option, text ?? "", words);
  } catch (error) {
    throw error instanceof UsageError ? new Failure(`${error.message}\nTry 'ls --help' for more information.`) : error;
  }
}

function chooseKey<Key extends string>(option: string, text: Bytes | undefined, table: Record<Key, unknown>): Key {
  return chooseWord(option, text, Object.keys(table) as Key[]);
}

function isAlways(option: string, when: Bytes | undefined): boolean {
  if (!when) return when === "";
  const words = ["always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty"];
  return words.indexOf(chooseWord(option, when, words)) < 3;
}

function chooseFormat({ given }: Args, initial: Format): Format {
  let format = initial;
  for (const { key, value } of given) {
    if (["long", "noOwner", "longNoGroup", "numeric", "fullTime"].includes(key)) format = "long";
    else if (key === "vertical" || key === "across" || key === "commas") format = key;
    else if (key === "format") format = FORMAT_WORDS[chooseKey("--format", value, FORMAT_WORDS)];
    else if (format === "long" ? key === "raw" : key === "single" || key === "zero") format = "single";
  }
  return format;
}

function chooseSort({ options, last }: Args): SortKey | undefined {
  const key = last("raw", "none", "size", "time", "version", "extension", "sort");
  if (key !== "sort") return key === "raw" ? "none" : key;
  return chooseWord("--sort", options.sort, ["none", "time", "size", "extension", "version", "width"]);
}

function chooseIndicators({ options, last }: Args): Settings["indicators"] {
  const key = last("classify", "fileType", "slash", "indicatorStyle");
  if (key === "classify") return isAlways("--classify", options.classify) ? key : "none";
  if (key !== "indicatorStyle") return key === "fileType" ? "file-type" : (key ?? "none");
  return chooseWord("--indicator-style", options.indicatorStyle, ["none", "slash", "file-type", "classify"]);
}

function chooseQuoting({ options, last }: Args, env: Environment, usual: QuotingStyle): QuotingStyle {
  const key = last("escape", "literal", "c", "quotingStyle", "zero");
  if (key === "quotingStyle") return chooseKey("--quoting-style", options.quotingStyle, QUOTING_STYLES);
  if (key) return key === "zero" ? "literal" : key;
  const style = env.get("QUOTING_STYLE") ?? "";
  return Object.hasOwn(QUOTING_STYLES, style) ? (style as QuotingStyle) : usual;
}

function choosePalette(env: Environment): Palette | undefined {
  const colors = env.get("LS_COLORS");
  if (colors) return new Palette(`${DEFAULT_COLORS}:${colors}`);
  return env.get("COLORTERM") || COLOR_TERMINALS.test(env.get("TERM") ?? "") ? new Palette(DEFAULT_COLORS) : undefined;
}

function parseColumns(text: Bytes | undefined, what: string): number | undefined {
  if (text === undefined || /^\d+$/.test(text)) return text === undefined ? text : Number(text);
  throw new Failure(`invalid ${what}: ${quoteValue(text)}`, SERIOUS_TROUBLE);
}

function chooseSizes({ options, last }: Args, env: Environment): Pick<Settings, "showSize" | "showBlocks"> {
  const key = last("human", "si", "blockSize");
  const spec = key && { human: "human-readable", si: "si", blockSize: options.blockSize }[key];
  const given = spec === undefined ? undefined : parseBlockSize(spec, "--block-size", SERIOUS_TROUBLE);
  const format = given ?? blockSizeFromEnvironment(env, "LS_BLOCK_SIZE");
  return {
    showSize: format ?? String,
    showBlocks: given ?? (options.kibibytes ? inUnitsOf(1024) : (format ?? defaultBlockSize(env))),
  };
}

function chooseTimeStyle(process: Process, { options, last }: Args): (ms: number) => Bytes {
  const given = last("fullTime", "timeStyle") === "fullTime" ? "full-iso" : options.timeStyle;
  const [old, recent = old] = timeFormats((given ?? process.env.get("TIME_STYLE") ?? "locale").replace(/^posix-/, ""));
  const format = timeFormatter(process);
  return (ms) => {
    // File times may be finer than the clock, and so seem to lie just ahead.
    const age = Date.now() + 1 - ms;
    return format(age >= 0 && age < SIX_MONTHS_MS ? recent : old, ms);
  };
}

/** The format for old files, then the one for recent files if it differs. */
function timeFormats(style: Bytes): Bytes[] {
  if (style.startsWith("+")) return style.slice(1).split("\n");
  const styles = {
    "full-iso": [FULL_ISO],
    "long-iso": [LONG_ISO],
    iso: ["%Y-%m-%d ", "%m-%d %H:%M"],
    locale: ["%b %e  %Y", "%b %e %H:%M"],
  };
  return styles[choose("time style", style, Object.keys(styles) as (keyof typeof styles)[])];
}

function nameFilter({ options, last }: Args): (name: Bytes) => boolean {
  const dots = last("all", "almostAll", "raw");
  const patterns = [...options.ignore, ...(dots ? [] : options.hide), ...(options.ignoreBackups ? ["*~", ".*~"] : [])];
  const globs = patterns.map((pattern) => compileGlob(pattern, { period: true }));
  return (name) => {
    if (name[0] === "." && (!dots || (dots === "almostAll" && (name === "." || name === "..")))) return false;
    return !globs.some((glob) => glob.matches(name));
  };
}
