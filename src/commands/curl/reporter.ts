import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { CurlError } from "./errors.ts";
import type { CurlOptions } from "./options.ts";

const WARNING_WIDTH = 70;

/** What curl says on stderr, as far as `-s`, `-S` and `-v` let it. */
export class Reporter {
  readonly #process: Process;
  readonly #options: CurlOptions;
  #trace: Bytes = "";

  constructor(process: Process, options: CurlOptions) {
    this.#process = process;
    this.#options = options;
  }

  /** Keeps lines for `-v` until the next `flush`, since they come from callbacks that cannot wait. */
  trace(mark: "*" | ">" | "<", text: Bytes): void {
    if (this.#options.verbose) this.#trace += text.replace(/[^\n]*\n/g, (line) => `${mark} ${line}`);
  }

  async flush(): Promise<void> {
    const text = this.#trace;
    this.#trace = "";
    if (text !== "") await this.#process.printError(text);
  }

  async warn(message: Bytes): Promise<void> {
    if (this.#options.silent) return;
    let rest = message;
    while (rest.length > WARNING_WIDTH) {
      const end = rest.lastIndexOf(" ", WARNING_WIDTH - 1) + 1 || WARNING_WIDTH;
      await this.#process.printError(`Warning: ${rest.slice(0, end)}\n`);
      rest = rest.slice(end);
    }
    await this.#process.printError(`Warning: ${rest}\n`);
  }

  async fail({ code, message, imposed }: CurlError): Promise<void> {
    await this.flush();
    if (imposed || !this.#options.silent || this.#options.showError) await this.#process.warn(`(${code}) ${message}`);
  }
}
