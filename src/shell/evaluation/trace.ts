import { type Bytes, charLength } from "../../base/bytes.ts";
import { andThen, attempt, ensure, type Maybe } from "../../base/maybe.ts";
import { hasMetacharacters, quoteSingle } from "../../format/quoting.ts";
import { systemError } from "../../kernel/errno.ts";
import { smallNatural } from "../arithmetic/integer.ts";
import { ShellError } from "../errors.ts";
import { joinInBatches } from "../expansion/batches.ts";
import { expandPrompt } from "../expansion/prompt.ts";
import { quoteIfNeeded } from "../state/describe.ts";
import type { Shell } from "./shell.ts";

/** Prints one line of `set -x`, if that is on. */
export function trace(shell: Shell, text: Bytes): Maybe<void> {
  if (!shell.state.options.xtrace) return;
  return andThen(tracePrefix(shell), (prefix) => {
    const { process, state } = shell;
    const fd = smallNatural(state.variables.text("BASH_XTRACEFD") ?? "");
    return attempt(
      () => process.write(process.fds.find(fd) ? fd : 2, `${prefix}${text}\n`),
      (error) => void systemError(error),
    );
  });
}

export function traceWords(shell: Shell, words: readonly Bytes[]): Maybe<void> {
  if (shell.state.options.xtrace) return andThen(joinInBatches(shell, quoteWords(words)), (text) => trace(shell, text));
}

function* quoteWords(words: readonly Bytes[]): Iterable<Bytes> {
  for (let at = 0; at < words.length; at++) yield (at > 0 ? " " : "") + (quoteForTrace(words[at]) || "''");
}

export function quoteForTrace(text: Bytes): Bytes {
  return hasMetacharacters(text) ? quoteSingle(text) : quoteIfNeeded(text);
}

function tracePrefix(shell: Shell): Maybe<Bytes> {
  const { state, substitutionStatus } = shell;
  const { options, status } = state;
  const prompt = state.variables.text("PS4") ?? "";
  const keepAsWritten = (error: unknown): Bytes => {
    if (!(error instanceof ShellError)) throw error;
    shell.report(error);
    return prompt;
  };
  if (/[$`]/.test(prompt)) state.setOption("xtrace", false);
  const expanded = ensure(
    () => attempt(() => expandPrompt(shell, prompt), keepAsWritten),
    () => {
      state.options = options;
      state.status = status;
      shell.substitutionStatus = substitutionStatus;
    },
  );
  return andThen(expanded, (text) => text.slice(0, charLength(text, 0)).repeat(shell.traceLevel - 1) + text);
}
