import fc from "fast-check";
import { test } from "vitest";
import { agreeWithHost } from "../../../test/support/oracle.ts";
import { lacks } from "../../../test/support/run.ts";

const pick = (...choices) => fc.constantFrom(...choices);
const joined = (parts, separator = "") => parts.map((texts) => texts.join(separator));

const atom = pick("a", "b", "c", " ", ".", "[ab]", "[^a]", "\\w", "[[:upper:]]");
const piece = (body) => joined(fc.tuple(body, pick("", "", "", "*", "+", "?", "{2}", "{1,2}")));
const word = joined(fc.array(pick("a", "b", "c"), { minLength: 1, maxLength: 3 }));
const group = joined(fc.array(word, { minLength: 1, maxLength: 3 }), "|").map((inner) => `(${inner})`);
const branch = joined(fc.array(piece(fc.oneof(atom, atom, group)), { minLength: 1, maxLength: 4 }));
const extended = joined(fc.tuple(pick("", "", "", "^", "\\<"), branch, pick("", "", "", "$", "\\b", "|ab")));
const basic = extended.map((pattern) => pattern.replace(/[(){}|+?]/g, "\\$&"));
const line = joined(fc.array(pick("a", "a", "b", "c", "A", " "), { maxLength: 7 }));
const text = fc.tuple(joined(fc.array(line, { minLength: 1, maxLength: 8 }), "\n"), pick("\n", "\n", ""));
const input = joined(text).map((lines) => `printf '${lines}'`);

test.skipIf(lacks("grep"))("grep answers as GNU's does", async () => {
  const flags = joined(fc.subarray(["-i", "-v", "-o", "-n", "-b", "-m2", "-A1", "-B2"]), " ");
  const pattern = fc.oneof(
    extended.map((source) => `-E '${source}'`),
    extended.map((source) => `-P '${source.replace("\\<", "\\b")}'`),
    basic.map((source) => `'${source}'`),
    word.map((source) => `-Fw ${source}`),
  );
  await agreeWithHost(fc.tuple(input, flags, pattern).map(([feed, ...args]) => `${feed} | grep ${args.join(" ")}`));
});

test.skipIf(lacks("sed"))("sed answers as GNU's does", async () => {
  const substitution = fc
    .tuple(extended, pick("", "X", "[&]", "\\U&", "\\n"), pick("", "g", "2", "gp", "I"))
    .map((parts) => `s/${parts.join("/")}`);
  const address = pick("", "", "", "2", "$", "/a/", "2,4", "/b/,/c/", "2,+1", "1~2", "0,/a/", "$!", "/a/,3", "3,1!");
  const action = fc.oneof(substitution, pick(..."pPdDnNgGhHxlz=qtT", "y/ab/ba/", "a A", "i I", "c C"));
  const script = joined(fc.array(joined(fc.tuple(address, action)), { minLength: 1, maxLength: 4 }), "\n");
  // D starts the cycle again, which need never end once a command before it adds a line.
  const ending = script.filter((commands) => !/D/.test(commands) || !/[GHgx]|\\n/.test(commands));
  await agreeWithHost(
    fc.tuple(input, pick("-E", "-nE"), ending).map(([feed, flags, commands]) => `${feed} | sed ${flags} '${commands}'`),
  );
});

// Inputs that are long enough to be searched and edited a chunk at a time.
const letter = pick("a", "a", "b", "A", " ", " ", "é", "É", "ж", "Ж", "日", "—", "😀", "1");
const wideLine = joined(fc.array(letter, { maxLength: 9 }));
const longInput = joined(fc.array(wideLine, { minLength: 90, maxLength: 120 }), "\n").map((all) => `echo '${all}'`);
const wideAtom = pick("a", "b", " ", "é", "Ж", "日", ".", "[^a]", "[éж😀]", "[^é ]", "\\w", "\\W", "[[:upper:]]");
const wideBranch = joined(fc.array(piece(wideAtom), { minLength: 1, maxLength: 3 }));
const widePattern = joined(fc.tuple(pick("", "", "", "^", "\\<", ".*"), wideBranch, pick("", "", "$", "\\>", "|éa")));

