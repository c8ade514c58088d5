import { convertInPieces } from "../../shared/convert.ts";
import { map, map2 } from "../compile/code.ts";
import type { Builtin } from "../compile/expressions.ts";
import { sprintf } from "../runtime/sprintf.ts";
import { Cell } from "../runtime/storage.ts";
import { WHOLE_RECORD } from "../syntax/ast.ts";
import { type Builtins, scalar } from "./define.ts";

function recasing(wanted: "lower" | "upper"): Builtin {
  return {
    arity: [1, 1],
    compile: ([arg], compiler, runtime) =>
      map(compiler.text(arg), (text) =>
        convertInPieces(runtime.process, runtime.scanned(text), runtime.characters[wanted]),
      ),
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
  substr: {
    arity: [2, 3],
    compile([subject, start, length], compiler, runtime) {
      const { characters } = runtime;
      const tail = map2(compiler.text(subject), compiler.number(start), (text, first) =>
        text.slice(characters.skip(runtime.scanned(text), 0, first >= 2 ? Math.trunc(first) - 1 : 0)),
      );
      if (!length) return tail;
      return map2(tail, compiler.number(length), (text, count) =>
        count >= 1 ? text.slice(0, characters.skip(text, 0, Math.trunc(count))) : "",
      );
    },
  },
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
