import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { eachInput } from "../shared/inputs.ts";
import { flag, type OptionValues } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { caretNotation } from "../shared/visible.ts";
import { isSameFile } from "../shared/walk.ts";

const OPTIONS = {
  all: flag("-A, --show-all", "the same as -vET"),
  numberNonblank: flag("-b, --number-nonblank", "number the lines that are not empty"),
  controlsAndEnds: flag("-e", "the same as -vE"),
  ends: flag("-E, --show-ends", "put $ at the end of each line"),
  number: flag("-n, --number", "number every line"),
  squeeze: flag("-s, --squeeze-blank", "print one empty line for a run of them"),
  controlsAndTabs: flag("-t", "the same as -vT"),
  tabs: flag("-T, --show-tabs", "show tabs as ^I"),
  unbuffered: flag("-u", "ignored"),
  controls: flag("-v, --show-nonprinting", "show other unprintable bytes with ^ and M-"),
};

export const cat = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the files one after another.",
  options: OPTIONS,
  async run(process, { options, operands, given }) {
    const decorate = given.length > 0 ? decorator(options) : undefined;
    let looped = false;
    const status = await eachInput(process, operands, async (input, name) => {
      if (await feedsItself(process, input)) {
        looped = true;
        return process.warn(`${quoteIfNeeded(name)}: input file is output file`);
      }
      for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
        await process.stdout.write(decorate ? decorate(chunk) : chunk);
      }
    });
    return looped ? 1 : status;
  },
});

async function feedsItself(process: Process, { file }: Input): Promise<boolean> {
  const target = process.stdout.file;
  if (file.kind !== "file" || target.kind !== "file") return false;
  const [from, to] = [await file.stat(), await target.stat()];
  return isSameFile(from, to) && (file.position ?? 0) < from.size;
}

/** Rewrites chunks as the options ask. Its state carries over from one file to the next. */
function decorator(options: OptionValues<typeof OPTIONS>): (chunk: Bytes) => Bytes {
  const controls = options.controls || options.all || options.controlsAndEnds || options.controlsAndTabs;
  const tabs = options.tabs || options.all || options.controlsAndTabs;
  const ends = options.ends || options.all || options.controlsAndEnds;
  const hidden = [controls && "[^\\t\\n -~]", tabs && "\\t", ends && "\\r(?=\\n)"].filter(Boolean).join("|");
  const toShow = hidden === "" ? undefined : new RegExp(hidden, "g");
  let lineNumber = 0;
  let emptyRun = 0;
  let midLine = false;
  return (chunk) => {
    const pieces = (toShow ? chunk.replace(toShow, caretNotation) : chunk).split("\n");
    let result = "";
    for (let i = 0; i < pieces.length; i++) {
      const piece = pieces[i];
      const ended = i < pieces.length - 1;
      if (!ended && piece === "") break;
      if (!midLine) {
        emptyRun = piece === "" ? emptyRun + 1 : 0;
        if (options.squeeze && emptyRun > 1) continue;
        if (options.numberNonblank ? piece !== "" : options.number) result += `${String(++lineNumber).padStart(6)}\t`;
      }
      result += ended ? piece + (ends ? "$\n" : "\n") : piece;
      midLine = !ended;
    }
    return result;
  };
}
