import EventEmitter from "events/events.js";
import { StringDecoder } from "string_decoder/lib/string_decoder.js";
import type { Buffer } from "./buffer.ts";
import { coded } from "./errors.ts";
import { on } from "./events.ts";

interface Options {
  input: NodeJS.ReadableStream;
  output?: NodeJS.WritableStream;
  prompt?: string;
}

/** A terminal edits lines itself, so this only splits lines and writes prompts. */
class Interface extends EventEmitter {
  closed = false;
  readonly input: Options["input"];
  readonly output: Options["output"];
  #prompt: string;
  #answer: ((line: string) => void) | undefined;

  constructor({ input, output, prompt = "> " }: Options) {
    super();
    this.input = input;
    this.output = output;
    this.#prompt = prompt;
    const decoder = new StringDecoder("utf8");
    let rest = "";
    let endedInReturn = false;
    const onData = (chunk: Buffer | string): void => {
      let text = typeof chunk === "string" ? chunk : decoder.write(chunk);
      if (endedInReturn && text[0] === "\n") text = text.slice(1);
      endedInReturn = text.endsWith("\r");
      const lines = text.includes("\r") ? text.split(/\r\n?|\n/) : text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      for (const line of lines) this.#deliver(line);
    };
    const onEnd = (): void => {
      if (rest !== "") this.emit("line", rest);
      this.close();
    };
    input
      .on("data", onData)
      .on("end", onEnd)
      .on("error", (error) => this.emit("error", error));
    this.once("close", () => input.off("data", onData).off("end", onEnd));
    input.resume();
  }

  #deliver(line: string): void {
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) answer(line);
    else this.emit("line", line);
  }

  /** Without a callback it gives a promise, as in `readline/promises`. */
  question(query: string, ...rest: unknown[]): Promise<string> | undefined {
    if (this.closed) throw coded(new Error("readline was closed"), "ERR_USE_AFTER_CLOSE");
    const callback = rest.at(-1);
    if (typeof callback !== "function") return new Promise((resolve) => this.question(query, resolve));
    this.output?.write(query);
    this.#answer = (line) => callback(line);
    return undefined;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  prompt(): void {
    this.output?.write(this.#prompt);
  }

  pause(): this {
    this.input.pause();
    return this;
  }

  resume(): this {
    this.input.resume();
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.pause().emit("close");
  }

  [Symbol.asyncIterator](): AsyncGenerator<unknown> {
    const lines = on(this, "line", { close: ["close"] });
    return (async function* () {
      for await (const [line] of lines) yield line;
    })();
  }
}

export function createInterface(first: Options | Options["input"], output?: Options["output"]): Interface {
  return new Interface("input" in first ? first : { input: first, output });
}

export const readline = { Interface, createInterface };
