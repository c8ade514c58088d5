import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../base/bytes.ts";
import { MemoryMeter } from "../kernel/memory.ts";
import { bytesIn, type FileImage, PAGE_SIZE, Page, type PlacedPage } from "./image/image.ts";

/** V8 keeps a buffer of this size on its heap, which is far cheaper, until a native call such as `write` is given it. */
const SMALL_PAGE = 64;

/**
 * The bytes of a file in memory. They lie in pages off the JS heap, so that no write copies more than one page,
 * and a hole costs nothing. A `Page` is shared with images, and is copied to a plain buffer before a write.
 */
export class Contents {
  readonly #meter: MemoryMeter;
  readonly #pages: Map<number, Buffer | Page>;
  #size: number;
  #allocated: number;

  /** An image's pages have been charged for already, with its whole tree. */
  constructor(meter: MemoryMeter, image?: FileImage) {
    this.#meter = meter;
    this.#pages = new Map(image?.pages);
    this.#size = image?.size ?? 0;
    this.#allocated = image ? bytesIn(image.pages) : 0;
  }

  /** For reading an image that belongs to no store. */
  static reading(image: FileImage): Contents {
    return new Contents(new MemoryMeter(0), image);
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
      const page = bytesOf(this.#pages.get((at - offset) / PAGE_SIZE));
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
      if (length > SMALL_PAGE) page.write(data.slice(done, done + length), offset, "latin1");
      else for (let at = 0; at < length; at++) page[offset + at] = data.charCodeAt(done + at);
      done += length;
      this.#size = Math.max(this.#size, position + done);
    }
  }

  truncate(size: number): void {
    const [last, kept] = [Math.floor(size / PAGE_SIZE), size % PAGE_SIZE];
    if (kept > 0 && kept < (this.#pages.get(last)?.length ?? 0)) this.#resize(last, kept);
    for (const [index, page] of this.#pages) {
      if (index * PAGE_SIZE < size) continue;
      this.#pages.delete(index);
      this.#account(-page.length);
    }
    this.#size = size;
  }

  /** Shares the pages with an image, without the room that was kept for appending. */
  freeze(): PlacedPage[] {
    const placed: PlacedPage[] = new Array(this.#pages.size);
    let count = 0;
    this.#pages.forEach((held, index) => {
      placed[count++] = [index, held instanceof Page ? held : this.#share(index, held)];
    });
    return placed;
  }

  #share(index: number, held: Buffer): Page {
    const used = this.#size - index * PAGE_SIZE;
    const bytes = used < held.length ? this.#resize(index, used) : held;
    const page = new Page(bytes.length, bytes);
    this.#pages.set(index, page);
    return page;
  }

  #pageWithRoom(index: number, needed: number): Buffer {
    const page = this.#pages.get(index);
    const had = page?.length ?? 0;
    if (page instanceof Page) return this.#resize(index, Math.max(needed, had));
    if (page && had >= needed) return page;
    return this.#resize(index, Math.min(PAGE_SIZE, Math.max(needed, had * 2)));
  }

  #resize(index: number, length: number): Buffer {
    const old = bytesOf(this.#pages.get(index));
    this.#account(length - (old?.length ?? 0));
    const page = Buffer.alloc(length);
    old?.copy(page);
    this.#pages.set(index, page);
    return page;
  }

  #account(change: number): void {
    this.#meter.charge(change);
    this.#meter.offHeap += change;
    this.#allocated += change;
  }
}

function bytesOf(page: Buffer | Page | undefined): Buffer | undefined {
  return page instanceof Page ? page.value : page;
}
