import fc from "fast-check";
import { expect, test } from "vitest";
import { CASES_DIRECTORY, caseFiles, readCases } from "../support/case-files.mjs";
import { agreeWithHost } from "../support/oracle.ts";
import { lacks, run } from "../support/run.ts";

const SEED = 1;
const OPTIONS = { timeout: 120_000 };

const oneOf = fc.constantFrom;
const joined = (item, separator = "", maxLength = 3) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
/** A template whose holes are filled from generators. */
const text = (strings: TemplateStringsArray, ...holes) =>
  fc.tuple(...holes).map((values) => String.raw({ raw: strings }, ...values));

const SETUP = `a='one two' b=' x:y ' c='p*q' e= n=7 m=-3 w='é漢'; unset u; l=(1 'k l' '' z); set -- 'r s' t; set -f`;

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    oneOf(
      "0",
      "1",
      "2",
      "13",
      "010",
      "0xff",
      "2#101",
      "n",
      "m",
      "u",
      "$n",
      "l[0]",
      "n++",
      "--m",
      "9223372036854775807",
    ),
    text`${tie("expression")} ${oneOf(..."+ - * / % << >> < <= == != & | ^ && || ,".split(" "))} ${tie("expression")}`,
    text`${oneOf("- ", "!", "~")}(${tie("expression")})`,
    text`(${tie("expression")} ? ${tie("expression")} : ${tie("expression")})`,
    text`(${oneOf("n", "l[0]")} ${oneOf("=", "+=", "*=", "<<=", "^=")} ${tie("expression")})`,
  ),
}));

const scalar = oneOf("a", "b", "c", "e", "u", "w", "1", "l[1]");
const parameter = fc.oneof(scalar, oneOf("@", "*", "l[@]", "l[*]"));
const pattern = joined(oneOf("*", "?", "o", "t", "[a-p]", "' '", '"*"q', "\\*?", "$c", '"$c"'), "", 2);
const quoted = oneOf("x", "'y z'", "''", '""', "\\ ", "\\$", "'\\'", '"\\"\\a"', "$'\\t\\''", ":");
const { word } = fc.letrec((tie) => ({
  expansion: fc.oneof(
    { maxDepth: 2 },
    text`\${${oneOf("", "#")}${parameter}}`,
    text`\${${parameter}${oneOf("#", "##", "%", "%%")}${pattern}}`,
    text`\${${parameter}${oneOf("/", "//", "/#", "/%")}${pattern}/${oneOf("", "R", "'&'", "<&>", "$b")}}`,
    text`\${${parameter}${oneOf("^", "^^", "@Q", ":1", ":1:2", ": -1")}}`,
    text`\${${scalar}${oneOf("-", ":-", "+", ":+")}${fc.oneof(oneOf("d", "d e", "'d e'", '"$a"'), text`\${${scalar}}`)}}`,
    text`$(echo ${tie("word")})`,
  ),
  word: joined(
    fc.oneof(
      { maxDepth: 3 },
      quoted,
      tie("expansion"),
      text`"${oneOf("", "$a ", "$e")}${tie("expansion")}"`,
      oneOf("{1,2}"),
    ),
  ),
}));

const redirection = oneOf(
  ..."> f,>> f,> g,2> f,2>> g,&> g,2>&1,>&2,3>&1,3> f,>&3,3>&-,< f,<> g,<<< in,< none".split(","),
);
const redirected = text`{ echo out; echo err >&2; read -r line; echo "[$line]" >&3; } ${joined(redirection, " ", 4)}`;

const SCRIPTS = {
  "quoting and expansion": text`(${oneOf(SETUP)}; printf '<%s>' ${word}; v=${word}; echo "[$v]")`,
  "field splitting": text`(${oneOf(SETUP)}; IFS=${oneOf("''", ":", "': '", "o")}; printf '<%s>' ${joined(
    fc.oneof(quoted, text`\${${scalar}}`, text`"\${${parameter}}"`),
    "",
    4,
  )})`,
  arithmetic: text`(${oneOf(SETUP)}; echo $((${expression})) $n $m $l)`,
  redirection: text`(echo old > f; : > g; ${redirected}; echo $?; grep -v 'line [0-9]' f g) < /dev/null 2>&1 | grep -v 'line [0-9]'`,
};

for (const [kind, scripts] of Object.entries(SCRIPTS)) {
  test.skipIf(lacks("bash"))(`generated scripts agree with bash: ${kind}`, OPTIONS, () =>
    agreeWithHost(scripts, { seed: SEED }),
  );
}

const FRAGMENTS = [
  ..."\"'`\\$(){}[]<>|&;#!*=~\n\0é",
  "$(",
  "${",
  "$((",
  "((",
  "[[",
  "]]",
  "<<",
  "<(",
  ";;",
  " fi ",
  " do ",
];
const edit = fc.record({ at: fc.nat(), removed: fc.nat(4), inserted: oneOf("", ...FRAGMENTS) });

function mutate(script: string, { at, removed, inserted }): string {
  const place = at % (script.length + 1);
  return script.slice(0, place) + inserted + script.slice(place + removed);
}

test("a mutated script gives a syntax error or a run, never an exception", OPTIONS, async () => {
  const files = caseFiles().filter((file) => file.startsWith(`${CASES_DIRECTORY}/shell`));
  const scripts = files.flatMap(readCases).map(({ script }) => script);
  const mutants = fc.tuple(oneOf(...scripts), fc.array(edit, { minLength: 1, maxLength: 3 }));
  for (const [original, edits] of fc.sample(mutants, { seed: SEED, numRuns: 500 })) {
    const script = edits.reduce(mutate, original);
    const { output } = await run(script, {}, { timeoutMs: 1000 });
    expect(output, script).not.toContain("internal error");
  }
});
