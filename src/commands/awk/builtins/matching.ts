import type { Bytes } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import type { Match, Regex } from "../../../pattern/regex.ts";
import { all, type Code, map } from "../compile/code.ts";
import type { Builtin } from "../compile/expressions.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { countedLoop, SLICE } from "../runtime/slices.ts";
import type { AwkArray, Slot } from "../runtime/storage.ts";
import { StrNum, toNumber } from "../runtime/values.ts";
import { isAssignable, WHOLE_RECORD } from "../syntax/ast.ts";
import { type Builtins, optionalArray } from "./define.ts";

/** Literal text, and the numbers of the groups that go between. */
type Template = readonly (Bytes | number)[];

/** For sub and gsub, a backslash is special only on the way to an ampersand. */
function subTemplate(replacement: Bytes): Template {
  return replacement.split(/(\\\\\\&|\\\\\\\\|\\\\(?=&)|\\&|&)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part === "&" ? 0 : part.replace(/\\(.)/g, "$1");
  });
}

function gensubTemplate(replacement: Bytes): Template {
  return replacement.split(/(\\.|&)/s).map((part, index) => {
    if (index % 2 === 0) return part;
    return part === "&" ? 0 : /\d/.test(part) ? Number(part[1]) : part[1];
  });
}

function replace(runtime: Runtime, text: Bytes, matches: readonly Match[], template: Template): Maybe<Bytes> {
  let result = "";
  let from = 0;
  const built = countedLoop(runtime.process, matches.length, (index) => {
    const match = matches[index];
    result += text.slice(from, match.start);
    for (const part of template) result += typeof part === "string" ? part : (match.group(part) ?? "");
    from = match.end;
    runtime.checked(result);
  });
  return andThen(built, () => result + text.slice(from));
}

/** Gives `text` as it is if V8 cannot do that. */
function replaceAtOnce(runtime: Runtime, regex: Regex, text: Bytes, template: Template): Bytes {
  const [only] = template;
  if (template.length !== 1 || typeof only !== "string" || only.includes("$") || text.length > SLICE) return text;
  runtime.reserve(text.length * (8 + only.length));
  return regex.tryReplaceAll(text, only) ?? text;
}

function firstMatch(runtime: Runtime, regex: Regex, text: Bytes): Maybe<Match[]> {
  return andThen(regex.exec(runtime.process, text), (match) => (match ? [match] : []));
}

/** Parses a replacement again only when it changes. */
function templateOf(replacement: Code<Bytes>, parse: (replacement: Bytes) => Template): Code<Template> {
  let source = "";
  let template = parse(source);
  return map(replacement, (text) => {
    if (text !== source) template = parse(text);
    source = text;
    return template;
  });
}

function substitution(everywhere: boolean): Builtin {
  return {
    arity: [2, 3],
    compile([pattern, replacement, target = WHOLE_RECORD], compiler, runtime, unused) {
      const place: Code<Slot> = isAssignable(target)
        ? compiler.slot(target)
        : map(compiler.value(target), (value) => ({ get: () => value, set: () => {} }));
      const args = all([compiler.regex(pattern), templateOf(compiler.text(replacement), subTemplate), place]);
      return map(args, ([regex, template, slot]) => {
        const text = runtime.text(slot.get());
        // In one step the matches are not counted, and an unchanged text does not tell whether there was one.
        const replaced = everywhere && unused ? replaceAtOnce(runtime, regex, text, template) : text;
        if (replaced !== text) {
          slot.set(replaced);
          return 1;
        }
        return andThen(everywhere ? regex.all(runtime.process, text) : firstMatch(runtime, regex, text), (matches) => {
          if (matches.length === 0) return 0;
          return andThen(replace(runtime, text, matches, template), (result) => {
            slot.set(result);
            return matches.length;
          });
        });
      });
    },
  };
}

const gensub: Builtin = {
  arity: [3, 4],
  compile([pattern, replacement, how, target = WHOLE_RECORD], compiler, runtime) {
    const template = templateOf(compiler.text(replacement), gensubTemplate);
    const wanted = map(compiler.text(how), (text): Maybe<number | "all"> => {
      if (/^g/i.test(text)) return "all";
      const nth = Math.trunc(toNumber(text));
      return nth >= 1 ? nth : andThen(runtime.warn(`gensub: third argument \`${text}' treated as 1`), () => 1);
    });
    return map(all([compiler.regex(pattern), template, wanted, compiler.text(target)]), ([regex, parts, nth, text]) =>
      andThen(nth === 1 ? firstMatch(runtime, regex, text) : regex.all(runtime.process, text), (matches) =>
        replace(runtime, text, nth === "all" ? matches : matches.slice(nth - 1, nth), parts),
      ),
    );
  },
};

/** The position of a span, from 1, and its length, both in characters. */
function measure({ characters }: Runtime, text: Bytes, start: number, end: number): [number, number] {
  return [characters.count(text.slice(0, start)) + 1, characters.count(text.slice(start, end))];
}

function storeGroups(runtime: Runtime, array: AwkArray, text: Bytes, match: Match, groupCount: number): void {
  for (let group = 0; group <= groupCount; group++) {
    const span = match.span(group);
    if (!span) continue;
    const [start, length] = measure(runtime, text, span[0], span[1]);
    array.cell(group).set(new StrNum(text.slice(span[0], span[1])));
    array.cell(`${group}${runtime.subscriptSeparator}start`).set(start);
    array.cell(`${group}${runtime.subscriptSeparator}length`).set(length);
  }
}

const match: Builtin = {
  arity: [2, 3],
  compile([subject, pattern, groups], compiler, runtime) {
    const args = all([
      compiler.text(subject),
      compiler.regex(pattern),
      optionalArray(compiler, groups, "match: third"),
    ]);
    const [startVariable, lengthVariable] = [runtime.global("RSTART"), runtime.global("RLENGTH")];
    return map(args, ([text, regex, array]) =>
      andThen(regex.exec(runtime.process, text), (found) => {
        array?.clear();
        if (array && found) storeGroups(runtime, array, text, found, regex.groupCount);
        const [start, length] = found ? measure(runtime, text, found.start, found.end) : [0, -1];
        startVariable.set(start);
        lengthVariable.set(length);
        return start;
      }),
    );
  },
};

export const MATCHING_FUNCTIONS: Builtins = { sub: substitution(false), gsub: substitution(true), gensub, match };
