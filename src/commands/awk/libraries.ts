import type { Bytes } from "../../base/bytes.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { Cell } from "./runtime/storage.ts";
import { UNSET, type Value } from "./runtime/values.ts";

const JOIN = `function join(list, first, last, glue,    text) {
  glue = glue == "" ? " " : glue == SUBSEP ? "" : glue
  for (text = list[first]; ++first <= last; ) text = text glue list[first]
  return text
}`;

const READFILE = `function readfile(path,    saved, text) {
  saved = RS; RS = "^$"
  getline text < path
  close(path); RS = saved
  return text
}`;

function scalarOf(argument: Cell | Value = UNSET): Value {
  return argument instanceof Cell ? argument.get() : argument;
}

function ordchr(runtime: Runtime): void {
  runtime.functions.set("ord", ([text]) => runtime.text(scalarOf(text)).charCodeAt(0) || 0);
  runtime.functions.set("chr", ([code]) => String.fromCharCode(runtime.number(scalarOf(code)) & 0xff));
}

/** A program's text, or what defines the functions. */
type Library = Bytes | ((runtime: Runtime) => void);

/** What `@include` and `@load` find without a file. */
export const LIBRARIES: ReadonlyMap<Bytes, Library> = new Map<Bytes, Library>([
  ["join", JOIN],
  ["readfile", READFILE],
  ["ordchr", ordchr],
]);
