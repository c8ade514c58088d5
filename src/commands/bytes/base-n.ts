import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireCount } from "../shared/counts.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { chunks, openOperand } from "../shared/inputs.ts";
import { flag, type OptionValues, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { inUnits } from "./blocks.ts";
import { CODECS, type Codec } from "./codecs.ts";

const OPTIONS = {
  decode: flag("-d, --decode", "decode"),
  lenient: flag("-i, --ignore-garbage", "when decoding, pass over what is not in the alphabet"),
  wrap: value("-w, --wrap=COLS", "break lines after COLS characters (76); 0 for never"),
};

export const base64 = codecCommand("base64");
export const base32 = codecCommand("base32");

export const basenc = utility({
  usage: "ENCODING [OPTION]... [FILE]",
  summary: "Encode a file, or decode it.",
  options: {
    base64: flag("--base64", "as base64 does"),
    base64url: flag("--base64url", "the same, with - and _ for + and /"),
    base32: flag("--base32", "as base32 does"),
    base32hex: flag("--base32hex", "the same, with the digits 0 to V"),
    base16: flag("--base16", "in hexadecimal"),
    base2msbf: flag("--base2msbf", "in binary, the highest bit first"),
    ...OPTIONS,
  },
  notes: "Differences:\n- There is no --base2lsbf or --z85.",
  run(process, args) {
    const name = args.last(...(Object.keys(CODECS) as (keyof typeof CODECS)[]));
    if (name === undefined) throw new UsageError("missing encoding type");
    return convert(process, CODECS[name], args.options, args.operands);
  },
});

function codecCommand(name: keyof typeof CODECS): Command {
  return utility({
    usage: "[OPTION]... [FILE]",
    summary: `Encode a file as ${name}, or decode it.`,
    options: OPTIONS,
    run: (process, { options, operands }) => convert(process, CODECS[name], options, operands),
  });
}

async function convert(
  process: Process,
  codec: Codec,
  options: OptionValues<typeof OPTIONS>,
  operands: readonly Bytes[],
): Promise<number> {
  const wrap = requireCount(options.wrap ?? "76", "invalid wrap size");
  requireOperands(operands, 0, 1);
  const [name = "-"] = operands;
  const input = await explain(openOperand(process, name), quoteIfNeeded(name));
  if (input.file.kind === "directory") throw new Failure("read error: Is a directory");
  if (options.decode) await decodeAll(codec, input, process.stdout, options.lenient);
  else await encodeAll(codec, input, process.stdout, wrap);
  return 0;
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
      if (group.length < size || valid.length < at + size || !codec.padded.test(group))
        throw new Failure("invalid input");
      at += size;
    }
  }
}
