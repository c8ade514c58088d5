import type { Bytes } from "../../base/bytes.ts";
import { attempt, type Maybe } from "../../base/maybe.ts";
import { hasCode } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { commit, openDraft } from "../shared/draft.ts";
import { explain } from "../shared/failures.ts";
import { startFilter } from "../shared/filter.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";

export interface Suffixes {
  readonly alphabet: string;
  readonly length: number;
  readonly start: number;
  /** Whether they grow longer when they run out, in a way that keeps their order. */
  readonly widen: boolean;
}

export function* suffixes({ alphabet, length, start, widen }: Suffixes): Generator<Bytes, never> {
  const base = alphabet.length;
  for (let lead = "", digits = length; ; lead += alphabet[base - 1], digits++) {
    const end = widen ? (base - 1) * base ** (digits - 1) : base ** digits;
    for (let number = start; number < end; number++) {
      yield lead +
        number
          .toString(base)
          .padStart(digits, "0")
          .replace(/./g, (digit) => alphabet[Number.parseInt(digit, base)]);
    }
    if (!widen) throw new Failure("output file suffixes exhausted");
  }
}

/** Where one piece of the input goes. */
export interface Piece {
  write(data: Bytes): Maybe<void>;
  close(): Promise<void>;
}

export async function filePiece(process: Process, name: Bytes, verbose: boolean): Promise<Piece> {
  if (verbose) await process.stdout.write(`creating file ${quoteName(name)}\n`);
  const output = await explain(openDraft(process, name), quoteIfNeeded(name));
  return { write: (data) => output.write(data), close: () => commit(output) };
}

/** Feeds the piece to a shell command, which finds the name in `$FILE`. */
export async function filterPiece(process: Process, name: Bytes, verbose: boolean, command: Bytes): Promise<Piece> {
  if (verbose) await process.stdout.write(`executing with FILE=${quoteIfNeeded(name)}\n`);
  const filter = startFilter(process, ["bash", "-c", command], "stdin", {
    env: new Map(process.env).set("FILE", name),
  });
  process.setDisposition("PIPE", () => {});
  // A command that stops reading early does not stop the split.
  const ignoreClosed = (error: unknown): void => {
    if (!hasCode(error, "EPIPE")) throw error;
  };
  return {
    write: (data) => attempt(() => process.writeTo(filter.file, data), ignoreClosed),
    async close() {
      const status = await filter.finish();
      if (status !== 0)
        throw new Failure(`with FILE=${quoteIfNeeded(name)}, exit ${status} from command: ${command}`, status);
    },
  };
}
