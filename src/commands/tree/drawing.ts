import { type Bytes, encode } from "../../base/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Environment } from "../../kernel/system.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { Palette, paint } from "../shared/colors.ts";
import { indicator } from "../shared/kinds.ts";
import { backslashed, octalEscapes } from "../shared/quote.ts";
import { hideUnprintable } from "../shared/quoting-styles.ts";
import { type DetailKey, type Details, padSize, showSize } from "./details.ts";
import type { TreeNode } from "./node.ts";
import type { Options } from "./options.ts";
import type { Style, Totals } from "./style.ts";

const UTF8_LINES = ["├── ", "└── ", "│\u00a0\u00a0 "].map(encode);
const CONSOLE_LINES = ["\xc3\xc4\xc4 ", "\xc0\xc4\xc4 ", "\xb3   "];
const ANSI_LINES = ["tqq ", "mqq ", "x   "];
const ASCII_LINES = ["|-- ", "`-- ", "|   "];
const SUFFIX_COLORS = {
  "01;31": "bz2 deb gz rpm tar tbz2 tgz z zip",
  "01;32": "bat cmd com dll exe",
  "01;35": "avi bmp flac gif jpeg jpg m4a mov mp3 mpeg mpg ogg ppm tif wav wmv",
};
const DEFAULT_COLORS = [
  "fi=00:di=01;34:ln=01;36:pi=40;33:so=01;35:bd=40;33;01:cd=40;33;01:or=40;31;01:ex=01;32",
  ...Object.entries(SUFFIX_COLORS).flatMap(([code, suffixes]) =>
    suffixes.split(" ").map((suffix) => `*.${suffix}=${code}`),
  ),
].join(":");
/** Negative to align left. */
const WIDTHS: Partial<Record<DetailKey, number>> = { inode: 7, dev: 3, user: -8, group: -8 };

/** The usual picture of a tree. */
export function drawing(options: Options, env: Environment, details: Details): Style {
  const asciiLocale = usesBytes(env);
  const indenting = indenter(options, env);
  const colors = env.get("TREE_COLORS") || env.get("LS_COLORS") || DEFAULT_COLORS;
  const palette = options.color && env.has("TERM") ? new Palette(colors) : undefined;

  const label = (
    name: Bytes,
    stat: Stat | undefined,
    code = palette?.codeFor(name, stat ?? { kind: "file", mode: 0 }),
  ): Bytes => {
    const shown = showName(name, options, asciiLocale);
    const mark =
      options.classify && stat && stat.kind !== "symlink" && !options.directoriesOnly
        ? indicator(stat.kind, stat.mode)
        : "";
    return (code === undefined ? shown : paint(code, shown)) + mark;
  };
  return {
    open(node, lasts) {
      const { stat, link, problem } = node;
      const indent = indenting(lasts);
      const name = label(
        options.fullPaths ? node.path : node.name,
        stat,
        link && !link.stat ? palette?.code("or") : undefined,
      );
      const target = link && lasts.length > 0 ? ` -> ${label(link.text, link.stat)}` : "";
      const facts = bracketed(details, node);
      return `${options.metaFirst ? facts + indent : indent + facts}${name}${target}${problem ? `  [${problem}]` : ""}\n`;
    },
    close: () => "",
    frame: ["", ""],
    report: (totals) => summary(totals, options),
  };
}

/** Draws the lines that lead to a node. */
export function indenter(options: Options, env: Environment, blank = "    "): (lasts: readonly boolean[]) => Bytes {
  const charset = options.charset ?? env.get("TREE_CHARSET") ?? (usesBytes(env) ? "ascii" : "utf8");
  const charsetLines = /^utf-?8$/i.test(charset) ? UTF8_LINES : ASCII_LINES;
  const [branch, lastBranch, trunk] = options.ansiLines
    ? ANSI_LINES
    : options.consoleLines
      ? CONSOLE_LINES
      : charsetLines;
  return (lasts) => {
    const lines = lasts.map((isLast, at) =>
      at < lasts.length - 1 ? (isLast ? blank : trunk) : isLast ? lastBranch : branch,
    );
    const drawn = options.noIndent ? "" : lines.join("");
    return options.ansiLines && drawn ? `\x1b(0${drawn}\x1b(B` : drawn;
  };
}

export function summary({ directories, files, size }: Totals, options: Options): Bytes {
  const total = showSize(size, options);
  const used = options.du ? ` ${padSize(total)}${typeof total === "number" ? " bytes" : ""} used in ` : "";
  const fileCount = options.directoriesOnly ? "" : `, ${files} file${files === 1 ? "" : "s"}`;
  return `\n${used}${directories} director${directories === 1 ? "y" : "ies"}${fileCount}\n`;
}

function showName(name: Bytes, { literal, hideControls, quote }: Options, asciiLocale: boolean): Bytes {
  let shown = name;
  if (!literal && asciiLocale) shown = backslashed(name, quote ? '"' : " ").replace(/[\x80-\xff]+/g, octalEscapes);
  else if (!literal) shown = hideUnprintable(name, hideControls ? undefined : octalEscapes);
  return quote ? `"${shown}"` : shown;
}

export function bracketed(details: Details, node: TreeNode): Bytes {
  const facts = details(node).flatMap(([key, fact]) => {
    if (key === "mode") return [];
    const width = WIDTHS[key] ?? 0;
    return key === "size" ? padSize(fact) : String(fact).padStart(width).padEnd(-width);
  });
  return facts.length > 0 ? `[${facts.join(" ")}]  ` : "";
}
