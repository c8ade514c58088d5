import type { Splitter } from "./splitters.ts";

const QUOTE = 0x22;
const COMMA = 0x2c;

/** Splits at commas outside quotes. A quoted field ends at a quote before a comma or the end; an unclosed one takes the rest. */
export const byCsv: Splitter = (fields, wanted) => {
  const { text } = fields;
  while (!fields.done && fields.count < wanted) {
    if (fields.at === text.length || text.charCodeAt(fields.at) !== QUOTE) {
      const comma = text.indexOf(",", fields.at);
      fields.addBefore(comma, comma + 1);
      continue;
    }
    let quote = text.indexOf('"', ++fields.at);
    while (quote >= 0 && quote + 1 < text.length && text.charCodeAt(quote + 1) !== COMMA) {
      quote = text.indexOf('"', quote + (text.charCodeAt(quote + 1) === QUOTE ? 2 : 1));
    }
    fields.hasQuotes = true;
    fields.addBefore(quote, quote + 2);
    fields.done ||= quote + 1 === text.length;
  }
};
