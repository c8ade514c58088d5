import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { APPEND, OVERWRITE } from "../../kernel/filesystem.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { choose, flag, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const ERROR_MODES = ["warn", "warn-nopipe", "exit", "exit-nopipe"];

export const tee = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Copy standard input to each file, and to standard output.",
  options: {
    append: flag("-a, --append", "add to the files"),
    ignoreInterrupts: flag("-i, --ignore-interrupts", "ignore SIGINT"),
    onError: value("-p, --output-error[=MODE]", "on a write error: warn, warn-nopipe (default), exit or exit-nopipe"),
  },
  async run(process, { options, operands }) {
    const mode = choose("--output-error", options.onError || "warn-nopipe", ERROR_MODES);
    if (options.onError !== undefined) process.setDisposition("PIPE", "ignore");
    if (options.ignoreInterrupts) process.setDisposition("INT", "ignore");
    let status = 0;
    const report = async (name: Bytes, caught: unknown): Promise<void> => {
      const error = systemError(caught);
      if (error.code === "EPIPE" && mode.endsWith("nopipe")) return;
      await process.warn(`${quoteIfNeeded(name)}: ${error.message}`);
      status = 1;
    };
    const givesUp = (): boolean => status !== 0 && mode.startsWith("exit");

    const targets = new Set<{ name: Bytes; file: OpenFile }>([{ name: "standard output", file: process.fds.get(1) }]);
    for (const name of operands) {
      try {
        targets.add({ name, file: process.own(await process.fs.open(name, options.append ? APPEND : OVERWRITE)) });
      } catch (caught) {
        await report(name, caught);
      }
    }
    const { stdin } = process;
    while (targets.size > 0 && !givesUp()) {
      const chunk = await stdin.read();
      if (chunk === "") break;
      for (const target of targets) {
        try {
          await process.writeTo(target.file, chunk);
        } catch (caught) {
          targets.delete(target);
          await report(target.name, caught);
          if (givesUp()) break;
        }
      }
    }
    return status;
  },
});
