import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { openOperand } from "../shared/inputs.ts";
import { BUILTINS } from "./builtins/index.ts";
import { LIBRARIES } from "./libraries.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { AwkError } from "./runtime/values.ts";
import type { Program } from "./syntax/ast.ts";
import { emptyProgram, parseInto } from "./syntax/program.ts";

/** Gathers a program from the command line, from files, and from what those include. */
export class ProgramLoader {
  readonly program: Program = emptyProgram();
  readonly #runtime: Runtime;
  readonly #process: Process;
  readonly #included = new Set<Bytes>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#process = runtime.process;
  }

  get inPlace(): boolean {
    return this.#included.has("inplace");
  }

  async addText(text: Bytes, name: Bytes = "cmd. line"): Promise<void> {
    const process = this.#process;
    const warnings = new Set<Bytes>();
    const warn = (message: Bytes): unknown => warnings.add(message);
    parseInto(this.program, { name, text }, { program: process.name, builtins: BUILTINS, warn });
    for (const warning of warnings) await process.warn(warning);
    for (const library of this.program.libraries.splice(0)) await this.include(library);
  }

  async addFile(name: Bytes): Promise<void> {
    let text: Bytes;
    try {
      const input = await openOperand(this.#process, await this.#find(name));
      text = await input.readAll();
      input.close();
    } catch (error) {
      throw new AwkError(`cannot open source file \`${name}' for reading: ${systemError(error).message}`);
    }
    await this.addText(text, name);
  }

  /** A library is read once, however often it is named. */
  async include(name: Bytes): Promise<void> {
    const library = name.replace(/^(?:\/usr\/share\/awk\/)?inplace(?:\.awk)?$/, "inplace");
    if (this.#included.has(library)) return;
    this.#included.add(library);
    const bundled = LIBRARIES.get(library.replace(/\.awk$/, ""));
    if (typeof bundled === "string") await this.addText(bundled, library);
    else if (bundled) bundled(this.#runtime);
    else if (library !== "inplace") await this.addFile(library);
  }

  async #find(name: Bytes): Promise<Bytes> {
    const directories = name.includes("/") ? [""] : (this.#process.env.get("AWKPATH") ?? "").split(":");
    for (const path of [name, `${name}.awk`].flatMap((file) => directories.map((at) => joinPath(at, file)))) {
      if (await this.#process.fs.tryStat(path)) return path;
    }
    return name;
  }
}
