import type { Bytes } from "../../base/bytes.ts";
import { andThen, lazy, type Maybe } from "../../base/maybe.ts";
import { parseQuotedText } from "../../syntax/index.ts";
import type { Context } from "./context.ts";
import { oneLevelDeeper } from "./context.ts";
import { parseAtRunTime } from "./lookup.ts";

const loadEscapes = lazy(() => import("./prompt-escapes.ts"));

/** PS4, and `${x@P}`. */
export function expandPrompt(context: Context, prompt: Bytes): Maybe<Bytes> {
  if (!prompt.includes("\\")) return expandVariables(context, prompt);
  return andThen(loadEscapes(), ({ decodePrompt }) => expandVariables(context, decodePrompt(context.state, prompt)));
}

function expandVariables(context: Context, text: Bytes): Maybe<Bytes> {
  if (!context.state.options.promptvars || !/[$`\\]/.test(text)) return text;
  const word = parseAtRunTime(() => parseQuotedText(text));
  return oneLevelDeeper(context, () => context.words.compileString(word, true)(context));
}
