const TOKEN =
  /[ \t\n\r]*("(?:[^"\\\0- ]| |\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|[\s\S]|$)/y;
const SCALAR = /^("[\s\S]|-?\d|true|false|null)/;
const CONTEXT = 10;

/** Says what is wrong with text that is not JSON, in the words of Node 20. */
function explain(text: string): string {
  let [token, at] = ["", 0];
  TOKEN.lastIndex = 0;
  const next = (): string => {
    token = TOKEN.exec(text)?.[1] ?? "";
    at = TOKEN.lastIndex - token.length;
    return token;
  };
  const expected = (what: string): string => `${what} in JSON at position ${at}`;
  const badString = (): string => {
    at += /^"(?:[^"\\\0- ]| |\\["\\/bfnrtu])*/.exec(text.slice(at))?.[0].length ?? 0;
    if (at >= text.length) return expected("Unterminated string");
    if (text[at] !== "\\") return expected("Bad control character in string literal");
    at++;
    return expected("Bad escaped character");
  };
  const unexpected = (): string => {
    if (token === '"') return badString();
    const word = ["true", "false", "null"].find((word) => word[0] === token) ?? "";
    for (let index = 0; index < word.length && text[at] === word[index]; index++) at++;
    if (at >= text.length) return "Unexpected end of JSON input";
    if (["undefined", "NaN", "Infinity", "[object Object]"].includes(text)) return `"${text}" is not valid JSON`;
    const isShort = text.length <= 2 * CONTEXT;
    const [from, to] = isShort ? [0, text.length] : [Math.max(0, at - CONTEXT), at + CONTEXT];
    const shown = `${!isShort && at >= CONTEXT ? "..." : ""}"${text.slice(from, to)}"${to < text.length ? "..." : ""}`;
    return `Unexpected token '${text[at]}', ${shown} is not valid JSON`;
  };
  const member = (isFirst: boolean): string | undefined => {
    if (token === '"') return badString();
    if (token[0] !== '"')
      return expected(isFirst ? "Expected property name or '}'" : "Expected double-quoted property name");
    if (next() !== ":") return expected("Expected ':' after property name");
    next();
    return value();
  };
  const value = (): string | undefined => {
    if (token !== "{" && token !== "[") return SCALAR.test(token) ? undefined : unexpected();
    const close = token === "{" ? "}" : "]";
    if (next() === close) return undefined;
    for (let isFirst = true; ; isFirst = false, next()) {
      const fault = close === "}" ? member(isFirst) : value();
      if (fault || next() === close) return fault;
      if ((token as string) !== ",")
        return expected(`Expected ',' or '${close}' after ${close === "}" ? "property value" : "array element"}`);
    }
  };
  next();
  const fault = value();
  next();
  return fault ?? `Unexpected non-whitespace character after JSON at position ${at}`;
}

const parseJson = JSON.parse;

JSON.parse = function parse(text, reviver) {
  try {
    return parseJson(text, reviver);
  } catch (error) {
    throw error instanceof SyntaxError && !reviver ? new SyntaxError(explain(String(text))) : error;
  }
};
