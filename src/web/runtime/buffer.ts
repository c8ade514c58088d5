export { Buffer } from "buffer/index.js";

const strictDecoder = new TextDecoder("utf-8", { fatal: true });

export function isUtf8(data: Uint8Array): boolean {
  try {
    strictDecoder.decode(data);
    return true;
  } catch {
    return false;
  }
}
