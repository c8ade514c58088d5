import type { Bytes } from "../../base/bytes.ts";
import type { Input } from "../../kernel/streams.ts";
import { Corrupt } from "./deflate.ts";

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

/** The same, for data that is damaged if it ends early. */
export async function readWhole(input: Input, size: number, complaint: string): Promise<Bytes> {
  const data = await readExactly(input, size);
  if (data.length < size) throw new Corrupt(complaint);
  return data;
}
