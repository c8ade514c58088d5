import type { Bytes } from "../../base/bytes.ts";
import type { Regex } from "../../pattern/regex.ts";

/** A regex that is undefined stands for the one used last. */
export type Address =
  | { readonly kind: "line" | "following" | "multiple"; readonly number: number }
  | { readonly kind: "step"; readonly number: number; readonly step: number }
  | { readonly kind: "last" }
  | { readonly kind: "regex"; readonly regex: Regex | undefined };

/** Text, a group, or one of `\L`, `\U`, `\E`, `\l` and `\u`. */
export type ReplacementPart = Bytes | number | { readonly convert: string };

export interface Substitution {
  readonly regex: Regex | undefined;
  readonly replacement: readonly ReplacementPart[];
  readonly global: boolean;
  readonly occurrence: number;
  readonly print: boolean;
  readonly evaluate: boolean;
  readonly printsBeforeEvaluating: boolean;
  readonly file: Bytes | undefined;
}

export interface Statement {
  /** The command's letter. */
  readonly name: string;
  readonly from: Address | undefined;
  readonly to: Address | undefined;
  readonly negated: boolean;
  /** Text to add, a label, a file name or a shell command. */
  text: Bytes;
  /** An exit code, or a line length. */
  number: number | undefined;
  /** Where a branch goes, or where a block ends. */
  target: number;
  substitution: Substitution | undefined;
  translation: ReadonlyMap<Bytes, Bytes> | undefined;
}

/** What one -e or -f gave. */
export interface ScriptPiece {
  readonly text: Bytes;
  readonly file?: Bytes;
}

export interface Dialect {
  readonly extended: boolean;
  readonly separator: Bytes;
  readonly sandbox: boolean;
  /** Characters are bytes, as in the C locale. */
  readonly bytes: boolean;
}
