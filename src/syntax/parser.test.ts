import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { encode } from "../base/bytes.ts";
import { Halt } from "../kernel/unwind.ts";
import {
  expandBraces,
  ParseError,
  Parser,
  parseArrayLiteral,
  parseReference,
  parseScript,
  parseWord,
  printFunction,
  printList,
} from "./index.ts";

const SCRIPTS = readFileSync(new URL("../../test/cases/agent-work.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => encode(JSON.parse(line).script));
const hasBash = spawnSync("bash", ["-c", "echo $BASH_VERSION"], { encoding: "utf8" }).stdout?.startsWith("5.2");

const command = (script, options) => parseScript(script, options)[0].first.commands[0];
const thrown = (script, options) => {
  try {
    parseScript(script, options);
  } catch (error) {
    return error;
  }
};

/** Literal text as it is, quoted text in <>, a tilde prefix in ~(), and an expansion by its type or name. */
const sketch = ({ parts }) =>
  parts
    .map((part) => {
      if (part.type === "literal") return part.value;
      if (part.type === "quoted") return `<${part.value}>`;
      if (part.type === "double") return `"${sketch(part)}"`;
      if (part.type === "tilde") return `~(${part.prefix})`;
      const operand = part.operation?.word ?? part.operation?.pattern;
      return `[${part.name ?? part.type}${operand ? ` ${sketch(operand)}` : ""}]`;
    })
    .join("");

describe("words", () => {
  it.each([
    [`a'b'\\c"d$e"`, `a<bc>"<d>[e]"`],
    ["$'a\\tb'$", "<a\tb>$"],
    ["a\\\nb$c\\\nd", "ab[cd]"],
    ["$12${12}", "[1]2[12]"],
    [`\${x:-'a' b}`, "[x <a> b]"],
    [`"\${x:-'a' \\}}"`, `"[x <'a' }>]"`],
    [`"\${x#'a'*}"`, `"[x <a>*]"`],
    ["${x///}", "[x /]"],
    ["${x!}", "[bad]"],
    ["$((1))$((a) )$(a)`a`<(a)$[1]", "[arithmetic][deferred][command][deferred][process][arithmetic]"],
    ["~me/a:~", "~(me)/a:~"],
    ["a=~:~+", "a=~():~(+)"],
    ["~'me'", "~<me>"],
  ])("reads %j", (word, expected) => expect(sketch(command(`: ${word}`).words[1])).toBe(expected));

  it("reads assignments before a command and after declare", () => {
    const { assignments, words } = command("a[1 + 2]+=x declare b=([k]=v w)");
    expect(assignments[0]).toMatchObject({ name: "a", append: true, subscript: { text: "1 + 2" } });
    expect(words[1].assignment.value.map(({ keyed }) => keyed?.subscript.text)).toEqual(["k", undefined]);
  });

  it("reads text that turns up at run time", () => {
    expect(parseReference("a[$i]").subscript.text).toBe("$i");
    expect(["a[", "a[]", "a[1]b", "1"].map((text) => parseReference(text))).toEqual(Array(4).fill(undefined));
    expect(parseArrayLiteral("(a 'b c')").map(({ word }) => sketch(word))).toEqual(["a", "<b c>"]);
  });
});

describe("brace expansion", () => {
  it.each([
    ["a{b,c{1..2}}d", "abd ac1d ac2d"],
    ["{05..-5..5}", "05 00 -5"],
    ["{a}b,c}", "a}b c"],
    ["{{a,b}}", "{a} {b}"],
    ["$v{x,-}", "[vx] [v]-"],
    ["~{a,b}", "~(a) ~(b)"],
  ])("expands %s", (word, expected) => {
    expect([...expandBraces(parseWord(word)).words()].map(sketch).join(" ")).toBe(expected);
  });

  it("counts without expanding", () => expect(expandBraces(parseWord("{1..100000000}{a,b}")).count).toBe(2e8));

  it.each(["{}", "{a}", "'{a,b}'", "{a..1}", "${a,b}"])("leaves %s", (word) => {
    expect(expandBraces(parseWord(word))).toBeUndefined();
  });
});

describe("one command at a time", () => {
  it("gives the lines before an error", () => {
    const parser = new Parser("a; b\ncat <<E\nx\nE\nfi");
    expect(parser.next()).toHaveLength(2);
    expect(parser.next()[0].first.commands[0].redirects[0].heredoc.body.text).toBe("x\n");
    expect([parser.offset, parser.line]).toEqual([17, 5]);
    expect(() => parser.next()).toThrow();
  });

  it("expands aliases, but not within themselves", () => {
    const aliases = new Map(Object.entries({ ls: "ls -l", run: "env ", a: "b", b: "a", open: "{" }));
    const script = parseScript("run ls ls; a; open X=1 ls; }", { aliases: () => aliases });
    expect(printList(script).replace(/ +/g, " ")).toBe("env ls -l ls; a; { X=1 ls -l; }");
  });

  it("asks whether extglob is on", () => {
    expect(thrown("echo @(a|b)")).toBeInstanceOf(ParseError);
    expect(command("echo @(a|b c)", { extglob: () => true }).words[1].text).toBe("@(a|b c)");
  });
});

describe("errors", () => {
  it.each([
    ["a\nif; then", 2, ["syntax error near unexpected token `;'", "`if; then'"]],
    ["if a; then", 2, ["syntax error: unexpected end of file"]],
    ['echo "a\nb', 1, ["unexpected EOF while looking for matching `\"'"]],
    ["[[ a b ]]", 1, ["conditional binary operator expected"]],
  ])("words %j as bash does", (script, line, lines) => expect(thrown(script)).toMatchObject({ line, lines }));

  it("gives a tree or a syntax error for mutated scripts", () => {
    const pieces = fc.constantFrom(..."(){}[]\"'`\\;&|<>#$\n", "$(", "${", "$((", "<<", "[[ ", "\\\n", "");
    const mutation = fc.property(fc.constantFrom(...SCRIPTS), fc.nat(), fc.nat(3), pieces, (script, at, cut, piece) => {
      const place = at % script.length;
      const error = thrown(script.slice(0, place) + piece + script.slice(place + cut));
      return error === undefined || error instanceof ParseError;
    });
    fc.assert(mutation, { seed: 1, numRuns: 3000 });
  });
});

describe("size", () => {
  it.each([
    ["( ", " )"],
    ["(", ") "],
    ["if :; then ", "; fi"],
    ["$(", ")"],
    ["$((", ") )"],
    ['"${a:-', '}"'],
    ["${a[", "]}"],
  ])("parses %s to the depth limit, and refuses more", (open, close) => {
    const nested = (depth) => `${open.repeat(depth)}a${close.repeat(depth)}`;
    expect(printList(parseScript(nested(1000))).length).toBeGreaterThan(1000);
    expect(thrown(nested(1002))).toBeInstanceOf(Halt);
  });

  it("does not retry what a failed (( has read", () => {
    expect(command(`${"(( $( ".repeat(200)}a${") ) )".repeat(200)}`).type).toBe("subshell");
  });

  it("pauses inside one long command", async () => {
    let pauses = 0;
    const tick = async () => void pauses++;
    const [statement] = await parseScript(`{ ${"a b; ".repeat(5000)} }`, { tick });
    expect(statement.first.commands[0].body).toHaveLength(5000);
    expect(pauses).toBeGreaterThan(10);
  });
});

it.skipIf(!hasBash)("prints functions as bash does", () => {
  const definitions = SCRIPTS.filter((script) => !thrown(script)).map((script) => `f() {\n${script}\n}`);
  const input = Buffer.from(definitions.map((text) => `${text}\ndeclare -f f; printf '\\0'\n`).join(""), "latin1");
  const printed = spawnSync("bash", { input }).stdout.toString("latin1").split("\n\0").slice(0, -1);
  expect(definitions.map((text) => printFunction("f", command(text).body))).toEqual(printed);
});
