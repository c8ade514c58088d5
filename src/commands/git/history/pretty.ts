// The formats of `--pretty`.

import { type Bytes, countChars, splitChars } from "../../../base/bytes.ts";
import { formatMoment } from "../dates.ts";
import { fatal } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { type Commit, formatCommit, formatPerson, type Oid, type Signature } from "../store/model.ts";
import { shortName, TAGS } from "../store/refs.ts";
import { bodyOf, joinLines, subjectOf, trimEnd } from "../text.ts";

const LONGEST_SLUG = 1024;
const NAMED = ["oneline", "short", "medium", "full", "fuller", "raw"];
const DATE_LETTERS: Readonly<Record<string, string>> = {
  D: "rfc",
  r: "relative",
  t: "unix",
  i: "iso",
  I: "iso-strict",
  s: "short",
};
const PLACEHOLDER =
  /%([-+ ]?)(x[0-9a-fA-F]{2}|C\([^)]*\)|Cred|Cgreen|Cblue|Creset|(?:<|>|><)\(\d{1,4}(?:,\w+)?\)|\(trailers[^)]*\)|[ac][nNeElLdDrtiIs]|g[dDs]|G\?|[HhTtPpsfbBdDneN%])/g;

export interface Style {
  /** One of the named formats, or "user". */
  readonly name: string;
  readonly template: Bytes;
  /** Each commit ends with a newline. Otherwise newlines come between them. */
  readonly terminated: boolean;
}

/** The entry of a reflog by which a commit was reached. */
export interface Reflog {
  readonly selector: Bytes;
  readonly message: Bytes;
  readonly who: Signature;
}

export function parseStyle(text: Bytes): Style {
  if (NAMED.includes(text)) return { name: text, template: "", terminated: text === "oneline" };
  if (text === "reference") return parseStyle("%h (%s, %as)");
  const prefix = /^t?format:/.exec(text)?.[0] ?? "";
  if (text && !prefix && !text.includes("%")) throw fatal(`invalid --pretty format: ${text}`);
  return { name: "user", template: text.slice(prefix.length), terminated: prefix !== "format:" };
}

export interface PrettyOptions {
  readonly date?: Bytes | undefined;
  readonly abbrev?: Bytes | undefined;
  readonly abbrevCommit?: boolean;
  readonly decorate?: Bytes | undefined;
  readonly parents?: boolean;
}

export class Pretty {
  readonly style: Style;
  readonly #repo: Repository;
  readonly #options: PrettyOptions;
  #decorations: Map<Oid, Bytes[]> | undefined;

  constructor(repo: Repository, style: Style, options: PrettyOptions = {}) {
    this.#repo = repo;
    this.style = style;
    this.#options = options;
  }

