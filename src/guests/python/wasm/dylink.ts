import { type Bytes, fromBuffer } from "../../../base/bytes.ts";

// Reads what a shared library of WebAssembly says of itself: see "DynamicLinking.md" of WebAssembly's tool conventions.

export interface Dylink {
  memorySize: number;
  memoryAlignment: number;
  tableSize: number;
  needed: Bytes[];
  searchPaths: Bytes[];
}

const SECTION = { custom: 0, table: 4, memory: 5 };
const SUBSECTION = { sizes: 1, needed: 2, searchPaths: 5 };

class Reader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      if (this.#at >= this.#bytes.length) throw new Error("the file is cut short");
      const byte = this.#bytes[this.#at++];
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  #sized(): Uint8Array {
    const size = this.number();
    this.#at += size;
    return this.#bytes.subarray(this.#at - size, this.#at);
  }

  name(): Bytes {
    return fromBuffer(this.#sized());
  }

  names(): Bytes[] {
    return Array.from({ length: this.number() }, () => this.name());
  }

  *sections(): Generator<[id: number, body: Reader]> {
    while (this.#at < this.#bytes.length) yield [this.number(), new Reader(this.#sized())];
  }
}

export function readDylink(binary: Uint8Array): Dylink {
  if (fromBuffer(binary.subarray(0, 4)) !== "\0asm") throw new Error("it is not built for WebAssembly");
  let dylink: Dylink | undefined;
  for (const [id, section] of new Reader(binary.subarray(8)).sections()) {
    // These would lie outside the memory that is counted against the session's limit.
    if (id === SECTION.memory || id === SECTION.table) throw new Error("it has a memory or a table of its own");
    if (id === SECTION.custom && section.name() === "dylink.0") dylink = readSubsections(section);
  }
  if (!dylink) throw new Error("it is not a shared library");
  return dylink;
}

function readSubsections(section: Reader): Dylink {
  const dylink: Dylink = { memorySize: 0, memoryAlignment: 1, tableSize: 0, needed: [], searchPaths: [] };
  for (const [id, part] of section.sections()) {
    if (id === SUBSECTION.needed) dylink.needed = part.names();
    if (id === SUBSECTION.searchPaths) dylink.searchPaths = part.names();
    if (id === SUBSECTION.sizes) {
      dylink.memorySize = part.number();
      dylink.memoryAlignment = 2 ** part.number();
      dylink.tableSize = part.number();
    }
  }
  return dylink;
}
