import type { Bytes } from "../../base/bytes.ts";
import type { Environment } from "../../kernel/system.ts";
import { choiceOption, type RgArguments, RgError } from "./options.ts";

type Part = "path" | "line" | "column" | "match";

const DEFAULTS = ["path:fg:magenta", "line:fg:green", "match:fg:red", "match:style:bold"];
const COLORS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const RESET = "\x1b[0m";

/** Colours the parts of rg's output, if it was asked to. */
export class Palette {
  readonly enabled: boolean;
  /** Keyed as in `match:fg` and `match:bold`. */
  readonly #settings = new Map<string, string>();

  constructor({ options }: RgArguments, env: Environment) {
    const when = choiceOption("color <WHEN>", options.color, ["always", "ansi", "auto", "never"]);
    const colorsWanted = (env.get("TERM") ?? "dumb") !== "dumb" && !env.has("NO_COLOR");
    this.enabled = when === "always" || when === "ansi" || (options.pretty && when !== "never" && colorsWanted);
    for (const spec of [...DEFAULTS, ...options.colors]) {
      const [, part, kind, setting] = /^(path|line|column|match):(?:none|(fg|bg|style):(.+))$/.exec(spec) ?? [];
      if (!part)
        throw new RgError(
          `invalid color spec format: '${spec}'. Valid format is '(path|line|column|match):(fg|bg|style):(value)'.`,
        );
      if (kind === "style") this.#settings.set(`${part}:${setting.replace(/^no/, "")}`, setting);
      else if (kind) this.#settings.set(`${part}:${kind}`, setting);
      else for (const key of this.#settings.keys()) if (key.startsWith(part)) this.#settings.delete(key);
    }
  }

  paint(part: Part, text: Bytes): Bytes {
    if (!this.enabled) return text;
    const has = (style: string): boolean => this.#settings.get(`${part}:${style}`) === style;
    const [foreground, background] = ["fg", "bg"].map((kind) => this.#settings.get(`${part}:${kind}`));
    const codes = [
      has("bold") && "1",
      has("underline") && "4",
      foreground && `3${colorCode(foreground, has("intense"))}`,
      background && `4${colorCode(background, has("intense"))}`,
    ].filter(Boolean);
    if (codes.length === 0 && part === "match") return text;
    return RESET + codes.map((code) => `\x1b[${code}m`).join("") + text + RESET;
  }
}

function colorCode(color: Bytes, intense: boolean): string {
  const named = COLORS.indexOf(color.toLowerCase());
  if (named >= 0) return intense ? `8;5;${named + 8}` : String(named);
  const numbers = color.split(",").map(Number);
  if (numbers.some(Number.isNaN))
    throw new RgError(`unrecognized color name '${color}'. Choose from: ${COLORS.join(", ")}`);
  return `8;${numbers.length === 1 ? 5 : 2};${numbers.join(";")}`;
}