test.skipIf(lacks("grep"))("grep answers as GNU's does on text that is not ASCII", async () => {
  const flags = pick("-c", "-ic", "-o", "-ob", "-vn");
  const scripts = fc.tuple(longInput, pick("", "", "LC_ALL=C"), flags, widePattern);
  await agreeWithHost(
    scripts.map(([feed, env, flag, source]) => `${feed} | ${env} grep -aE ${flag} '${source}' | md5sum`),
  );
});

test.skipIf(lacks("grep"))("grep answers as GNU's does with a long list of patterns", async () => {
  const word = joined(fc.array(letter, { minLength: 2, maxLength: 4 }));
  const entry = fc.oneof(word, joined(fc.tuple(pick("", "^", "."), word, pick(".", "b*", "[ab]", "$"))), pick("1*"));
  const list = joined(fc.array(entry, { minLength: 1, maxLength: 12 }), "\n");
  const flags = pick("-n", "-in", "-io", "-o", "-iwc", "-ixc", "-iFo", "-vc");
  const scripts = fc.tuple(longInput, flags, list).map(([feed, flag, patterns]) => {
    // With -w, GNU's misses some empty matches beside a character of several bytes.
    const usable = flag.includes("w") ? patterns.replaceAll("1*", "1\\+") : patterns;
    return `{ echo '${usable}'; seq -f zz%g 300; } > list; ${feed} | grep ${flag} -f list | md5sum`;
  });
  await agreeWithHost(scripts, { numRuns: 100 });
});

test.skipIf(lacks("sed"))("sed answers as GNU's does where it takes many lines at once", async () => {
  const regex = joined(fc.tuple(pick("", "", "^", ".*"), wideBranch, pick("", "", "$")));
  // GNU's steps over one byte after an empty match, even within a character.
  const substitution = fc.oneof(
    fc.tuple(regex, pick("", "$1", "[&]", "\\n"), pick("", "p")).map((parts) => `s/${parts.join("/")}`),
    fc.tuple(wideBranch, pick("", "<\\1&>"), pick("", "g", "2")).map(([a, b, c]) => `s/(${a})[ab]/${b}/${c}`),
  );
  const address = pick("1", "40", "$", "/ж.a/", "30,33", "/aé/,/b/", "/Éb/,+2", "0,/éa/", "50,3");
  const addressed = joined(fc.tuple(address, pick("p", "d", "=", "N", "n", "q", "{h;G}", "c C", "s/a/x/")));
  const script = joined(fc.array(fc.oneof(substitution, addressed), { minLength: 1, maxLength: 3 }), "\n");
  const scripts = fc.tuple(longInput, pick("-E", "-E", "-nE"), script);
  await agreeWithHost(scripts.map(([feed, flags, commands]) => `${feed} | sed ${flags} '${commands}' | md5sum`));
});

test.skipIf(lacks("rg"))("rg answers as the real one does on long inputs and with long lists of patterns", async () => {
  const search = fc.oneof(
    fc
      .tuple(pick("", "-v", "-o", "-n"), pick("1+2", "é.3", "^\\d+", "7$"))
      .map(([flag, source]) => `${flag} '${source}'`),
    pick("-c", "-ic", "-wc", "-xc", "-Fc", "-o", "-vc").map((flag) => `${flag} -f list`),
  );
  const files = "seq 30000 | sed 's/5/é/;s/6/É/' > text; { seq -f 'é%g' 100 400; echo '^9.9$'; echo 77; } > list";
  await agreeWithHost(
    search.map((args) => `${files}; rg ${args} text | md5sum`),
    { numRuns: 30 },
  );
});
