import { Failure } from "../../kernel/unwind.ts";
import { SECURITY_CONTEXT } from "../attributes/contexts.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { parseMode } from "../shared/modes.ts";
import { value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

export const mkfifo = utility({
  usage: "[OPTION]... NAME...",
  summary: "Create named pipes.",
  options: { mode: value("-m, --mode=MODE", "give them this mode, as chmod reads it"), context: SECURITY_CONTEXT },
  run(process, { options, operands }) {
    requireOperands(operands, 1);
    const mode = options.mode === undefined ? undefined : parseMode(options.mode)?.(0o666, false, process.umask);
    if (options.mode !== undefined && mode === undefined) throw new Failure("invalid mode");
    if (mode !== undefined && mode > 0o777) throw new Failure("mode must specify only file permission bits");
    return eachOperand(process, operands, async (path) => {
      await explain(process.fs.mkfifo(path), `cannot create fifo ${quoteName(path)}`);
      if (mode !== undefined) await process.fs.chmod(path, mode);
    });
  },
});
