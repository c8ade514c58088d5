import type { Bytes } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import type { Zone } from "../../format/zone.ts";
import type { Totals } from "./gzip-format.ts";

const SIZE_WIDTH = 19;
const DETAIL_HEADING = "method  crc     date  time  ";

/** How much smaller the compressed data is. */
export function savings({ plain, packed }: Totals): Bytes {
  return `${(plain === 0 ? 0 : (100 * (plain - packed)) / plain).toFixed(1).padStart(5)}%`;
}

/** The table of `gzip -l`. */
export class Listing {
  readonly #verbose: boolean;
  readonly #quiet: boolean;
  readonly #zone: Zone;
  readonly #sum: Totals = { plain: 0, packed: 0, framing: 0, crc: 0 };
  #rows = 0;

  constructor(options: { readonly verbose: boolean; readonly quiet: boolean }, zone: Zone) {
    this.#verbose = options.verbose;
    this.#quiet = options.quiet;
    this.#zone = zone;
  }

  row(totals: Totals, name: Bytes, mtimeMs: number): Bytes {
    const sum = this.#sum;
    sum.plain += totals.plain;
    // gzip takes only the last file's framing out of the total ratio.
    sum.packed += sum.framing + totals.packed;
    sum.framing = totals.framing;
    const heading = `${this.#detail(DETAIL_HEADING)}${columns("compressed", "uncompressed", " ratio", "uncompressed_name")}`;
    const date = strftime("%b %e %H:%M", instantFromMs(mtimeMs), this.#zone);
    const detail = this.#detail(`defla ${totals.crc.toString(16).padStart(8, "0")} ${date} `);
    return (this.#rows++ === 0 && !this.#quiet ? heading : "") + detail + sizes(totals, name);
  }

  total(): Bytes {
    return this.#rows < 2 || this.#quiet
      ? ""
      : this.#detail(" ".repeat(DETAIL_HEADING.length)) + sizes(this.#sum, "(totals)");
  }

  #detail(text: Bytes): Bytes {
    return this.#verbose ? text : "";
  }
}

function sizes(totals: Totals, name: Bytes): Bytes {
  return columns(String(totals.packed + totals.framing), String(totals.plain), savings(totals), name);
}

function columns(packed: Bytes, plain: Bytes, ratio: Bytes, name: Bytes): Bytes {
  return `${packed.padStart(SIZE_WIDTH)} ${plain.padStart(SIZE_WIDTH)} ${ratio} ${name}\n`;
}
