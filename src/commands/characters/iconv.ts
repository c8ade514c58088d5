import type { Bytes } from "../../base/bytes.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { commit } from "../shared/draft.ts";
import { chunks, eachInput } from "../shared/inputs.ts";
import { openTarget } from "../shared/operands.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { isSameFile } from "../shared/walk.ts";
import { CHARSET_NAMES, type Charset, findCharset, INCOMPLETE } from "./charsets.ts";

/** Spellings in ASCII for what does not simply decompose into a letter and its accents. */
const LOOKALIKES = new Map(
  `ß:ss æ:ae Æ:AE œ:oe Œ:OE ø:o Ø:O đ:d Đ:D ð:d Ð:D þ:th Þ:TH ł:l Ł:L ı:i €:EUR £:GBP ¥:JPY ¢:c ©:(C) ®:(R) ™:(TM)
‘:' ’:' ‚:, “:" ”:" „:,, «:<< »:>> ‹:< ›:> ‐:- ‑:- –:- —:-- −:- •:o ·:. ×:x ÷:/ ±:+/- ¡:! µ:u →:-> ←:<- ≤:<= ≥:>= ≠:!=`
    .split(/\s/)
    .map((entry) => [entry[0], entry.slice(2)]),
);
const ASCII_RUN = /[\0-\x7f]+/y;

interface Conversion {
  readonly from: Charset;
  readonly to: Charset;
  readonly approximate: boolean;
  /** Leave out what cannot be converted, and go on. */
  readonly skip: boolean;
}

export const iconv = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Convert text from one character set to another.",
  follows: "glibc 2.36",
  options: {
    from: value("-f, --from-code=NAME", "the character set of the input (UTF-8)"),
    to: value("-t, --to-code=NAME", "that of the output; add //TRANSLIT to approximate, or //IGNORE to skip"),
    skip: flag("-c", "leave out what cannot be converted"),
    list: flag("-l, --list", "list the character sets"),
    output: value("-o, --output=FILE", "write to FILE"),
    silent: flag("-s, --silent", "ignored"),
  },
  notes: `Differences:
- There are fewer character sets: -l lists them. UTF-7 and EBCDIC are not among them.
- //TRANSLIT knows only Latin letters and common signs.`,
  async run(process, { options, operands }) {
    if (options.list) {
      await process.stdout.write(CHARSET_NAMES.map((name) => `${name}//\n`).join(""));
      return 0;
    }
    const { from, to } = charsetsOf(options.from ?? "", options.to ?? "");
    if (to.prepare) await complete(process, to.prepare());
    const ignores = /[/,]IGNORE/i.test(options.to ?? "");
    const conversion = { from, to, approximate: /[/,]TRANSLIT/i.test(options.to ?? ""), skip: options.skip || ignores };
    const output = await openTarget(process, options.output);
    try {
      const status = await eachInput(
        process,
        operands,
        async (input) => {
          const { skipped, size } = await convert(process, input, output, conversion);
          if (skipped && !options.skip) throw new Failure(`illegal input sequence at position ${size}`);
        },
        (name, error, opened) =>
          `${opened ? "error while reading the input" : `cannot open input file \`${name}'`}: ${error.message}`,
      );
      if (status === 0 || !(await isAmong(process, options.output, operands))) await commit(output);
      return status;
    } catch (caught) {
      // What was converted before a bad character is kept, but never in place of the input.
      if (caught instanceof Failure && !(await isAmong(process, options.output, operands))) await commit(output);
      throw caught;
    }
  },
});

async function isAmong({ fs }: Process, path: Bytes | undefined, others: readonly Bytes[]): Promise<boolean> {
  const stat = path === undefined ? undefined : await fs.tryStat(path);
  for (const other of others) {
    const otherStat = stat && (await fs.tryStat(other));
    if (stat && otherStat && isSameFile(stat, otherStat)) return true;
  }
  return false;
}

function charsetsOf(fromName: Bytes, toName: Bytes): { from: Charset; to: Charset } {
  const [from, to] = [fromName, toName].map((name) => findCharset(name.split("/")[0]));
  if (from && to) return { from, to };
  const subject = from
    ? `conversion to \`${toName}' is`
    : to
      ? `conversion from \`${fromName}' is`
      : `conversions from \`${fromName}' and to \`${toName}' are`;
  throw new Failure(`${subject} not supported\nTry \`iconv --help' or \`iconv --usage' for more information.`);
}

async function convert(
  process: Process,
  input: Input,
  output: Pick<Output, "write">,
  conversion: Conversion,
): Promise<{ skipped: boolean; size: number }> {
  const { to } = conversion;
  let { from } = conversion;
  let mark = to.mark ?? "";
  let skipped = false;
  let offset = 0;
  let data = "";
  for await (const chunk of chunks(input)) {
    data += chunk;
    let at = 0;
    if (from.detect && from.decode(data, 0)[0] !== INCOMPLETE) [from, at] = from.detect(data);
    let result = "";
    let failed = false;
    while (at < data.length) {
      ASCII_RUN.lastIndex = at;
      const run = from.extendsAscii && to.extendsAscii ? ASCII_RUN.exec(data)?.[0] : undefined;
      const [code, length] = run ? [0, run.length] : from.decode(data, at);
      if (code === INCOMPLETE) break;
      const bytes = run ?? (code < 0 ? undefined : encode(code, conversion));
      failed = bytes === undefined && !conversion.skip;
      if (failed) break;
      skipped ||= bytes === undefined;
      result += bytes ?? "";
      at += length;
      const turn = process.tick();
      if (turn) await turn;
    }
    if (result !== "") {
      await output.write(mark + result);
      mark = "";
    }
    offset += at;
    data = data.slice(at);
    if (failed) throw new Failure(`illegal input sequence at position ${offset}`);
  }
  if (data !== "") throw new Failure("incomplete character or shift sequence at end of buffer");
  return { skipped, size: offset };
}

function encode(code: number, { to, approximate }: Conversion): Bytes | undefined {
  const exact = to.encode(code);
  if (exact !== undefined || !approximate) return exact;
  const char = String.fromCodePoint(code);
  const plain =
    LOOKALIKES.get(char) ??
    char
      .normalize("NFKD")
      .replace(/\p{Mn}/gu, "")
      .replace(/(.+)⁄(.+)/, " $1/$2 ");
  return Array.from(/^[ -~]*$/.test(plain) ? plain : "?", (each) => to.encode(each.charCodeAt(0))).join("");
}
