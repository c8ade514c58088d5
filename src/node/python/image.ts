import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Bytes, fromBuffer, toBuffer } from "../../base/bytes.ts";
import type { Archive } from "../../guests/python/wasm/library.ts";
import type { Addresses, Snapshot } from "../../guests/python/wasm/snapshot.ts";

// The image is the directory of all that Python's process loads. The build makes it, and it is never written again.

interface Index {
  readonly addresses: Addresses;
  /** Where each file lies in `library.bin`. Each is compressed by itself. */
  readonly files: Record<Bytes, [start: number, end: number]>;
}

export function writeImage(directory: string, files: ReadonlyMap<Bytes, Bytes>, { memory, addresses }: Snapshot): void {
  const index: Index = { addresses, files: {} };
  let size = 0;
  const parts = [...files].map(([name, data]) => {
    const part = deflateRawSync(toBuffer(data));
    index.files[name] = [size, size + part.length];
    size += part.length;
    return part;
  });
  writeFileSync(join(directory, "library.bin"), Buffer.concat(parts));
  writeFileSync(join(directory, "memory.bin"), deflateRawSync(memory));
  writeFileSync(join(directory, "index.json"), JSON.stringify(index));
}

export function readImage(directory: string): { module: WebAssembly.Module; archive: Archive; snapshot: Snapshot } {
  const read = (name: string): Buffer => readFileSync(join(directory, name));
  const { addresses, files }: Index = JSON.parse(read("index.json").toString());
  const library = read("library.bin");
  return {
    module: new WebAssembly.Module(read("python.wasm")),
    archive: {
      names: Object.keys(files),
      read: (name) => fromBuffer(inflateRawSync(library.subarray(...files[name]))),
    },
    snapshot: { addresses, memory: inflateRawSync(read("memory.bin"), { chunkSize: 16 * 1024 * 1024 }) },
  };
}
