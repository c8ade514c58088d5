import type { Bytes } from "../base/bytes.ts";
import { joinPath } from "../base/path.ts";
import { compileGlob, escapeGlob, hasGlob, unescapeGlob } from "../pattern/glob.ts";
import { expandBraces, type List, type Word, type WordPart } from "../syntax/index.ts";
import type { Site } from "./context.ts";
import { known, type Operand, SOME_OUTPUT } from "./operand.ts";
import type { Places } from "./places.ts";

/** Past this many words from one word, they count as not known. */
const MOST_WORDS = 2000;
/** A word of more parts counts as not known. */
const MOST_PARTS = 10_000;
/** What a process substitution becomes. */
const PIPE = "/dev/fd/63";

/** These give a path outside, which the gate would refuse. Treating them as hidden has the script asked about instead. */
const LEADS_OUTSIDE = /(?:\$\(|`)\s*(?:which|command -v|type -[pP]|mktemp)\b/;
const PREDICTABLE =
  /^"?\$\((?:\(|(?:nproc|date|seq|basename|pwd|wc|git (?:rev-parse|branch|describe|ls-files|diff --name-only))\b)/;

interface Reading {
  text: Bytes;
  /** The same as a glob, with what was quoted escaped. */
  pattern: Bytes;
  known: boolean;
}

/** Expands words as far as that can be done without running anything. */
export class Words {
  readonly #places: Places;
  readonly #home: Bytes | undefined;
  readonly #isConfined: boolean;

  constructor(places: Places, home: Bytes | undefined, isConfined: boolean) {
    this.#isConfined = isConfined;
    this.#places = places;
    this.#home = home;
  }

  get home(): Operand {
    return known(this.#home ?? "/");
  }

  /** A word that is neither split nor globbed. */
  single(word: Word, site: Site): Operand {
    const reading = this.#read(word.parts, site, true);
    return reading.known ? known(reading.text) : expanded(word, reading.text, site);
  }

  /** The words that an argument becomes. `onList` hears of each directory that a glob looks into. */
  async fields(word: Word, site: Site, onList: (directory: Bytes) => Promise<void>): Promise<Operand[]> {
    const braces = expandBraces(word);
    if (braces && braces.count > MOST_WORDS) return [unknown(`$${word.text}`, site)];
    const fields: Operand[] = [];
    for (const { parts } of braces?.words() ?? [word]) {
      const { text, pattern, known: isKnown } = this.#read(parts, site, false);
      if (!isKnown) fields.push(expanded(word, text, site));
      else if (hasGlob(pattern, true)) fields.push(...(await this.#glob(pattern, text, site, onList)));
      else if (parts.length > 0) fields.push(known(text));
    }
    return fields;
  }

  #read(parts: readonly WordPart[], site: Site, quoted: boolean): Reading {
    if (parts.length > MOST_PARTS) return { text: SOME_OUTPUT, pattern: "", known: false };
    const reading: Reading = { text: "", pattern: "", known: true };
    for (const part of parts) {
      const inner = part.type === "double" ? this.#read(part.parts, site, true) : undefined;
      const value = inner?.text ?? this.#valueOf(part, site, quoted);
      reading.known &&= inner?.known ?? value !== undefined;
      reading.text += value ?? (part.type === "parameter" ? part.text : SOME_OUTPUT);
      reading.pattern += part.type === "literal" ? part.value : escapeGlob(value ?? "");
    }
    return reading;
  }

  #valueOf(part: WordPart, { cwd }: Site, quoted: boolean): Bytes | undefined {
    switch (part.type) {
      case "literal":
      case "quoted":
        return part.value;
      case "tilde":
        if (part.prefix === "") return this.#home;
        if (part.prefix === "+") return cwd;
        // Wherever another user's home is, it is outside.
        return /^[-+]?\d*$/.test(part.prefix) ? undefined : `/home/${part.prefix}`;
      case "process":
        return PIPE;
      case "parameter": {
        // Setting either needs approval, so they hold what they seem to.
        const plain = !part.operation && !part.subscript && !part.indirect;
        const value = !plain ? undefined : part.name === "HOME" ? this.#home : part.name === "PWD" ? cwd : undefined;
        return quoted || !/[\s*?[]/.test(value ?? "") ? value : undefined;
      }
      case "command":
        return quoted ? heredocOutput(part.body) : undefined;
      default:
        return undefined;
    }
  }

  /** Without a gate, it matches all that any of the shell's options could make it match. */
  async #glob(
    pattern: Bytes,
    text: Bytes,
    site: Site,
    onList: (directory: Bytes) => Promise<void>,
  ): Promise<Operand[]> {
    let paths: Bytes[] = [pattern.startsWith("/") ? "/" : ""];
    const names = pattern.split("/").filter((name) => name !== "");
    for (const [index, name] of names.entries()) {
      if (!hasGlob(name, true)) {
        paths = paths.map((path) => joinPath(path, unescapeGlob(name)));
        continue;
      }
      // Where nothing checks the command again, the script may have set dotglob or nocaseglob.
      const isPlain = site.gated || this.#isConfined;
      const glob = compileGlob(name, { extglob: true, period: isPlain, ignoreCase: !isPlain });
      const descends = name === "**" && !site.gated;
      const matches: Bytes[] = descends ? [...paths] : [];
      for (const path of paths) {
        const directory = this.#places.absolute(site.cwd, path || ".");
        if (directory === undefined || matches.length > MOST_WORDS) return [unknown(`$${text}`, site)];
        await onList(directory);
        // Before bash 5.2, `.*` matches `..`.
        if (!isPlain && name.startsWith(".") && glob.matches("..")) matches.push(joinPath(path, ".."));
        for (const entry of await this.#places.list(directory)) {
          if (!glob.matches(entry.name) || (entry.kind === "file" && index < names.length - 1)) continue;
          matches.push(joinPath(path, entry.name));
          if (descends && entry.kind === "directory") paths.push(joinPath(path, entry.name));
        }
      }
      paths = matches.filter((path) => descends || path !== "");
    }
    if (paths.length > MOST_WORDS) return [unknown(`$${text}`, site)];
    return paths.length > 0 ? paths.map(known) : [known(text)];
  }
}

function expanded(word: Word, text: Bytes, site: Site): Operand {
  if (LEADS_OUTSIDE.test(word.text)) return { kind: "hidden", text };
  return { ...unknown(text, site), predictable: PREDICTABLE.test(word.text) };
}

function unknown(text: Bytes, { gated }: Site): Operand {
  return { kind: gated ? "deferred" : "hidden", text };
}

/** The value of `$(cat <<'END' … END)`, which is how a commit message is usually given. */
function heredocOutput(body: List): Bytes | undefined {
  const [command, ...others] = body.length === 1 && body[0].rest.length === 0 ? body[0].first.commands : [];
  if (command?.type !== "simple" || others.length > 0 || command.words.length !== 1) return undefined;
  const [redirect, ...more] = command.redirects;
  const text = redirect?.heredoc?.body;
  if (command.words[0].text !== "cat" || !text || more.length > 0 || redirect.fd) return undefined;
  if (!text.parts.every((part) => part.type === "quoted")) return undefined;
  const output = text.parts.map(({ value }) => value).join("");
  let end = output.length;
  while (output[end - 1] === "\n") end--;
  return output.slice(0, end);
}