  /** The text of a commit. That of a one-line format has no newline. */
  async format(commit: Commit, reflog?: Reflog, mark = ""): Promise<Bytes> {
    const { name, template } = this.style;
    if (name === "user") return this.#expand(template, commit, reflog);
    const { abbrevCommit, decorate, parents } = this.#options;
    const oids = [commit.oid, ...(parents ? commit.parents : [])];
    const refs =
      decorate === undefined || decorate === "no" || decorate === "auto" ? "" : await this.#refsAt(commit.oid);
    const title = mark + (abbrevCommit ? await this.#short(oids) : oids.join(" ")) + (refs && ` (${refs})`);
    if (name === "oneline")
      return `${title} ${reflog ? `${reflog.selector}: ${reflog.message}` : subjectOf(commit.message)}`;
    const lines = [`commit ${title}`];
    if (reflog)
      lines.push(`Reflog: ${reflog.selector} (${formatPerson(reflog.who)})`, `Reflog message: ${reflog.message}`);
    if (name === "raw") lines.push(trimEnd(formatCommit({ ...commit, message: "" })));
    else if (commit.parents.length > 1) lines.push(`Merge: ${await this.#short(commit.parents)}`);
    const [author, committer] = [commit.author, commit.committer].map(formatPerson);
    if (name === "fuller") {
      lines.push(`Author:     ${author}`, `AuthorDate: ${this.date(commit.author)}`);
      lines.push(`Commit:     ${committer}`, `CommitDate: ${this.date(commit.committer)}`);
    } else if (name !== "raw") lines.push(`Author: ${author}`);
    if (name === "medium") lines.push(`Date:   ${this.date(commit.author)}`);
    if (name === "full") lines.push(`Commit: ${committer}`);
    const message = trimEnd(name === "short" ? commit.message.split("\n\n", 1)[0] : commit.message).replace(/^\n+/, "");
    const body = message.split("\n").map((line) => (name === "raw" ? trimEnd(line) : expandTabs(trimEnd(line))));
    return joinLines(lines) + (message && `\n${joinLines(body, "    ")}`);
  }

  date(who: Signature, style = this.#options.date ?? this.#repo.config.get("log.date") ?? "default"): Bytes {
    return formatMoment(who, style, this.#repo.process.env);
  }

  async #short(oids: readonly Oid[]): Promise<string> {
    const names: string[] = [];
    for (const oid of oids) names.push(await this.#repo.abbreviate(oid, Number(this.#options.abbrev) || undefined));
    return names.join(" ");
  }

  async #refsAt(oid: Oid): Promise<Bytes> {
    if (!this.#decorations) {
      const { refs, objects } = this.#repo;
      const decorations = new Map<Oid, Bytes[]>();
      const add = (at: Oid, label: Bytes): unknown => decorations.set(at, [label, ...(decorations.get(at) ?? [])]);
      const spell = (ref: Bytes): Bytes =>
        this.#options.decorate === "full" || ref === "refs/stash" ? ref : shortName(ref);
      const head = await refs.follow("HEAD");
      for (const [ref, target] of await refs.list()) {
        if (ref.startsWith(TAGS)) add((await objects.peel(target)) ?? target, `tag: ${spell(ref)}`);
        else if (ref !== head.name) add(target, spell(ref));
      }
      if (head.oid) add(head.oid, head.name === "HEAD" ? "HEAD" : `HEAD -> ${spell(head.name)}`);
      for (const commit of (await objects.sources()).shallow) add(commit, "grafted");
      this.#decorations = decorations;
    }
    return this.#decorations.get(oid)?.join(", ") ?? "";
  }

  async #expand(template: Bytes, commit: Commit, reflog: Reflog | undefined): Promise<Bytes> {
    let [text, at] = ["", 0];
    let column: string | undefined;
    for (const { 0: all, 1: sign, 2: code, index } of template.matchAll(PLACEHOLDER)) {
      text += template.slice(at, index);
      at = index + all.length;
      if (/^[<>]/.test(code)) column = code;
      if (/^[<>C]/.test(code)) continue;
      const value = fit(await this.#field(code, commit, reflog), column);
      column = undefined;
      if (sign === "-" && !value) text = text.replace(/\n+$/, "");
      text += (value && { "+": "\n", " ": " " }[sign]) ?? "";
      text += value;
    }
    return text + template.slice(at);
  }

  async #field(code: string, commit: Commit, reflog: Reflog | undefined): Promise<Bytes> {
    if (code[0] === "x") return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    if (code[0] === "(") return trailersOf(commit.message, code);
    if (code[0] === "a" || code[0] === "c") {
      const who = code[0] === "a" ? commit.author : commit.committer;
      const part = { n: who.name, e: who.email, l: who.email.split("@")[0] }[code[1].toLowerCase()];
      return part ?? this.date(who, DATE_LETTERS[code[1]]);
    }
    const fields: Record<string, () => Bytes | Promise<Bytes> | undefined> = {
      H: () => commit.oid,
      h: () => this.#short([commit.oid]),
      T: () => commit.tree,
      t: () => this.#short([commit.tree]),
      P: () => commit.parents.join(" "),
      p: () => this.#short(commit.parents),
      s: () => subjectOf(commit.message),
      f: () => slugOf(commit.message),
      b: () => bodyOf(commit.message),
      B: () => commit.message,
      D: () => this.#refsAt(commit.oid),
      d: async () => (await this.#refsAt(commit.oid)).replace(/.+/, " ($&)"),
      gd: () => reflog && shortName(reflog.selector),
      gD: () => reflog?.selector,
      gs: () => reflog?.message,
      "G?": () => "N",
      n: () => "\n",
      "%": () => "%",
    };
    return fields[code]?.() ?? "";
  }
}

/** The subject, fit for a file's name. */
export function slugOf(message: Bytes): Bytes {
  return message
    .slice(0, LONGEST_SLUG)
    .split("\n", 1)[0]
    .replace(/[^\w.]+/g, "-")
    .replace(/\.+/g, ".")
    .replace(/^-|[.-]+$/g, "");
}

export function trailersOf(message: Bytes, options = ""): Bytes {
  const lines = trimEnd(bodyOf(message)).split("\n\n").at(-1)?.split("\n") ?? [];
  if (!lines.every((line) => /^[\w-]+: /.test(line))) return "";
  const key = /key=([\w-]+)/.exec(options)?.[1].toLowerCase();
  const wanted = lines.filter((line) => !key || line.toLowerCase().startsWith(`${key}:`));
  return joinLines(wanted.map((line) => (options.includes("valueonly") ? line.slice(line.indexOf(" ") + 1) : line)));
}

function expandTabs(line: Bytes): Bytes {
  return line.split("\t").reduce((text, part) => text + " ".repeat(8 - (countChars(text) % 8)) + part);
}

/** Pads or cuts a value as `%<(20,trunc)` says. */
function fit(value: Bytes, column: string | undefined): Bytes {
  if (!column) return value;
  const [side, digits, cutting] = column.split(/[(,)]/);
  const chars = splitChars(value);
  const [width, room] = [Number(digits), Number(digits) - chars.length];
  const left = side === "<" ? 0 : side === ">" ? room : room >> 1;
  if (room >= 0) return " ".repeat(left) + value + " ".repeat(room - left);
  const head = { trunc: width - 2, ltrunc: 0, mtrunc: (width >> 1) - 1 }[cutting];
  return head === undefined ? value : `${chars.slice(0, head).join("")}..${chars.slice(head + 2 - room).join("")}`;
}

/** Such as `1a2b3c4 Fix the totals`. */
export async function oneLine(repo: Repository, oid: Oid): Promise<Bytes> {
  return `${await repo.abbreviate(oid)} ${subjectOf((await repo.objects.commit(oid)).message)}`;
}
