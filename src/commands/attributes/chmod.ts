import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { type ModeChange, parseMode, permissionString } from "../shared/modes.ts";
import { list, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { CHANGE_OPTIONS, changeEach, statReference } from "./attributes.ts";

export const chmod = utility({
  usage: "[OPTION]... MODE[,MODE]... FILE...",
  summary: "Change the permissions of files. MODE is octal, or like u+x,go-w.",
  options: {
    ...CHANGE_OPTIONS,
    reference: value("--reference=FILE", "use the mode of this file"),
    dashedModes: list("--mode=MODE", "what a mode that begins with a dash, such as -x, stands for"),
  },
  rewrite(args) {
    const end = args.includes("--") ? args.indexOf("--") : args.length;
    return args.map((arg, at) => (at < end && /^-[Rcfv]*[rwxXstugoa,+=0-7]/.test(arg) ? `--mode=${arg}` : arg));
  },
  async run(process, { options, operands }) {
    const dashed = options.dashedModes.length > 0;
    const modeIsOperand = !dashed && options.reference === undefined;
    requireOperands(operands, modeIsOperand ? 2 : 1);
    let change: ModeChange;
    if (options.reference === undefined) {
      change = readMode(dashed ? options.dashedModes.join(",") : operands[0]);
    } else {
      if (dashed) throw new UsageError("cannot combine mode and --reference options");
      const { mode } = await statReference(process, options.reference);
      change = () => mode;
    }

    return changeEach(process, operands.slice(Number(modeIsOperand)), options, "roots", async (path, stat, isRoot) => {
      const name = quoteName(path);
      if (stat.kind === "symlink") {
        if (isRoot) throw new Failure(`cannot operate on dangling symlink ${name}`);
        return { changed: false, report: `neither symbolic link ${name} nor referent has been changed` };
      }
      const mode = change(stat.mode, stat.kind === "directory", process.umask);
      await explain(process.fs.chmod(path, mode), `changing permissions of ${name}`);
      const expected = change(stat.mode, stat.kind === "directory", 0);
      if (dashed && mode & ~expected) {
        const surprise = `new permissions are ${permissionString(mode)}, not ${permissionString(expected)}`;
        throw new Failure(`${quoteIfNeeded(path)}: ${surprise}`);
      }
      const changed = mode !== stat.mode;
      const outcome = changed ? `changed from ${describe(stat.mode)} to` : "retained as";
      return { changed, report: `mode of ${name} ${outcome} ${describe(mode)}` };
    });
  },
});

function readMode(text: Bytes): ModeChange {
  const change = parseMode(text);
  if (!change) throw new UsageError(`invalid mode: ${quoteValue(text)}`);
  return change;
}

function describe(mode: number): string {
  return `${mode.toString(8).padStart(4, "0")} (${permissionString(mode)})`;
}
