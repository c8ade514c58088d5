import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { compileRegex, type Regex, RegexError } from "../../pattern/regex.ts";
import { expandWithCase } from "../sed/case-conversion.ts";
import { parseReplacement } from "../sed/escapes.ts";
import { wrongUsage } from "./options.ts";

/** What a name is, by the flag that stands for it: a member's own, or the target of a symbolic or a hard link. */
export type Role = "r" | "s" | "h";

export type Renamer = (name: Bytes, role: Role) => Promise<Bytes>;

interface Rule {
  readonly regex: Regex;
  readonly replacement: ReturnType<typeof parseReplacement>;
  readonly flags: string;
}

const EXPRESSION = /flags=([rRsShH]*);?|s(.)((?:\\.|(?!\2).)*)\2((?:\\.|(?!\2).)*)\2([^;]*);?|./gs;

/** Compiles the expressions of `--transform`. */
export function renamer(process: Process, expressions: readonly Bytes[]): Renamer {
  const rules = parseRules(expressions);
  return async (original, role) => {
    let name = original;
    for (const rule of rules) {
      const scope = rule.flags.replace(role === "r" ? /[^rR]/g : role === "s" ? /[^sS]/g : /[^hH]/g, "");
      if (!scope.endsWith(role.toUpperCase())) name = await substitute(process, name, rule);
    }
    return name;
  };
}

function parseRules(expressions: readonly Bytes[]): Rule[] {
  const rules: Rule[] = [];
  let scope = "";
  for (const [, defaults, , source, replacement, flags] of expressions.flatMap((text) => [
    ...text.matchAll(EXPRESSION),
  ])) {
    if (defaults !== undefined) {
      scope = `RSH${defaults}`;
      continue;
    }
    if (source === undefined) throw wrongUsage("Invalid transform expression");
    const unknown = /[^gixrRsShH\d]/.exec(flags);
    if (unknown) throw wrongUsage(`Unknown flag in transform expression: ${unknown[0]}`);
    try {
      const regex = compileRegex(source, {
        syntax: flags.includes("x") ? "extended" : "basic",
        ignoreCase: flags.includes("i"),
      });
      rules.push({ regex, replacement: parseReplacement(replacement), flags: scope + flags });
    } catch (error) {
      throw error instanceof RegexError ? wrongUsage(`Invalid transform expression: ${error.message}`) : error;
    }
  }
  return rules;
}

async function substitute(process: Process, name: Bytes, { regex, replacement, flags }: Rule): Promise<Bytes> {
  const first = Number(/\d+/.exec(flags)?.[0] ?? 1) || 1;
  const matches = await regex.all(process, name, flags.includes("g") ? Infinity : first);
  let result = "";
  let at = 0;
  for (const match of matches.slice(first - 1)) {
    result += name.slice(at, match.start) + expandWithCase(replacement, match);
    at = match.end;
  }
  return result + name.slice(at);
}
