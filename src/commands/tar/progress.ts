import { parseCount } from "../shared/counts.ts";
import { humanSize } from "../shared/human-size.ts";
import { BLOCK } from "./header.ts";
import type { TarContext } from "./job.ts";
import { wrongUsage } from "./options.ts";

const MOST_BLOCKS = 4096;

/** Counts the records of the archive, for `--checkpoint` and `--totals`. */
export class Progress {
  readonly recordSize: number;
  readonly #job: TarContext;
  readonly #direction: "read" | "written";
  readonly #interval: number;
  readonly #startedMs = performance.now();
  #reported = 0;

  constructor(job: TarContext, direction: "read" | "written") {
    const { blocking = "20", checkpoint } = job.options;
    const blocks = parseCount(blocking);
    if (!blocks || blocks > MOST_BLOCKS) throw wrongUsage(`${blocking}: Invalid blocking factor`);
    const interval = checkpoint === undefined ? 0 : parseCount(checkpoint.replace(/^\./, "") || "10");
    if (interval === undefined) throw wrongUsage("--checkpoint value is not an integer");
    this.recordSize = blocks * BLOCK;
    this.#job = job;
    this.#direction = direction;
    this.#interval = interval || Infinity;
  }

  async reach(offset: number): Promise<void> {
    const { options, report } = this.#job;
    while ((this.#reported + this.#interval) * this.recordSize <= offset) {
      this.#reported += this.#interval;
      if (options.checkpoint?.startsWith(".")) await report.print(".");
      else await report.warn(`${this.#direction === "read" ? "Read" : "Write"} checkpoint ${this.#reported}`);
    }
  }

  async finish(offset: number): Promise<void> {
    const { process, options } = this.#job;
    const size = Math.ceil(offset / this.recordSize) * this.recordSize;
    await this.reach(size);
    if (!options.totals) return;
    const rate = Math.ceil((1000 * size) / (performance.now() - this.#startedMs + 1));
    const [total, speed] = [size, rate].map((bytes) => humanSize(bytes).replace(/[A-Z]$/, "$&i"));
    await process.printError(`Total bytes ${this.#direction}: ${size} (${total}B, ${speed}B/s)\n`);
  }
}
