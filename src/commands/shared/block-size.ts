import type { Bytes } from "../../base/bytes.ts";
import type { Environment } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { humanSize } from "./human-size.ts";
import { parseSize } from "./sizes.ts";

/** Shows a number of bytes in some unit. */
export type SizeFormat = (bytes: number) => string;

export const BLOCK = 512;
/** The size in which files are best read and written, as stat reports it. */
export const IO_BLOCK = 4096;

export const inUnitsOf =
  (unit: number, suffix = ""): SizeFormat =>
  (bytes) =>
    Math.ceil(bytes / unit) + suffix;

function readBlockSize(text: Bytes): SizeFormat | undefined {
  if (text === "human-readable") return (bytes) => humanSize(bytes);
  if (text === "si") return (bytes) => humanSize(bytes, 1000);
  const spec = text.replace(/^'/, "");
  const unit = spec.endsWith("b") ? undefined : parseSize(spec.replace(/[gtpe]/, (letter) => letter.toUpperCase()));
  // A unit without a number is shown after each size.
  const suffix = /^\d/.test(spec) ? "" : (spec.charAt(0).toUpperCase() + spec.slice(1)).replace("KB", "kB");
  return unit ? inUnitsOf(unit, suffix) : undefined;
}

/** Reads the value of `--block-size`: `1K`, `M`, `human-readable` or `si`. */
export function parseBlockSize(text: Bytes, option: string, exitCode: number): SizeFormat {
  const format = readBlockSize(text);
  if (format) return format;
  throw new Failure(`invalid ${/^[1-9]/.test(text) ? "suffix in " : ""}${option} argument '${text}'`, exitCode);
}

/** What the utility's own variable, or BLOCK_SIZE, asks for. */
export function blockSizeFromEnvironment(env: Environment, name: Bytes): SizeFormat | undefined {
  return readBlockSize(env.get(name) ?? env.get("BLOCK_SIZE") ?? "");
}

export function defaultBlockSize(env: Environment): SizeFormat {
  return readBlockSize(env.get("BLOCKSIZE") ?? "") ?? inUnitsOf(env.has("POSIXLY_CORRECT") ? BLOCK : 1024);
}
