import { lacking } from "./errors.ts";
import { check, evaluate } from "./host.ts";

type Options = string | { filename?: string };

const CONTEXTS = "runInContext runInNewContext";

/** Scripts mostly make one to check the syntax. The engine has one context, so it runs only there. */
class Script {
  readonly #code: string;
  readonly #filename: string;

  constructor(code: unknown, options: Options = {}) {
    this.#code = String(code);
    this.#filename = (typeof options === "string" ? options : options.filename) ?? "evalmachine.<anonymous>";
    check(this.#code, this.#filename);
  }

  runInThisContext(): unknown {
    return evaluate(this.#code, this.#filename);
  }
}
lacking(Script.prototype, "vm.Script.", CONTEXTS);

export const vm = lacking(
  { Script, runInThisContext: (code: unknown, options?: Options) => new Script(code, options).runInThisContext() },
  "vm.",
  `${CONTEXTS} createContext compileFunction`,
);
