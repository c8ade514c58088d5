import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { launch, type SpawnOptions } from "../../kernel/gate.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";

/** A running program, and the near end of a pipe to or from it. */
export interface Filter {
  readonly file: OpenFile;
  /** Closes the pipe, and gives the program's status. */
  finish(): Maybe<number>;
}

/** Starts a program with a pipe for its stdin or its stdout. */
export function startFilter(
  process: Process,
  argv: readonly Bytes[],
  piped: "stdin" | "stdout",
  options: SpawnOptions = {},
): Filter {
  const { reader, writer } = createPipe();
  const [far, near] = (piped === "stdin" ? [reader, writer] : [writer, reader]).map((end) => process.own(end));
  const child = launch(process, argv, { ...options, [piped]: far });
  process.disown(far);
  return {
    file: near,
    finish() {
      process.disown(near);
      return process.waitFor(child);
    },
  };
}
