import type { Bytes } from "../../base/bytes.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { isTrue } from "./runtime/values.ts";

/** `-i inplace`: what is printed while a file is read replaces that file, in one step, once it has been read. */
export class InPlaceEditor {
  readonly #runtime: Runtime;
  #name: Bytes | undefined;
  #text: Bytes = "";

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    runtime.global("inplace::enable").value ??= 1;
  }

  async begin(name: Bytes): Promise<void> {
    const runtime = this.#runtime;
    if (!isTrue(runtime.global("inplace::enable").get())) return;
    if (name === "-") return runtime.warn("inplace::begin: disabling in-place editing for invalid FILENAME `-'");
    this.#name = name;
    runtime.redirections.standardOutput = {
      write: (data) => {
        runtime.process.hold(data.length);
        this.#text += data;
      },
    };
  }

  async end(): Promise<void> {
    const runtime = this.#runtime;
    const { process } = runtime;
    const [name, text] = [this.#name, this.#text];
    if (name === undefined) return;
    this.#name = undefined;
    this.#text = "";
    runtime.redirections.standardOutput = process.stdout;
    const { mode } = await process.fs.stat(name);
    const replace = (path: Bytes, data: Bytes): Promise<void> =>
      process.fs.replace(path, mode, async (file) => process.writeTo(file, data));
    const suffix = runtime.globalText("inplace::suffix") || runtime.globalText("INPLACE_SUFFIX");
    if (suffix !== "") await replace(name + suffix, await process.fs.readFile(name));
    process.hold(-text.length);
    await replace(name, text);
  }
}
