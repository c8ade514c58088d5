import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";

/** Asks on stderr, and reads the answer from stdin. No answer means no. */
export async function confirm(process: Process, prompt: Bytes): Promise<boolean> {
  await process.printError(prompt);
  return /^[yY]/.test(await process.stdin.readLine());
}
