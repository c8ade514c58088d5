import { type Bytes, detach } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import { Sink } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Regex } from "../../pattern/regex.ts";
import { Ropes } from "../grep/ropes.ts";
import type { Bulk } from "./bulk.ts";
import type { Dialect } from "./script.ts";
import type { InputFiles, LineWriter } from "./streams.ts";

/** What a command gives: the index of the one to run next, or one of these ways to end the cycle. */
export const END_CYCLE = -1;
export const DELETE = -2;

export type Step = () => Maybe<number>;

export interface Script {
  readonly steps: readonly Step[];
  readonly bulk: Bulk | undefined;
}

export interface Settings extends Dialect {
  readonly quiet: boolean;
  readonly posix: boolean;
  readonly lineLength: number;
}

/** What `a`, `r` and `R` put off until the end of the cycle. */
type Appendix = () => Maybe<void>;

/** The state of a running script, and its cycle. */
export class Editor {
  readonly process: Process;
  readonly settings: Settings;
  /** The files of `w`, by name. */
  readonly files = new Map<Bytes, LineWriter>();
  /** Called before each stream of input. */
  readonly resets: (() => void)[] = [];
  input: InputFiles;
  output: LineWriter;
  pattern: Bytes = "";
  hold: Bytes = "";
  /** Whether each space is printed with a separator. */
  patternTerminated = true;
  holdTerminated = true;
  substituted = false;
  /** Set by `q` and `Q`. */
  exitCode: number | undefined;
  readonly #ropes: Ropes;
  #appendices: Appendix[] = [];
  #lastRegex: Regex | undefined;

  constructor(process: Process, settings: Settings, input: InputFiles, output: LineWriter) {
    this.process = process;
    this.settings = settings;
    this.input = input;
    this.output = output;
    this.#ropes = new Ropes(process.system.memory);
  }

  /** Runs the script over each line of `input`. */
  async run({ steps, bulk }: Script): Promise<void> {
    for (const reset of this.resets) reset();
    this.hold = "";
    while (this.exitCode === undefined) {
      const more = this.input.hasMore();
      if (more !== true && !(await more)) return;
      if (bulk && --bulk.rest < 0) await bulk.run();
      this.pattern = this.takeLine();
      let next = 0;
      while (next >= 0 && next < steps.length) {
        const stepping = steps[next]();
        next = typeof stepping === "number" ? stepping : await stepping;
        const turn = this.process.tick(0.25 + (this.pattern.length >> 8));
        if (turn) await turn;
      }
      const printing = next === DELETE ? undefined : this.autoprint();
      if (printing) await printing;
      if (this.#appendices.length > 0) await this.flushAppendices();
    }
  }

  takeLine(): Bytes {
    const line = this.input.take();
    this.patternTerminated = this.input.terminated;
    this.substituted = false;
    return line;
  }

  print(writer = this.output): Maybe<void> {
    return writer.line(this.pattern, this.patternTerminated);
  }

  autoprint(): Maybe<void> {
    if (!this.settings.quiet) return this.print();
  }

  append(appendix: Appendix): void {
    const { memory } = this.process.system;
    const count = this.#appendices.push(appendix);
    memory.require(count * 64);
    memory.requireCount(count);
  }

  dropAppendices(): void {
    this.#appendices = [];
  }

  flushAppendices(): Maybe<void> {
    if (this.#appendices.length > 0) return each(this.#appendices.splice(0), (appendix) => appendix());
  }

  /** Two spaces as one. */
  join(first: Bytes, second: Bytes): Bytes {
    // A line is a slice of a chunk of input, which it would keep alive. The longer part is not copied at each join.
    const { separator } = this.settings;
    const isFirstShorter = first.length < second.length;
    return this.#ropes.grown(isFirstShorter ? detach(first + separator) + second : first + detach(separator + second));
  }

  /** Notes the regex in use, or for an empty one gives the one used last. */
  use(regex: Regex | undefined): Regex {
    this.#lastRegex = regex ?? this.#lastRegex;
    if (!this.#lastRegex) throw new Failure("-e expression #1, char 0: no previous regular expression");
    return this.#lastRegex;
  }

  /** Gives what a shell command prints. */
  async shell(command: Bytes): Promise<Bytes> {
    let printed = "";
    const stdout = new Sink((data) => {
      this.process.system.memory.require(printed.length + data.length);
      printed += data;
    });
    await this.process.spawn(["sh", "-c", command], { stdout });
    return printed;
  }

  /** Runs the pattern space as a command, and keeps its output there. */
  evaluate(): Maybe<void> {
    return andThen(this.shell(this.pattern), (printed) => {
      this.pattern = printed.endsWith(this.settings.separator) ? printed.slice(0, -1) : printed;
    });
  }
}
