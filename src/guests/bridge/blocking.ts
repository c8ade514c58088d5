import type { Bytes } from "../../base/bytes.ts";
import { KernelClient } from "./client.ts";
import type { Exchange } from "./protocol.ts";
import type { SystemCalls } from "./system-calls.ts";

const PAGE = 65_536;
/** Under 2 GiB, a pointer is never negative. */
export const MOST_PAGES = 32_767;
const CHECK_IN_EVERY_MS = 20;

/** The bridge for a guest in a thread whose calls block, so that each gives its result at once. */
export class BlockingClient {
  readonly #client: KernelClient;
  #checkedInAt = 0;

  constructor(exchange: Exchange) {
    this.#client = new KernelClient(exchange);
  }

  get signals(): KernelClient["signals"] {
    return this.#client.signals;
  }

  call<Name extends keyof SystemCalls>(
    name: Name,
    ...args: Parameters<SystemCalls[Name]>
  ): Awaited<ReturnType<SystemCalls[Name]>> {
    return this.#client.call(name, ...args) as Awaited<ReturnType<SystemCalls[Name]>>;
  }

  print(data: Bytes): void {
    void this.#client.print(data);
  }

  /** A guest that computes calls this often. It sends on what was printed, and lets the kernel stop the guest. */
  checkIn(): void {
    if (performance.now() - this.#checkedInAt < CHECK_IN_EVERY_MS) return;
    this.call("flush");
    this.#checkedInAt = performance.now();
  }

  /** Grows `memory` to at least `size` bytes, once the session has granted them. Says whether it could. */
  resize(memory: WebAssembly.Memory, size: number): boolean {
    const pages = memory.buffer.byteLength / PAGE;
    const needed = Math.ceil((size >>> 0) / PAGE);
    if (needed > MOST_PAGES) return false;
    const added = Math.min(Math.max(needed, Math.ceil(pages * 1.125)), MOST_PAGES) - pages;
    this.call("grow", added * PAGE);
    memory.grow(added);
    return true;
  }

  exit(status: number, crash?: Bytes): void {
    this.#client.exit(status, crash);
  }
}
