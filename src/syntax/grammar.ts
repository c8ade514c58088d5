import { readList } from "./lists.ts";
import { readLate, readText } from "./parts.ts";
import type { Grammar } from "./reader.ts";

export const GRAMMAR: Grammar = { readList, readText, readLate };
