import type { Bytes } from "../../kernel/bytes.ts";
import { andThen, ensure, lazy, type Maybe } from "../../kernel/maybe.ts";
import { parseQuotedText } from "../../syntax/index.ts";
import type { Context } from "./context.ts";
import { parseAtRunTime } from "./lookup.ts";
import { compileString } from "./word.ts";

const loadEscapes = lazy(() => import("./prompt-escapes.ts"));

/** PS4, and `${x@P}`. */
export function expandPrompt(context: Context, prompt: Bytes): Maybe<Bytes> {
  if (!prompt.includes("\\")) return expandVariables(context, prompt);
  return andThen(loadEscapes(), ({ decodePrompt }) => expandVariables(context, decodePrompt(context.state, prompt)));
}

function expandVariables(context: Context, text: Bytes): Maybe<Bytes> {
  const { state, process } = context;
  if (!state.options.promptvars || !/[$`\\]/.test(text)) return text;
  // A prompt may expand itself.
  process.budget.checkDepth(process.depth + 1);
  process.depth++;
  return ensure(
    () =>
      compileString(
        parseAtRunTime(() => parseQuotedText(text)),
        true,
      )(context),
    () => process.depth--,
  );
}
