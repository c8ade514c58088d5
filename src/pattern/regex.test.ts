import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "../base/bytes.ts";
import { compileRegex, LineFinder } from "./regex.ts";

/** A process that makes every 64th tick wait, and is stopped after `ticks`. */
function processFor(ticks = Infinity) {
  let count = 0;
  const tick = () => {
    if (++count > ticks) throw new Error("stopped");
    if (count % 64 === 0) return Promise.resolve();
  };
  return { tick, system: { memory: { require() {} } }, budget: { checkDepth() {} } };
}

async function matches(syntax, pattern, subject, options = {}) {
  const regex = compileRegex(encode(pattern), { syntax, ...options });
  const found = await regex.all(processFor(), encode(subject));
  const groups = (match) => Array.from({ length: regex.groupCount + 1 }, (_, index) => match.group(index) ?? "-");
  return decode(found.map((match) => groups(match).join(",")).join(" "));
}

test.each([
  ["basic", "a\\|ab\\|abc", "abcd", "abc"],
  ["extended", "a?(ab)?", "ab", "ab,ab"],
  ["extended", "(a|ab)(c|bcd)(d*)x?", "abcd.", "abcd,a,bcd,"],
  ["extended", "((a)|b)+", "ab", "ab,b,a"],
  ["basic", "\\(.\\)\\1", "abééc", "éé,é"],
  ["basic", "*a^$b", "*a^$b", "*a^$b"],
  ["basic", "\\<[[:alpha:]]*\\>", "naïve 😀 x", "naïve x"],
  ["basic", "b*", "abc", " b "],
  ["awk", "[\\t\\]]\\/", "]/", "]/"],
  ["emacs", "\\(a\\|b\\)+", "ab", "ab,b"],
  ["perl", "a|ab", "ab", "a"],
  ["perl", "k=\\K\\d+", "k=12", "12"],
  ["perl", "(.)=\\K(\\d)(x)?", "é=1 k=2x", "1,é,1,- 2x,k,2,x"],
  ["perl", "a\\K(?:(b)|c)+", "abc", "bc,b"],
  ["rust", "(?-u:\\w+)", "Köln", "K ln"],
  ["perl", '(?<=")(?i)A.*?(?=")', '"ab" "ac"', "ab ac"],
  ["perl", "(?<=a|bc)(.)\\1", "bcxx", "xx,x"],
  ["perl", "\\((?:[^()]++|(?R))*\\)", "f(a(b)c) (", "(a(b)c)"],
  ["rust", "[\\w&&[^a]]+|\\p{Greek}", "abé", "bé"],
])("%s %s on %s", async (syntax, pattern, subject, expected) => {
  expect(await matches(syntax, pattern, subject)).toBe(expected);
});

test.each([
  ["^a[^x]*$", "ab\r|ad"],
  ["[bc][^x]*a", "ca"],
  ["a\\s*c", ""],
  ["^$|d", "|ad"],
])("in a chunk of lines, %s does not cross a line's end", async (pattern, expected) => {
  const finder = new LineFinder(compileRegex(pattern, { syntax: "extended" }), "\n");
  const chunk = `${"x\n".repeat(400)}ab\r\n\nca\nad\n`;
  const lines = [];
  for (let start = await finder.find(processFor(), chunk, 0); start >= 0; ) {
    const end = chunk.indexOf("\n", start);
    lines.push(chunk.slice(start, end));
    start = await finder.find(processFor(), chunk, end + 1);
  }
  expect(lines.join("|")).toBe(expected);
});

test("groups have byte offsets", async () => {
  const match = await compileRegex("(.)x", { syntax: "extended" }).exec(processFor(), encode("😀éx"));
  expect([match.start, match.end, match.span(1)]).toEqual([4, 7, [4, 6]]);
});

test.each([
  ["\\(a", "Unmatched ( or \\("],
  ["[b-a]", "Invalid range end"],
  ["\\1", "Invalid back reference"],
  ["\\(a\\{1000\\}\\)\\{1000\\}", "Regular expression too big"],
])("%s is refused", (pattern, message) => {
  expect(() => compileRegex(pattern, { syntax: "basic" })).toThrow(message);
});

test.each(["(a+)+[bc]", "[a-z]+[0-9]", "(a|aa)*[bc]", ".*.*.*.*.*[bc]"])("%s takes linear work", async (pattern) => {
  expect(await compileRegex(pattern, { syntax: "extended" }).test(processFor(2000), "a".repeat(40_000))).toBe(false);
});

test("a search that has no end in sight can be stopped", async () => {
  const regex = compileRegex("(a*)*\\1[bc]", { syntax: "extended" });
  await expect(async () => regex.test(processFor(200), "a".repeat(100))).rejects.toThrow("stopped");
});

