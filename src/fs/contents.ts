import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../base/bytes.ts";
import type { MemoryMeter } from "../kernel/memory.ts";

const PAGE_SIZE = 256 * 1024;

/**
 * The bytes of a file in memory. They lie in pages off the JS heap, so that no write copies more than one page,
 * and a hole costs nothing.
 */
export class Contents {
  readonly #meter: MemoryMeter;
  readonly #pages = new Map<number, Buffer>();
  #size = 0;
  #allocated = 0;

  constructor(meter: MemoryMeter) {
    this.#meter = meter;
  }

  get size(): number {
    return this.#size;
  }

  /** The bytes that are not holes. */
  get stored(): number {
    return Math.min(this.#size, this.#allocated);
  }

  read(position: number, size: number): Bytes {
    const end = Math.min(position + size, this.#size);
    let data = "";
    for (let at = position; at < end; ) {
      const offset = at % PAGE_SIZE;
      const length = Math.min(end - at, PAGE_SIZE - offset);
      const page = this.#pages.get((at - offset) / PAGE_SIZE);
      data += (page?.toString("latin1", offset, offset + length) ?? "").padEnd(length, "\0");
      at += length;
    }
    return data;
  }

  write(position: number, data: Bytes): void {
    for (let done = 0; done < data.length; ) {
      const offset = (position + done) % PAGE_SIZE;
      const length = Math.min(data.length - done, PAGE_SIZE - offset);
      const page = this.#pageWithRoom((position + done - offset) / PAGE_SIZE, offset + length);
      page.write(data.slice(done, done + length), offset, "latin1");
      done += length;
      this.#size = Math.max(this.#size, position + done);
    }
  }

  truncate(size: number): void {
    for (const [index, page] of this.#pages) {
      const kept = size - index * PAGE_SIZE;
      if (kept <= 0) {
        this.#pages.delete(index);
        this.#account(-page.length);
      } else if (kept < page.length) {
        page.fill(0, kept);
      }
    }
    this.#size = size;
  }

  #pageWithRoom(index: number, needed: number): Buffer {
    const page = this.#pages.get(index);
    const had = page?.length ?? 0;
    if (page && had >= needed) return page;
    const length = Math.min(PAGE_SIZE, Math.max(needed, had * 2));
    this.#account(length - had);
    const grown = Buffer.alloc(length);
    page?.copy(grown);
    this.#pages.set(index, grown);
    return grown;
  }

  #account(change: number): void {
    this.#meter.charge(change);
    this.#meter.offHeap += change;
    this.#allocated += change;
  }
}
