import { Buffer } from "node:buffer";
import { type Bytes, toBuffer } from "../../kernel/bytes.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { chunks, openOperand } from "../shared/inputs.ts";
import { flag, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { inUnits } from "./blocks.ts";

interface Codec {
  readonly name: string;
  /** So many bytes become so many digits. */
  readonly groupBytes: number;
  readonly groupDigits: number;
  /** Finds what is neither a digit nor padding. */
  readonly garbage: RegExp;
  /** Matches a whole group that ends in padding. */
  readonly padded: RegExp;
  /** Whether a last group that lacks its padding gives no bytes at all. */
  readonly dropsShortGroup: boolean;
  encode(data: Bytes): Bytes;
  /** Takes digits alone, and gives as many whole bytes as they hold. */
  decode(digits: Bytes): Bytes;
}

const BASE32_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

export const base64 = codecCommand({
  name: "base64",
  groupBytes: 3,
  groupDigits: 4,
  dropsShortGroup: false,
  garbage: /[^A-Za-z0-9+/=]/g,
  padded: /^[A-Za-z0-9+/]{2,3}=+$/,
  encode: (data) => toBuffer(data).toString("base64"),
  decode: (digits) => Buffer.from(digits, "base64").toString("latin1"),
});

export const base32 = codecCommand({
  name: "base32",
  groupBytes: 5,
  groupDigits: 8,
  dropsShortGroup: true,
  garbage: /[^A-Z2-7=]/g,
  padded: /^(?:[A-Z2-7]{2}|[A-Z2-7]{4,5}|[A-Z2-7]{7})=+$/,
  encode(data) {
    const digits = regroup(toBuffer(data), 8, 5).map((digit) => BASE32_DIGITS.charCodeAt(digit));
    return Buffer.from(digits)
      .toString("latin1")
      .padEnd(Math.ceil(data.length / 5) * 8, "=");
  },
  decode(digits) {
    const values = toBuffer(digits).map((digit) => (digit >= 0x41 ? digit - 0x41 : digit - 0x32 + 26));
    return Buffer.from(regroup(values, 5, 8)).toString("latin1", 0, (digits.length * 5) >> 3);
  },
});

/** Cuts a run of values of `from` bits into values of `to` bits; zeros fill the last. */
function regroup(values: Uint8Array, from: number, to: number): Uint8Array {
  const result = new Uint8Array(Math.ceil((values.length * from) / to));
  let bits = 0;
  let held = 0;
  for (let read = 0, written = 0; written < result.length; written++) {
    for (; held < to; held += from) bits = (bits << from) | (values[read++] ?? 0);
    held -= to;
    result[written] = (bits >> held) & ((1 << to) - 1);
  }
  return result;
}

function codecCommand(codec: Codec): Command {
  return utility({
    usage: "[OPTION]... [FILE]",
    summary: `Encode a file as ${codec.name}, or decode it.`,
    options: {
      decode: flag("-d, --decode", "decode"),
      lenient: flag("-i, --ignore-garbage", "when decoding, pass over what is not in the alphabet"),
      wrap: value("-w, --wrap=COLS", "break lines after COLS characters (76); 0 for never"),
    },
    async run(process, { options, operands }) {
      const wrap = requireCount(options.wrap ?? "76", "invalid wrap size");
      requireOperands(operands, 0, 1);
      const [name = "-"] = operands;
      const input = await explain(openOperand(process, name), quoteIfNeeded(name));
      if (input.file.kind === "directory") throw new Failure("read error: Is a directory");
      if (options.decode) await decodeAll(codec, input, process.stdout, options.lenient);
      else await encodeAll(codec, input, process.stdout, wrap);
      return 0;
    },
  });
}

async function encodeAll(codec: Codec, input: Input, output: Output, wrap: number): Promise<void> {
  let column = 0;
  for await (const chunk of inUnits(chunks(input), codec.groupBytes)) {
    const digits = codec.encode(chunk);
    let lines = "";
    let at = 0;
    for (; wrap > 0 && at + wrap - column <= digits.length; column = 0) {
      lines += `${digits.slice(at, at + wrap - column)}\n`;
      at += wrap - column;
    }
    column += digits.length - at;
    await output.write(lines + digits.slice(at));
  }
  if (wrap > 0 && column > 0) await output.write("\n");
}

async function decodeAll(codec: Codec, input: Input, output: Output, lenient: boolean): Promise<void> {
  async function* cleaned(): AsyncGenerator<Bytes> {
    for await (const chunk of chunks(input)) yield chunk.replace(lenient ? codec.garbage : /\n/g, "");
  }
  const size = codec.groupDigits;
  for await (const text of inUnits(cleaned(), size)) {
    const garbageAt = text.search(codec.garbage);
    const valid = garbageAt < 0 ? text : text.slice(0, garbageAt);
    for (let at = 0; at < text.length; ) {
      const padding = valid.indexOf("=", at);
      const end = padding < 0 ? valid.length : padding;
      const lastIsShort = codec.dropsShortGroup && end - (end % size) + size > text.length;
      await output.write(codec.decode(text.slice(at, lastIsShort ? end - (end % size) : end)));
      at = end - (end % size);
      if (at === text.length) break;
      const group = text.slice(at, at + size);
      if (group.length < size || !codec.padded.test(group)) throw new Failure("invalid input");
      at += size;
    }
  }
}
