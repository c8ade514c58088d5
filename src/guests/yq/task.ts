import type { Bytes } from "../../base/bytes.ts";

export type InputFormat = "yaml" | "json" | "csv" | "tsv" | "props" | "toml" | "xml";
export type OutputFormat = InputFormat | "shell";

/** A command line of yq, as its worker gets it. */
export interface Task {
  readonly expression: Bytes;
  /** "-" is standard input. With none, the expression runs once on null. */
  readonly files: readonly Bytes[];
  /** Whether the expression sees all documents at once, and not each in turn. */
  readonly together: boolean;
  /** Gives, for each result, the name of a file to write it to. */
  readonly split: Bytes | undefined;
  readonly input: InputFormat;
  readonly output: OutputFormat;
  readonly pretty: boolean;
  readonly indent: number;
  /** Whether a scalar is printed as its bare text. */
  readonly unwrap: boolean;
  readonly separators: boolean;
  readonly terminator: string;
  readonly exitStatus: boolean;
  readonly frontMatter: "extract" | "process" | undefined;
}
