import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand, requireOperands } from "../shared/failures.ts";
import { flag, quoteValue } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const POSIX_PATH_MAX = 255;
const POSIX_NAME_MAX = 14;

export const pathchk = utility({
  usage: "[OPTION]... NAME...",
  summary: "Check that file names are valid, or portable.",
  options: {
    posix: flag("-p", "check against the least that POSIX promises"),
    awkward: flag("-P", "refuse empty names and leading dashes"),
    both: flag("--portability", "both"),
  },
  run(process, { options: { posix, awkward, both }, operands }) {
    requireOperands(operands, 1);
    return eachOperand(process, operands, async (path) => {
      if (path === "" && (posix || awkward || both)) throw new Failure("empty file name");
      if ((awkward || both) && /(^|\/)-/.test(path)) {
        throw new Failure(`leading '-' in a component of file name ${quoteName(path)}`);
      }
      if (posix || both) return requirePortable(path);
      await process.fs.lstat(path).catch((caught: unknown) => {
        const { code, message } = systemError(caught);
        if (code !== "ENOENT" || path === "") throw new Failure(`${quoteIfNeeded(path)}: ${message}`);
      });
    });
  },
});

function requirePortable(path: Bytes): void {
  const odd = /[^\w./-][\x80-\xbf]*/.exec(path)?.[0];
  if (odd) throw new Failure(`nonportable character ${quoteValue(odd)} in file name ${quoteName(path)}`);
  if (path.length > POSIX_PATH_MAX) {
    throw new Failure(`limit ${POSIX_PATH_MAX} exceeded by length ${path.length} of file name ${quoteName(path)}`);
  }
  const name = path.split("/").find(({ length }) => length > POSIX_NAME_MAX);
  if (name === undefined) return;
  throw new Failure(
    `limit ${POSIX_NAME_MAX} exceeded by length ${name.length} of file name component ${quoteValue(name)}`,
  );
}
