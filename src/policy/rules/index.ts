import type { CommandRule } from "../effects.ts";
import { wordsOf } from "../operand.ts";
import { APPLY_PATCH_RULE } from "./apply-patch.ts";
import { AWK_RULE } from "./awk.ts";
import { BUILTIN_RULES } from "./builtins.ts";
import { FIND_RULE } from "./find.ts";
import { GIT_RULE } from "./git.ts";
import { SEARCH_RULES } from "./search.ts";
import { SED_RULE } from "./sed.ts";
import { UTILITY_RULES } from "./utilities.ts";
import { WRAPPER_RULES } from "./wrappers.ts";

const COMMAND_RULES: readonly CommandRule[] = [
  ...UTILITY_RULES,
  ...SEARCH_RULES,
  ...BUILTIN_RULES,
  ...WRAPPER_RULES,
  SED_RULE,
  AWK_RULE,
  FIND_RULE,
  GIT_RULE,
  APPLY_PATCH_RULE,
];

export const RULES_BY_NAME: ReadonlyMap<string, CommandRule> = new Map(
  COMMAND_RULES.flatMap((rule) => wordsOf(rule.names).map((name) => [name, rule] as const)),
);