test("the longest match is found, whichever engine runs", async () => {
  const { pattern } = fc.letrec((tie) => ({
    atom: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a", "b", ".", "[ab]", "é"),
      tie("pattern").map((inner) => `(${inner})`),
    ),
    piece: fc.tuple(tie("atom"), fc.constantFrom("", "", "*", "+", "?", "{1,2}")).map((parts) => parts.join("")),
    branch: fc.array(tie("piece"), { maxLength: 3 }).map((pieces) => pieces.join("")),
    pattern: fc.array(tie("branch"), { minLength: 1, maxLength: 2 }).map((branches) => branches.join("|")),
  }));
  const subjects = fc.string({ unit: fc.constantFrom("a", "b", "c", "é"), maxLength: 5 });
  const property = fc.asyncProperty(pattern, subjects, async (source, subject) => {
    const whole = new RegExp(`^(?:${source})$`);
    const starts = Array.from({ length: subject.length + 1 }, (_, start) => start);
    const pieces = starts.flatMap((start) =>
      starts
        .slice(start)
        .reverse()
        .map((end) => subject.slice(start, end)),
    );
    const match = await compileRegex(encode(source), { syntax: "extended" }).exec(processFor(), encode(subject));
    expect(match && decode(match.group(0))).toBe(pieces.find((piece) => whole.test(piece)));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("V8 and the matcher that can pause agree on bytes of every kind", async () => {
  const atom = fc.constantFrom("a", "é", "\\xff", ".", "[^a]", "[^é]", "\\w", "\\W", "[à-ж]", "[[:alpha:]]", "😀");
  const assertion = fc.constantFrom("\\b", "\\B", "\\<", "\\>", "^", "$");
  const piece = fc.tuple(atom, fc.constantFrom("", "", "*", "+", "?", "{2}")).map((parts) => parts.join(""));
  const plain = fc.array(fc.oneof(piece, piece, assertion), { minLength: 1, maxLength: 4 });
  const referring = fc.tuple(piece, fc.constantFrom(")", ")?", ") ?"), fc.constantFrom("\\1", "\\1+", "\\1$"));
  const pattern = fc.oneof(
    plain,
    plain,
    referring.map((parts) => ["(", ...parts]),
  );
  const chars = [..."aA éÉж日—😀𝒜\u0800\ud7ff\u{10ffff}"].map(encode);
  const strays = ["\xff", "\xc3", "\xa9", "\xe6\x97", "\xed\xa0\x80", "\xc0\x80"];
  const subject = fc.array(fc.constantFrom(...chars, ...strays), { maxLength: 6 }).map((parts) => parts.join(""));
  const options = fc.record({ syntax: fc.constant("extended"), ignoreCase: fc.boolean(), bytes: fc.boolean() });
  const property = fc.asyncProperty(pattern, options, fc.array(subject), async (parts, settings, subjects) => {
    const source = encode(parts.join("")).replaceAll("\\xff", "\xff");
    // V8 is never given a repeat of a repeat that may be empty.
    const [native, machine] = [source, `${source}((z*)*)*`].map((text) => compileRegex(text, settings));
    for (const text of subjects) {
      const spans = async (regex) => (await regex.all(processFor(), text)).map((match) => match.span(0));
      expect(await spans(native)).toEqual(await spans(machine));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a chunk that costs too much for one step is searched in windows, and no line is lost between them", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `${"x".repeat(index % 70)} ${index % 7 ? index : "é1"}`);
  const chunk = encode(`${lines.join("\n")}\n`);
  const finder = new LineFinder(compileRegex("[^ ]*[^0-9 ][0-9]+$", { syntax: "extended" }), "\n");
  const wanted = lines.filter((line) => line.includes("é"));
  const found = [];
  for (let start = await finder.find(processFor(), chunk, 0); start >= 0; ) {
    const end = chunk.indexOf("\n", start);
    found.push(decode(chunk.slice(start, end)));
    start = await finder.find(processFor(), chunk, end + 1);
  }
  expect(found).toEqual(wanted);
  expect(await finder.tryAllMatches(processFor(), chunk)).toEqual(wanted.map(() => encode("é1")));
  expect(decode(await finder.tryReplace(processFor(), chunk, "<$&>", false))).toBe(
    decode(chunk).replaceAll("é1", "<é1>"),
  );
});

test("a class still matches once the text has more scripts than V8 is given", async () => {
  const regex = compileRegex("^[[:alpha:]]$", { syntax: "extended" });
  for (let code = 0x100; code < 0x110000; code += code < 0x800 ? 0x41 : code < 0x40000 ? 0x1001 : 0x20001) {
    const char = String.fromCodePoint(code).toWellFormed();
    expect(await regex.test(processFor(), encode(char))).toBe(/[\p{Alphabetic}\p{Nd}]/u.test(char));
  }
});

test("a subject of one long line is searched in windows, with the same matches", async () => {
  const atom = fc.constantFrom("a", "é", '[^"]*', "[ab]+", '"', " *", "(a|ab)", "\\<", "$", ".{2}");
  const pattern = fc.array(atom, { minLength: 2, maxLength: 4 }).map((atoms) => atoms.join(""));
  const word = fc.string({ unit: fc.constantFrom(...'aab "é日'), maxLength: 12 });
  const stretch = fc.array(word, { minLength: 50, maxLength: 80 }).map((words) => `${words.join("")}"`.repeat(90));
  const property = fc.asyncProperty(pattern, stretch, async (source, text) => {
    // The run in the middle is too long for a window.
    const subject = encode(`${text}${"b".repeat(1100)}"${text}`);
    const spans = async (given) => {
      const matches = await compileRegex(encode(given), { syntax: "extended" }).all(processFor(), subject);
      return matches.map((match) => `${match.span(0)} ${source.includes("(") ? match.span(1) : ""}`).join();
    };
    expect((await spans(`${source}[^"]*"`)) === (await spans(`${source}[^"]*"((z*)*)*`))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
});
