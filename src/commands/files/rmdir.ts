import type { Bytes } from "../../base/bytes.ts";
import { trimTrailingSlashes } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand, requireOperands } from "../shared/failures.ts";
import { flag } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { ancestorsOf } from "./mkdir.ts";

export const rmdir = utility({
  usage: "[OPTION]... DIRECTORY...",
  summary: "Remove empty directories.",
  splitsPaths: true,
  options: {
    ignoreFull: flag("--ignore-fail-on-non-empty", "a directory that is not empty is no error"),
    parents: flag("-p, --parents", "then remove each parent that the operand names"),
    verbose: flag("-v, --verbose", "name each directory tried"),
  },
  run(process, { options, operands }) {
    requireOperands(operands, 1);
    return eachOperand(process, operands, async (operand) => {
      for (const path of options.parents ? [operand, ...ancestorsOf(operand).reverse()] : [operand]) {
        if (options.verbose) await process.stdout.write(`${process.name}: removing directory, ${quoteName(path)}\n`);
        try {
          await process.fs.rmdir(path);
        } catch (caught) {
          const error = systemError(caught);
          if (options.ignoreFull && error.code === "ENOTEMPTY") return;
          const reason = (await isLinkWithSlash(process, path)) ? "Symbolic link not followed" : error.message;
          throw new Failure(`failed to remove ${path === operand ? "" : "directory "}${quoteName(path)}: ${reason}`);
        }
      }
    });
  },
});

async function isLinkWithSlash(process: Process, path: Bytes): Promise<boolean> {
  return path.endsWith("/") && (await process.fs.tryLstat(trimTrailingSlashes(path)))?.kind === "symlink";
}
