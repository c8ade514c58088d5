import { type Bytes, charLength, decodeLossless, encodeLossless, isAscii } from "../../../kernel/bytes.ts";
import { andThen, type Maybe } from "../../../kernel/maybe.ts";
import type { Match } from "../../../pattern/regex.ts";
import type { Editor } from "./editor.ts";
import type { ReplacementPart, Substitution } from "./script.ts";

const MATCHES_PER_TICK = 256;

export function compileSubstitution(editor: Editor, substitution: Substitution): () => Maybe<void> {
  const { process } = editor;
  const { regex, replacement, global, occurrence } = substitution;
  const expand = replacement.some((part) => typeof part === "object") ? expandWithCase : expandPlain;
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
  const replaceAll = (matches: readonly Match[]): Maybe<void> => {
    if (matches.length >= occurrence) return replace(matches, occurrence - 1, "");
  };
  const replaceFirst = (match: Match | undefined): Maybe<void> => match && replace([match], 0, "");

  return () => {
    const compiled = editor.use(regex);
    if (!global && occurrence === 1) return andThen(compiled.exec(process, editor.pattern), replaceFirst);
    // An unchanged text does not tell whether there was a match, so that case takes the long way too.
    const replaced = template === undefined ? undefined : compiled.tryReplaceAll(editor.pattern, template);
    if (replaced === undefined || replaced === editor.pattern) {
      return andThen(compiled.all(process, editor.pattern, global ? Infinity : occurrence), replaceAll);
    }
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
function asTemplate(parts: readonly ReplacementPart[], groupCount: number): Bytes | undefined {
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

export function expandWithCase(parts: readonly ReplacementPart[], match: Match): Bytes {
  let result = "";
  let lasting = "E";
  let once: string | undefined;
  for (const part of parts) {
    if (typeof part === "object") {
      if (part.convert === "l" || part.convert === "u") once = part.convert.toUpperCase();
      else [lasting, once] = [part.convert, undefined];
      continue;
    }
    const text = typeof part === "number" ? (match.group(part) ?? "") : part;
    if (text === "") continue;
    const head = once ? charLength(text, 0) : 0;
    result += convertCase(text.slice(0, head), once ?? lasting) + convertCase(text.slice(head), lasting);
    once = undefined;
  }
  return result;
}

function convertCase(text: Bytes, mode: string): Bytes {
  if (mode === "E" || text === "") return text;
  if (isAscii(text)) return mode === "U" ? text.toUpperCase() : text.toLowerCase();
  const convert = (chars: string): string => {
    const converted = mode === "U" ? chars.toUpperCase() : chars.toLowerCase();
    return converted.length === chars.length ? converted : chars;
  };
  return encodeLossless(decodeLossless(text).replace(/[\0-\x7f]+|[^\0-\x7f]/gu, convert));
}
