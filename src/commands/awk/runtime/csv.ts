import type { Splitter } from "./splitters.ts";

/** A quoted field ends at a quote that stands before a comma or the end. An unclosed one takes the rest. */
const FIELD = /"((?:[^"]+|""|"(?!,|$))*)"?|[^,]*/y;

/** Splits at commas outside quotes. The text is replaced by the unquoted fields, so that their bounds can point into it. */
export const byCsv: Splitter = (fields) => {
  const { text } = fields;
  let unquoted = "";
  for (let at = 0; at <= text.length; at = FIELD.lastIndex + 1) {
    FIELD.lastIndex = at;
    const [whole, quoted] = FIELD.exec(text) ?? [""];
    const field = quoted?.replaceAll('""', '"') ?? whole;
    fields.add(unquoted.length, unquoted.length + field.length);
    unquoted += `${field},`;
  }
  fields.text = unquoted.slice(0, -1);
  fields.done = true;
};
