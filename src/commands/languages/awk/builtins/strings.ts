import { map } from "../compile/code.ts";
import type { Builtin } from "../compile/expressions.ts";
import { sprintf } from "../runtime/sprintf.ts";
import { Cell } from "../runtime/storage.ts";
import { toNumber } from "../runtime/values.ts";
import { WHOLE_RECORD } from "../syntax/ast.ts";
import { type Builtins, scalar } from "./define.ts";

function recasing(wanted: "lower" | "upper"): Builtin {
  return {
    arity: [1, 1],
    compile: ([arg], compiler, runtime) =>
      map(compiler.text(arg), (text) => runtime.characters[wanted](runtime.scanned(text))),
  };
}

export const STRING_FUNCTIONS: Builtins = {
  length: {
    arity: [0, 1],
    compile: ([arg = WHOLE_RECORD], compiler, runtime) =>
      map(compiler.argument(arg), (given) => {
        const array = given instanceof Cell && given.heldArray();
        if (array) return array.cells.size;
        return runtime.characters.count(runtime.scanned(runtime.text(given instanceof Cell ? given.get() : given)));
      }),
  },
  substr: scalar(2, 3, ([value, start, length = Infinity], runtime) => {
    const { characters } = runtime;
    const text = runtime.scanned(runtime.text(value));
    const from = characters.skip(text, 0, Math.max(1, Math.trunc(toNumber(start)) || 1) - 1);
    const count = Math.trunc(toNumber(length));
    return count > 0 ? text.slice(from, characters.skip(text, from, count)) : "";
  }),
  index: scalar(2, 2, ([within, sought], runtime) => {
    const text = runtime.fold(runtime.text(within));
    const at = text.indexOf(runtime.fold(runtime.text(sought)));
    return at < 0 ? 0 : runtime.characters.count(text.slice(0, at)) + 1;
  }),
  tolower: recasing("lower"),
  toupper: recasing("upper"),
  sprintf: scalar(1, Infinity, (values, runtime) =>
    runtime.checked(sprintf(runtime, runtime.formats.get(runtime.text(values[0])), values, 1)),
  ),
};
