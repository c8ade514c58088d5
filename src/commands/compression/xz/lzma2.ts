import { type Bytes, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import { complete } from "../../../base/steps.ts";
import type { Process } from "../../../kernel/process.ts";
import { Corrupt, type Writer } from "../deflate.ts";
import { MatchFinder } from "../match-finder.ts";
import { CORRUPT, decodeChunk, type Window } from "./lzma-decoder.ts";
import { encodeChunk } from "./lzma-encoder.ts";
import { Model } from "./model.ts";

// LZMA2 cuts LZMA into chunks. The first byte of each says whether it is compressed, and what it resets.

const STORED_FIRST = 0x01;
const STORED = 0x02;
const COMPRESSED = 0x80;
const RESETS_STATE = 0xa0;
const SETS_PROPERTIES = 0xc0;
const RESETS_DICTIONARY = 0xe0;
/** lc=3, lp=0 and pb=2, which are xz's defaults. */
const PROPERTIES = 0x5d;

/** Compresses `data` with a dictionary of its own. It does not write the zero byte that ends a sequence of chunks. */
export async function compressLzma2(process: Process, data: Uint8Array, depth: number, write: Writer): Promise<void> {
  const finder = new MatchFinder(data, depth);
  let model: Model | undefined;
  for (let start = 0; start < data.length; ) {
    const control = model ? COMPRESSED : start === 0 ? RESETS_DICTIONARY : SETS_PROPERTIES;
    model ??= new Model(PROPERTIES);
    const { packed, end } = await complete(process, encodeChunk(model, finder, data, start));
    const size = end - start - 1;
    if (packed.length <= size) {
      const sizes = String.fromCharCode(control | (size >> 16)) + toUint16(size) + toUint16(packed.length - 1);
      await write(sizes + (control === COMPRESSED ? "" : String.fromCharCode(PROPERTIES)) + packed);
    } else {
      const header = String.fromCharCode(start === 0 ? STORED_FIRST : STORED) + toUint16(size);
      await write(header + fromBuffer(data.subarray(start, end)));
      model = undefined;
    }
    start = end;
  }
}

/** Expands chunks up to the zero byte. `read` gives exactly as many bytes as it is asked for. */
export async function expandLzma2(
  process: Process,
  read: (size: number) => Promise<Bytes>,
  dictionarySize: number,
  write: Writer,
): Promise<void> {
  const window: Window = { bytes: new Uint8Array(), end: 0, offset: 0 };
  const readNumber = async (size: number): Promise<number> => toBuffer(await read(size)).readUIntBE(0, size);
  let properties = -1;
  let model: Model | undefined;
  for (let control = await readNumber(1); control !== 0; control = await readNumber(1)) {
    if (control > STORED && control < COMPRESSED) throw new Corrupt(CORRUPT);
    if (control === STORED_FIRST || control >= RESETS_DICTIONARY) {
      window.end = window.offset = 0;
      model = undefined;
    }
    const size = (control < COMPRESSED ? 0 : (control & 0x1f) << 16) + (await readNumber(2)) + 1;
    makeRoom(process, window, size, dictionarySize);
    if (control < COMPRESSED) {
      window.bytes.set(toBuffer(await read(size)), window.end);
      window.end += size;
    } else {
      const packedSize = (await readNumber(2)) + 1;
      if (control >= SETS_PROPERTIES) properties = await readNumber(1);
      if (control >= RESETS_STATE && properties >= 0 && Model.isValid(properties)) model = new Model(properties);
      if (!model || !Model.isValid(properties)) throw new Corrupt(CORRUPT);
      await complete(process, decodeChunk(model, toBuffer(await read(packedSize)), window, size));
    }
    await write(fromBuffer(window.bytes.subarray(window.end - size, window.end)));
  }
  process.hold(-window.bytes.length);
}

/** The window grows with the data, so a header that claims a huge dictionary costs nothing. */
function makeRoom(process: Process, window: Window, size: number, dictionarySize: number): void {
  const { bytes, end } = window;
  if (end + size <= bytes.length) return;
  const kept = Math.min(end, dictionarySize);
  const length = Math.max(bytes.length, 2 * kept + size);
  process.hold(length - bytes.length);
  if (length > bytes.length) window.bytes = new Uint8Array(length);
  window.bytes.set(bytes.subarray(end - kept, end));
  window.offset += end - kept;
  window.end = kept;
}

function toUint16(value: number): Bytes {
  return String.fromCharCode((value >> 8) & 0xff, value & 0xff);
}
