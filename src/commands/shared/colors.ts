import type { Bytes } from "../../base/bytes.ts";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";

const KIND_KEYS: Readonly<Record<FileKind, string>> = {
  file: "fi",
  directory: "di",
  symlink: "ln",
  fifo: "pi",
  socket: "so",
  block: "bd",
  character: "cd",
};

/** The keys that win over a kind's own, best first, each with the mode bits that it needs. */
// biome-ignore format: a table
const MODE_KEYS: Partial<Record<FileKind, [string, number][]>> = {
  file: [["su", 0o4000], ["sg", 0o2000], ["ex", 0o100], ["ex", 0o10], ["ex", 0o1]],
  directory: [["tw", 0o1002], ["ow", 0o2], ["st", 0o1000]],
};

/** The colours of file names, in the syntax of LS_COLORS. */
export class Palette {
  readonly #codes = new Map<Bytes, Bytes>();
  readonly #suffixes: [Bytes, Bytes][] = [];

  constructor(spec: Bytes) {
    for (const item of spec.split(":")) {
      const [key, code = ""] = item.split("=");
      if (key.startsWith("*")) this.#suffixes.unshift([key.slice(1).toLowerCase(), code]);
      else this.#codes.set(key, code);
    }
  }

  /** The code under a key, unless it stands for no colour. */
  code(key: string): Bytes | undefined {
    const code = this.#codes.get(key);
    return code && !/^00?$/.test(code) ? code : undefined;
  }

  codeFor(name: Bytes, { kind, mode }: Pick<Stat, "kind" | "mode">): Bytes | undefined {
    const special = MODE_KEYS[kind]?.find(([key, bits]) => (mode & bits) === bits && this.code(key));
    if (special) return this.code(special[0]);
    const bySuffix = kind === "file" && this.#suffixes.find(([suffix]) => name.toLowerCase().endsWith(suffix));
    return bySuffix ? bySuffix[1] : this.#codes.get(KIND_KEYS[kind]);
  }
}

export function paint(code: Bytes, text: Bytes): Bytes {
  return `\x1b[${code}m${text}\x1b[0m`;
}
