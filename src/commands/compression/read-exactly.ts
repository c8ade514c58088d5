import type { Bytes } from "../../base/bytes.ts";
import type { Input } from "../../kernel/streams.ts";

/** Gives fewer than `size` bytes only at the end of the input. For small sizes. */
export async function readExactly(input: Input, size: number): Promise<Bytes> {
  let data = "";
  while (data.length < size) {
    const chunk = await input.read(size - data.length);
    if (chunk === "") break;
    data += chunk;
  }
  return data;
}
