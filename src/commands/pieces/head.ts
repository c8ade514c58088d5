import type { Bytes } from "../../base/bytes.ts";
import { eachInput } from "../shared/inputs.ts";
import { cannotRead } from "../shared/operands.ts";
import { UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { headings, PORTION_OPTIONS, portionOf, takeFirst, takeLast } from "./portion.ts";

export const head = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the first 10 lines of each file.",
  options: {
    bytes: value("-c, --bytes=[-]NUM", "the first NUM bytes; with -, all but the last NUM"),
    lines: value("-n, --lines=[-]NUM", "the first NUM lines; with -, all but the last NUM"),
    ...PORTION_OPTIONS,
    misplaced: value("-NUM", "as the first argument, the same as -n NUM"),
  },
  notes: "NUM may have a suffix: b (512), kB (1000), K (1024), MB, M, GB, G and so on.",
  rewrite: rewriteTraditional,
  run(process, args) {
    const { misplaced } = args.options;
    if (misplaced !== undefined) throw new UsageError(`invalid trailing option -- ${misplaced[0]}`);
    const portion = portionOf(args);
    const heading = headings(args);
    const { stdout } = process;
    return eachInput(
      process,
      args.operands,
      async (input, name) => {
        await stdout.write(heading(name, input));
        if (portion.sign !== "-") return takeFirst(input, portion, stdout);
        const left = await takeLast(process, input, portion, (data) => stdout.write(data));
        const { file } = input;
        if (file.kind === "file") file.seek(left.reduce((at, data) => at - data.length, file.position ?? 0));
      },
      cannotRead,
    );
  },
});

/** `-5`, `-5c`, `-2kq` and the like. */
function rewriteTraditional(args: readonly Bytes[]): readonly Bytes[] {
  const [, count, letters] = /^-(\d+)(.*)$/.exec(args[0] ?? "") ?? [];
  if (count === undefined) return args;
  const stray = /[^cbkmlqvz]/.exec(letters);
  if (stray) throw new UsageError(`invalid trailing option -- ${stray[0]}`);
  const unit = /[cbkm][^l]*$/.test(letters) ? "-c" : "-n";
  const multiplier = /([bkm])[^cbkm]*$/.exec(letters)?.[1] ?? "";
  const flags = [...letters.replace(/[cbkml]/g, "")].map((letter) => `-${letter}`);
  return [unit, count + multiplier, ...flags, ...args.slice(1)];
}
