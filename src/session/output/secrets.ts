import { type Bytes, decode, encode, incompleteTail, type Text } from "../../base/bytes.ts";

const MASK = "***";
const ROW_BREAK = String.raw`(?:[ |\u2502\\]{0,200}\n[ |\u2502]{0,200})?`;

function escapeLiteral(value: string): string {
  return value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Finds any of the values. It tries the longest first, so that a secret which holds another is found whole. */
export function literalsPattern(values: readonly Bytes[]): RegExp | undefined {
  const literals = values.toSorted((a, b) => b.length - a.length).map(escapeLiteral);
  return literals.length > 0 ? new RegExp(literals.join("|"), "g") : undefined;
}

/** Hides known values. */
export class Secrets {
  readonly #values: readonly Bytes[];
  readonly #pattern: RegExp | undefined;
  readonly #splitPattern: RegExp | undefined;

  constructor(values: readonly Bytes[]) {
    // A terminal puts a carriage return before each newline.
    const forms = new Set(values.flatMap((value) => [value, value.replaceAll("\n", "\r\n")]));
    this.#values = [...forms].filter((value) => value !== "").sort((a, b) => b.length - a.length);
    this.#pattern = literalsPattern(this.#values);
    const split = this.#values.map((value) => value.match(/[^ \t\n]+/g)?.join("\0") ?? value);
    this.#splitPattern = literalsPattern([...this.#values, ...split]);
  }

  get isEmpty(): boolean {
    return this.#pattern === undefined;
  }

  maskText(text: Text): Text {
    return this.#pattern ? decode(this.mask(encode(text))) : text;
  }

  /** For a screen, on which a program may have broken a secret across rows, and padded or framed each of them. */
  maskAcrossLines(text: Text): Text {
    const spread = (value: Bytes): string =>
      Array.from(decode(value).replace(/\r?\n/g, ""), escapeLiteral).join(ROW_BREAK);
    return this.#values
      .map(spread)
      .filter((source) => source !== "")
      .reduce((masked, source) => masked.replace(new RegExp(source, "g"), MASK), text);
  }

  /** For a command's words, among which the shell may have split a secret at its blanks. */
  maskWords(words: readonly Bytes[]): readonly Bytes[] {
    if (!this.#splitPattern) return words;
    return words.join("\0").replace(this.#splitPattern, MASK).split("\0");
  }

  /** For a URL's path, in which a secret may be percent-encoded. A path that holds one is given decoded. */
  maskPath(path: Text): Text {
    const plain = encode(path).replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    const masked = this.mask(plain);
    return masked === plain ? path : decode(masked);
  }

  mask(data: Bytes): Bytes {
    return this.#pattern ? data.replace(this.#pattern, MASK) : data;
  }

  /** How much of `data` can be masked and shown now: all but an end that may turn out to begin a secret. */
  settledLength(data: Bytes): number {
    if (!this.#pattern) return data.length;
    let end = data.length;
    for (let at = Math.max(0, end - this.#values[0].length + 1); at < end; at++) {
      const tail = data.slice(at);
      if (this.#values.some((value) => value.length > tail.length && value.startsWith(tail))) end = at;
    }
    if (end === data.length) return end;
    // The cut must not fall within a secret that is complete.
    for (const { index, 0: secret } of data.matchAll(this.#pattern)) {
      if (index < end && index + secret.length > end) return index;
    }
    return end;
  }
}

/** One stream of output. It holds back what must not be split between chunks: a secret, or a character. */
export class StreamMask {
  readonly #secrets: Secrets;
  #held: Bytes = "";

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  push(data: Bytes): Bytes {
    const all = this.#held + data;
    const settled = Math.min(this.#secrets.settledLength(all), all.length - incompleteTail(all));
    this.#held = all.slice(settled);
    return this.#secrets.mask(all.slice(0, settled));
  }

  flush(): Bytes {
    const rest = this.#held;
    this.#held = "";
    return this.#secrets.mask(rest);
  }
}
