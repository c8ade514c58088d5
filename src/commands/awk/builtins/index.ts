import type { Bytes } from "../../../base/bytes.ts";
import type { Builtin } from "../compile/expressions.ts";
import { ARRAY_FUNCTIONS } from "./arrays.ts";
import { MATCHING_FUNCTIONS } from "./matching.ts";
import { NUMBER_FUNCTIONS } from "./numbers.ts";
import { STRING_FUNCTIONS } from "./strings.ts";
import { SYSTEM_FUNCTIONS } from "./system.ts";

export const BUILTINS: ReadonlyMap<Bytes, Builtin> = new Map(
  [ARRAY_FUNCTIONS, MATCHING_FUNCTIONS, NUMBER_FUNCTIONS, STRING_FUNCTIONS, SYSTEM_FUNCTIONS].flatMap(Object.entries),
);
