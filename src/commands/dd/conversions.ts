import type { Bytes } from "../../base/bytes.ts";
import type { Plan } from "./operands.ts";

/** Applies dd's `conv=` to a stream that comes in pieces. */
export class Converter {
  truncatedRecords = 0;
  readonly #plan: Plan;
  /** The byte that waits for its partner under `swab`. */
  #odd: Bytes = "";
  /** The record that is not complete yet, under `block` and `unblock`. */
  #partial: Bytes = "";

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  convert(data: Bytes): Bytes {
    const { conversions } = this.#plan;
    let text = data;
    if (conversions.has("lcase")) text = text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
    if (conversions.has("ucase")) text = text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    if (conversions.has("swab")) {
      const all = this.#odd + text;
      const even = all.length - (all.length % 2);
      this.#odd = all.slice(even);
      text = all.slice(0, even).replace(/(.)(.)/gs, "$2$1");
    }
    return this.#reshape(text);
  }

  finish(): Bytes {
    const text = this.#reshape(this.#odd);
    return this.#partial === "" ? text : text + this.#record(this.#partial);
  }

  #reshape(data: Bytes): Bytes {
    const { conversions, recordSize } = this.#plan;
    if (recordSize === 0 || !(conversions.has("block") || conversions.has("unblock"))) return data;
    const all = this.#partial + data;
    const cut = (_: unknown, index: number): Bytes => all.slice(index * recordSize, (index + 1) * recordSize);
    const records = conversions.has("block")
      ? all.split("\n")
      : Array.from({ length: Math.floor(all.length / recordSize) + 1 }, cut);
    this.#partial = (records.pop() ?? "").slice(0, recordSize + 1);
    return records.map((record) => this.#record(record)).join("");
  }

  #record(record: Bytes): Bytes {
    const { conversions, recordSize } = this.#plan;
    if (conversions.has("unblock")) return `${record.replace(/(?<! ) +$/, "")}\n`;
    if (record.length > recordSize) this.truncatedRecords++;
    return record.slice(0, recordSize).padEnd(recordSize);
  }
}
