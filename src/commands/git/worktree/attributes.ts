// What .gitattributes and core.autocrlf say about line endings, binary files and filters.

import type { Bytes } from "../../../base/bytes.ts";
import { parseIgnoreFile, type Rule } from "../../shared/ignore-rules.ts";
import { unsupported } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { readIfPresent } from "../store/files.ts";
import { parentsOf } from "../store/trees.ts";
import { cut, isBinary } from "../text.ts";

interface Line {
  readonly rule: Rule;
  readonly words: Bytes[];
}

export class Attributes {
  readonly #repo: Repository;
  readonly #files = new Map<Bytes, Line[]>();

  constructor(repo: Repository) {
    this.#repo = repo;
  }

  /** Call it when a `.gitattributes` has been written. */
  forget(): void {
    this.#files.clear();
  }

  async #read(file: Bytes): Promise<Line[]> {
    const lines = ((await readIfPresent(this.#repo.fs, file)) ?? "").split("\n").flatMap((line) => {
      const [pattern = "", ...words] = line.replace(/[ \t]binary\b/, " -text -diff").match(/[^ \t\r]+/g) ?? [];
      return parseIgnoreFile(pattern, false).map((rule) => ({ rule, words }));
    });
    this.#files.set(file, lines);
    return lines;
  }

  async of(path: Bytes): Promise<Map<Bytes, Bytes | boolean>> {
    const values = new Map<Bytes, Bytes | boolean>();
    if (!this.#repo.workTree) return values;
    for (const [depth, directory] of ["", ...parentsOf(path)].entries()) {
      const file = `${this.#repo.pathOf(directory)}/.gitattributes`;
      for (const { rule, words } of this.#files.get(file) ?? (await this.#read(file))) {
        if (!rule.matches(path.split("/").slice(depth), false)) continue;
        for (const [name, value] of words.map((word) => cut(word, "=")))
          values.set(name.replace(/^[-!]/, ""), value ?? !/^[-!]/.test(name));
      }
    }
    return values;
  }

  /** The line ending that the file has in the work tree, if it is text that the repository keeps with LF. */
  async #ending(path: Bytes, data: Bytes): Promise<{ crlf: boolean; guessed: boolean } | undefined> {
    const values = await this.of(path);
    const setting = this.#repo.config.get("core.autocrlf") ?? "false";
    const text = values.get("text") ?? (values.has("eol") || (setting !== "false" && "auto"));
    if (!text || (text === "auto" && isBinary(data))) return undefined;
    return { crlf: values.has("eol") ? values.get("eol") === "crlf" : setting === "true", guessed: text === "auto" };
  }

  /** A file's content as the repository keeps it. `staged` gives what it has now. */
  async toStored(path: Bytes, data: Bytes, staged: () => Promise<Bytes>): Promise<Bytes> {
    const ending = data.includes("\r\n") ? await this.#ending(path, data) : undefined;
    return !ending || (ending.guessed && (await staged()).includes("\r\n")) ? data : data.replaceAll("\r\n", "\n");
  }

  async toWorking(path: Bytes, data: Bytes): Promise<Bytes> {
    const ending = await this.#ending(path, data);
    return ending?.crlf && !(ending.guessed && data.includes("\r")) ? data.replace(/\r?\n/g, "\r\n") : data;
  }

  /** Without its filter, a file such as one of LFS would be stored in the wrong form. */
  async requireNoFilter(path: Bytes): Promise<void> {
    const filter = (await this.of(path)).get("filter");
    if (filter === "lfs" || this.#repo.config.get(`filter.${filter}.clean`))
      throw unsupported(`the filter '${filter}' (for ${path})`);
  }
}
