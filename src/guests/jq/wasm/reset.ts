import { Buffer } from "#runtime/buffer";
import type { Heap } from "./heap.ts";

// A new instance, and the collection of the old one, take twice as long as a small run. So after such a run the memory
// is put back as it was, and the instance serves the next. The addresses hold for the version that package.json pins.

/** Static data comes first, then the stack that the constructors use, then the heap. */
const STATIC_END = 400_752;
export const HEAP_START = 1_449_328;
/** Where `sbrk` keeps the end of the heap. */
const BREAK_ADDRESS = 395_336;
/** Wiping more of the heap than this would save no time. */
const MOST_WIPED = 4 * 1024 * 1024;
/** Over twice the largest frame, so a stack that reached past such a stretch has left something in it. */
const STACK_STRETCH = 64 * 1024;
const UNTOUCHED = Buffer.alloc(STACK_STRETCH);

let initial: Uint8Array | undefined;

/** Comes before an instance first runs. */
export function noteInitialMemory({ bytes }: Heap): void {
  initial ??= new Uint8Array(bytes.subarray(0, STATIC_END));
}

/** Wipes all that a run has written. `main`'s stack lies within the heap. Gives false if the run used too much. */
export function resetMemory(heap: Heap, stackBottom: number, stackTop: number): boolean {
  const { bytes } = heap;
  const end = heap.int(BREAK_ADDRESS);
  const deepest = stackTop - STACK_STRETCH;
  if (!initial || stackTop === 0 || end < stackTop || end > stackTop + MOST_WIPED) return false;
  if (!bytes.subarray(deepest - STACK_STRETCH, deepest).equals(UNTOUCHED)) return false;
  bytes.set(initial);
  bytes.fill(0, HEAP_START - STACK_STRETCH, stackBottom + STACK_STRETCH);
  bytes.fill(0, deepest, end);
  return true;
}
