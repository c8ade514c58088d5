import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { chunks, openOperand } from "../shared/inputs.ts";
import { BadUsage, CurlError, EXIT } from "./errors.ts";
import type { CurlArguments } from "./options.ts";
import { urlEncode } from "./target.ts";

/** What a request sends. It is read afresh for each redirect and retry. */
export interface Body {
  readonly length: number | undefined;
  readonly type?: Bytes;
  read(): AsyncIterable<Bytes>;
}

const SLICE = 64 * 1024;

export function bodyOf(data: Bytes): Body {
  return {
    length: data.length,
    async *read() {
      for (let at = 0; at < data.length; at += SLICE) yield data.slice(at, at + SLICE);
    },
  };
}

export function joinBodies(parts: readonly Body[], type: Bytes): Body {
  const isSized = parts.every(({ length }) => length !== undefined);
  return {
    type,
    length: isSized ? parts.reduce((sum, { length = 0 }) => sum + length, 0) : undefined,
    async *read() {
      for (const part of parts) yield* part.read();
    },
  };
}

/** Streams a file, or gives undefined if it cannot be read. What is not a regular file can be sent only once. */
export async function fileBody(process: Process, name: Bytes): Promise<Body | undefined> {
  const stat = name === "-" ? undefined : await process.fs.tryStat(name);
  if (name !== "-" && (!stat || stat.kind === "directory" || !(await process.fs.allows(name, "read"))))
    return undefined;
  const length = stat?.kind === "file" ? stat.size : undefined;
  let isSpent = false;
  async function* stream(): AsyncGenerator<Bytes> {
    const input = await openOperand(process, name);
    try {
      yield* chunks(input);
    } finally {
      input.close();
    }
  }
  return {
    length,
    read() {
      if (isSpent) throw new CurlError(EXIT.cannotRewind, "necessary data rewind wasn't possible");
      isSpent = length === undefined;
      return stream();
    },
  };
}

/** The whole of a file that an option names; `-` is stdin. */
export async function readArgument(process: Process, option: string, name: Bytes): Promise<Bytes> {
  try {
    const input = await openOperand(process, name);
    return await input.readAll().finally(() => input.close());
  } catch (caught) {
    throw new BadUsage(
      `option ${option}: error encountered when reading a file: ${name}: ${systemError(caught).message}`,
      EXIT.readError,
    );
  }
}

/** What `-d` and its kin add up to, or undefined if none was given. */
export async function collectData(process: Process, { given }: CurlArguments): Promise<Bytes | undefined> {
  let all: Bytes | undefined;
  for (const { key, value } of given) {
    const content = (option: string): Promise<Bytes> | Bytes =>
      value.startsWith("@") ? readArgument(process, option, value.slice(1)) : value;
    let data: Bytes;
    if (key === "data")
      data = value.startsWith("@") ? await convert(process, await content("-d"), dropLineEnds) : value;
    else if (key === "dataRaw") data = value;
    else if (key === "dataBinary") data = await content("--data-binary");
    else if (key === "json") data = await content("--json");
    else if (key === "dataUrlencode") data = await encodeField(process, "--data-urlencode", value);
    else continue;
    all = all && key !== "json" ? `${all}&${data}` : (all ?? "") + data;
  }
  return all;
}

/** Reads `text`, `=text`, `name=text`, `@file` or `name@file`. */
export async function encodeField(process: Process, option: string, field: Bytes): Promise<Bytes> {
  const at = field.includes("=") ? field.indexOf("=") : field.indexOf("@");
  const rest = field.slice(at + 1);
  const content = field[at] === "@" ? await readArgument(process, option, rest) : rest;
  const encoded = await convert(process, content, (slice) => urlEncode(slice).replaceAll("%20", "+"));
  return at > 0 ? `${field.slice(0, at)}=${encoded}` : encoded;
}

function dropLineEnds(data: Bytes): Bytes {
  return data.replace(/[\r\n\0]/g, "");
}

async function convert(process: Process, data: Bytes, change: (slice: Bytes) => Bytes): Promise<Bytes> {
  let result = "";
  for await (const slice of bodyOf(data).read()) {
    const changed = change(slice);
    process.hold(changed.length);
    result += changed;
    await process.tick(slice.length >> 4);
  }
  return result;
}
