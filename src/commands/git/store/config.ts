import type { Bytes } from "../../../base/bytes.ts";
import { dirname, resolvePath } from "../../../base/path.ts";
import type { Process } from "../../../kernel/process.ts";
import { failure, fatal } from "../errors.ts";
import { readIfPresent, requireUnlocked, writeWhole } from "./files.ts";

export interface Setting {
  /** `section.name` or `section.Subsection.name`, in lower case but for the subsection. */
  readonly key: Bytes;
  /** A name with no `=` has none, and is true. */
  readonly value: Bytes | undefined;
  readonly file?: Bytes;
}

/** A section's header, or a setting, with its place in the file. */
interface Item {
  readonly section: Bytes;
  readonly setting?: Setting;
  readonly start: number;
  readonly end: number;
}

const TOKEN =
  /[ \t]*(?:[#;].*|\[([\w.-]+)(?: +"((?:[^"\\\n]|\\.)*)")?\]|([A-Za-z][\w-]*)[ \t]*(?:=((?:[^\\\n]|\\[\s\S])*)|(?=[#;\r\n]|$)))?\r?\n?/y;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", b: "\b", "\n": "" };
const MOST_INCLUDES = 10;

export function normalizeKey(key: Bytes): Bytes {
  const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
  if (first <= 0) throw failure(`key does not contain a section: ${key}`, 2);
  if (!/^[a-z\d-]+\.([^\n]*\.)?[a-z][a-z\d-]*$/i.test(key)) throw failure(`invalid key: ${key}`);
  return key.slice(0, first).toLowerCase() + key.slice(first, last) + key.slice(last).toLowerCase();
}

export function toBoolean({ key, value }: Setting): boolean {
  if (value === undefined || /^(true|yes|on|-?[1-9]\d*)$/i.test(value)) return true;
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  throw fatal(`bad boolean config value '${value}' for '${key}'`);
}

function parseValue(text: Bytes): Bytes {
  let [value, spaces, quoted] = ["", "", false];
  for (const [token] of text.matchAll(/\\?./gs)) {
    if (!quoted && "#;".includes(token)) break;
    if (!quoted && " \t\r".includes(token)) spaces += value && " ";
    else {
      if (token === '"') quoted = !quoted;
      value += spaces + (token === '"' ? "" : token.length > 1 ? (ESCAPES[token[1]] ?? token[1]) : token);
      spaces = "";
    }
  }
  return value;
}

function parse(text: Bytes, file: Bytes): Item[] {
  const items: Item[] = [];
  for (let start = 0, section = ""; start < text.length; ) {
    TOKEN.lastIndex = start;
    const [all = "", head, subsection, name, value] = TOKEN.exec(text) ?? [];
    if (all === "") throw fatal(`bad config line ${text.slice(0, start).split("\n").length} in file ${file}`);
    const end = start + all.length;
    if (head) section = head.toLowerCase() + (subsection === undefined ? "" : `.${subsection.replace(/\\(.)/g, "$1")}`);
    if (head) items.push({ section, start, end });
    if (name) {
      const setting = { key: `${section}.${name.toLowerCase()}`, value: value && parseValue(value), file };
      items.push({ section, setting, start, end });
    }
    start = end;
  }
  return items;
}

export async function readSettings(process: Process, file: Bytes, depth = 0): Promise<Setting[]> {
  if (depth > MOST_INCLUDES) throw fatal(`exceeded maximum include depth (${MOST_INCLUDES}) while including ${file}`);
  const settings: Setting[] = [];
  for (const { setting } of parse((await readIfPresent(process.fs, file)) ?? "", file)) {
    if (setting) settings.push(setting);
    if (setting?.key !== "include.path" || !setting.value) continue;
    settings.push(
      ...(await readSettings(process, resolvePath(dirname(file), expandHome(process, setting.value)), depth + 1)),
    );
  }
  return settings;
}

export function expandHome(process: Process, path: Bytes): Bytes {
  return path.startsWith("~/") ? (process.env.get("HOME") ?? "") + path.slice(1) : path;
}

function header(section: Bytes): Bytes {
  const dot = section.indexOf(".");
  return dot < 0
    ? `[${section}]\n`
    : `[${section.slice(0, dot)} "${section.slice(dot + 1).replace(/["\\]/g, "\\$&")}"]\n`;
}

/** Rewrites a file of settings, leaving the rest of its text as it is. */
export class ConfigFile {
  readonly #process: Process;
  readonly #path: Bytes;

  constructor(process: Process, path: Bytes) {
    this.#process = process;
    this.#path = path;
  }

  /** Puts `value`, if there is one, in place of the values that `replaces` picks. */
  set(key: Bytes, value: Bytes | undefined, replaces: (old: Setting) => boolean = () => true): Promise<boolean> {
    const normal = normalizeKey(key);
    const dot = key.lastIndexOf(".");
    const escaped = value?.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\t", "\\t") ?? "";
    const line =
      value === undefined
        ? ""
        : `\t${key.slice(dot + 1)} = ${/^ | $|[#;\r]/.test(escaped) ? `"${escaped}"` : escaped}\n`;
    return this.#edit((items, text) => {
      const section = items.filter((item) => item.section === normal.slice(0, dot));
      const old = section.filter(({ setting }) => setting?.key === normal && replaces(setting));
      if (!line && old.length > 0 && old.length === section.length - 1) return section.map((item) => [item, ""]);
      if (old.length > 0 || !line) return old.map((item) => [item, item === old.at(-1) ? line : ""]);
      const end = section.at(-1)?.end ?? text.length;
      const opening =
        (end > 0 && text[end - 1] !== "\n" ? "\n" : "") + (section.length > 0 ? "" : header(key.slice(0, dot)));
      return [[{ start: end, end }, opening + line]];
    });
  }

  /** With no new name, removes it. */
  renameSection(name: Bytes, newName?: Bytes): Promise<boolean> {
    return this.#edit((items) =>
      items
        .filter((item) => item.section === name && !(newName && item.setting))
        .map((item) => [item, newName ? header(newName) : ""]),
    );
  }

  async #edit(plan: (items: Item[], text: Bytes) => [Pick<Item, "start" | "end">, Bytes][]): Promise<boolean> {
    const { fs } = this.#process;
    let text = (await readIfPresent(fs, this.#path)) ?? "";
    const edits = plan(parse(text, this.#path), text);
    if (edits.length === 0) return false;
    for (const [{ start, end }, replacement] of edits.reverse())
      text = text.slice(0, start) + replacement + text.slice(end);
    await requireUnlocked(fs, this.#path);
    await writeWhole(fs, await fs.realpath(this.#path, "any"), text, (await fs.tryStat(this.#path))?.mode);
    return true;
  }
}

/** The settings in force. Later ones win. */
export class Config {
  readonly settings: Setting[];

  constructor(settings: Setting[]) {
    this.settings = settings;
  }

  all(key: Bytes): Bytes[] {
    return this.settings.filter((setting) => setting.key === key).map(({ value }) => value ?? "true");
  }

  get(key: Bytes): Bytes | undefined {
    return this.all(key).at(-1);
  }

  flag(key: Bytes, otherwise = false): boolean {
    const setting = this.settings.findLast((other) => other.key === key);
    return setting ? toBoolean(setting) : otherwise;
  }
}
