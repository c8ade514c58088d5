import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Match } from "../../pattern/regex.ts";
import { PIECE_SIZE } from "../shared/convert.ts";
import { expandInPieces, expandWithCase } from "./case-conversion.ts";
import type { Editor } from "./editor.ts";
import type { ReplacementPart, Substitution } from "./script.ts";

const MATCHES_PER_TICK = 256;

export function compileSubstitution(editor: Editor, substitution: Substitution): () => Maybe<void> {
  const { process } = editor;
  const { regex, replacement, global, occurrence } = substitution;
  const changesCase = replacement.some((part) => typeof part === "object");
  const expand = changesCase ? expandWithCase : expandPlain;
  const template = global && occurrence === 1 ? asTemplate(replacement, regex?.groupCount ?? 0) : undefined;
  const finish = compileFlags(editor, substitution);

  /** Goes on from `matches[first]`, with `done` standing for the pattern space up to the end of the match before. */
  const replace = (matches: readonly Match[], first: number, done: Bytes): Maybe<void> => {
    const { pattern } = editor;
    const stop = Math.min(matches.length, first + MATCHES_PER_TICK);
    let result = done;
    let at = first === occurrence - 1 ? 0 : matches[first - 1].end;
    for (let index = first; index < stop; index++) {
      result += pattern.slice(at, matches[index].start) + expand(replacement, matches[index]);
      at = matches[index].end;
    }
    process.system.memory.requireValue(result.length + pattern.length - at);
    if (stop < matches.length)
      return Promise.resolve(process.tick(MATCHES_PER_TICK)).then(() => replace(matches, stop, result));
    editor.pattern = result + pattern.slice(at);
    return finish();
  };
  const replaceInPieces = async (matches: readonly Match[]): Promise<void> => {
    const { pattern } = editor;
    let result = "";
    let at = 0;
    for (const match of matches.slice(occurrence - 1)) {
      result += pattern.slice(at, match.start) + (await expandInPieces(process, replacement, match));
      at = match.end;
      process.system.memory.requireValue(result.length + pattern.length - at);
      await process.tick(1 + ((match.end - match.start) >> 4));
    }
    editor.pattern = result + pattern.slice(at);
    return finish();
  };
  const replaceAll = (matches: readonly Match[]): Maybe<void> => {
    if (matches.length < occurrence) return;
    return changesCase && editor.pattern.length > PIECE_SIZE
      ? replaceInPieces(matches)
      : replace(matches, occurrence - 1, "");
  };
  const replaceFirst = (match: Match | undefined): Maybe<void> => match && replaceAll([match]);
  const finishIfMatched = (matched: boolean): Maybe<void> => (matched ? finish() : undefined);

  return () => {
    const compiled = editor.use(regex);
    if (!global && occurrence === 1) return andThen(compiled.exec(process, editor.pattern), replaceFirst);
    const replaced = template === undefined ? undefined : compiled.tryReplaceAll(editor.pattern, template);
    if (replaced === undefined)
      return andThen(compiled.all(process, editor.pattern, global ? Infinity : occurrence), replaceAll);
    // An unchanged text does not tell whether there was a match.
    if (replaced === editor.pattern) return andThen(compiled.test(process, replaced), finishIfMatched);
    editor.pattern = replaced;
    return finish() ?? process.tick(16);
  };
}

/** What follows a substitution that was made. */
function compileFlags(
  editor: Editor,
  { print, evaluate, printsBeforeEvaluating, file }: Substitution,
): () => Maybe<void> {
  const actions: (() => Maybe<void>)[] = [];
  if (evaluate) actions.push(() => editor.evaluate());
  if (print) actions[printsBeforeEvaluating ? "unshift" : "push"](() => editor.print());
  if (file !== undefined) actions.push(() => editor.print(editor.files.get(file)));
  const note = (): void => {
    editor.substituted = true;
  };
  return actions.reduce((before, action) => () => andThen(before(), action), note);
}

/** The replacement as `String.replace` takes it, if it can be put so. */
export function asTemplate(parts: readonly ReplacementPart[], groupCount: number): Bytes | undefined {
  let template = "";
  for (const part of parts) {
    if (typeof part === "string") template += part.replaceAll("$", "$$$$");
    else if (typeof part === "number" && part <= groupCount) template += part === 0 ? "$&" : `$0${part}`;
    else return undefined;
  }
  return template;
}

function expandPlain(parts: readonly ReplacementPart[], match: Match): Bytes {
  let result = "";
  for (const part of parts) result += typeof part === "number" ? (match.group(part) ?? "") : part;
  return result;
}
