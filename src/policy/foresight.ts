import type { Bytes } from "../base/bytes.ts";
import { isKnown, known, type Operand, textsOf } from "./operand.ts";
import { isSecretName } from "./rules/secrets.ts";

/** A relative path that stays below the directory, keeps out of dot files, and cannot pass for an option. */
const PLAIN_VALUE = /^(?:\.\/)?[^-./\s~*?[][^*?[]*$/;
const LEADING_VARIABLE = /^\$(?:(\w+)|\{(\w+)\})(.*)/s;
/** The parameters that bash sets to numbers. */
const NUMBER = /^\$(?:[!?$#]|RANDOM)$/;

/**
 * Notes the paths that only the gate can judge. The gate ends a run that it refuses, so a script that both changes
 * something and has such a path is asked about beforehand. A variable that only ever holds plain names is no risk.
 */
export class Foresight {
  /** For each variable, how many of its assignments are not known to be plain. */
  readonly #unknownValues = new Map<Bytes, number>();
  /** The variables that were last set to `$!`. */
  readonly #ownPids = new Set<Bytes>();
  /** For each variable, the values of its last assignment that are spelled out and are not plain. */
  readonly #spelledValues = new Map<Bytes, Bytes[]>();
  readonly #paths: { text: Bytes; shown: Bytes }[] = [];
  readonly #writers = new Set<Bytes>();

  /** Whether anything so far may have changed files. */
  get wrote(): boolean {
    return this.#writers.size > 0;
  }

  writes(shown: Bytes): void {
    this.#writers.add(shown);
  }

  assigned(name: Bytes): void {
    this.#unknownValues.set(name, (this.#unknownValues.get(name) ?? 0) + 1);
    this.#ownPids.delete(name);
    this.#spelledValues.delete(name);
  }

  /** Gives the values of an assignment that was noted. */
  values(name: Bytes, values: readonly Operand[]): void {
    if (values.every(isPlain)) this.#unknownValues.set(name, (this.#unknownValues.get(name) ?? 0) - 1);
    if (values.length === 1 && this.isOwnPid(values[0])) this.#ownPids.add(name);
    this.#spelledValues.set(name, textsOf(values.filter((value) => isKnown(value) && !isPlain(value))));
  }

  /** The paths that an operand such as `$dir/x` will stand for, where the script spells out what `dir` holds. */
  likelyPaths({ kind, text }: Operand): Operand[] {
    const [, bare, braced, rest] = (kind === "deferred" && LEADING_VARIABLE.exec(text)) || [];
    // Of a path with a second expansion, only the directory before that is known.
    const tail = rest?.replace(/[^/]*\$.*/s, "");
    return (this.#spelledValues.get(bare ?? braced) ?? []).map((value) => known(value + tail));
  }

  /** Whether the word is the id of a process that the script started. */
  isOwnPid({ kind, text }: Operand): boolean {
    return kind !== "known" && (text === "$!" || this.#ownPids.has(/^\$\{?(\w+)\}?$/.exec(text)?.[1] ?? ""));
  }

  /** Only an expansion at the start of a path is likely to lead outside. */
  path(operand: Operand, shown: Bytes): void {
    const { kind, text } = operand;
    if (kind === "deferred" && text.startsWith("$") && !isPlain(operand)) this.#paths.push({ text, shown });
  }

  /** The first command that the gate may refuse after something has been changed. */
  get doubt(): Bytes | undefined {
    return this.#paths.find(({ text, shown }) => {
      const variable = /^\$\{?(\w+)/.exec(text)?.[1];
      // A variable may change with each turn of a loop, so even the only command that writes can be stopped half way.
      if (variable !== undefined) return this.wrote && this.#unknownValues.get(variable) !== 0;
      return this.#writers.size > (this.#writers.has(shown) ? 1 : 0);
    })?.shown;
  }
}

function isPlain(value: Operand): boolean {
  const { text, predictable = false } = value;
  if (!isKnown(value)) return predictable || NUMBER.test(text);
  return PLAIN_VALUE.test(text) && !/[/\s][./-]/.test(text) && !isSecretName(`/${text}`);
}
