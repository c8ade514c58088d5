import { runInstead } from "../../kernel/gate.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireOperands } from "../shared/failures.ts";
import { quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { failedToRun, WRAPPER, WRAPPER_FAILED } from "./wrapper.ts";

export const nohup = utility({
  usage: "COMMAND [ARG]...",
  summary: "Run a command that ignores hangups. Its output is not redirected.",
  ...WRAPPER,
  options: {},
  run(process, { operands }) {
    requireOperands(operands, 1);
    process.setDisposition("HUP", "ignore");
    return runInstead(process, operands, {
      complain: ({ message }) => `nohup: failed to run command ${quoteName(operands[0])}: ${message}`,
    });
  },
});

export const nice = utility({
  usage: "[OPTION] [COMMAND [ARG]...]",
  summary: "Run a command, or print the niceness.",
  notes: "Differences:\nThe adjustment has no effect, and the niceness is always 0.",
  ...WRAPPER,
  options: { adjustment: value("-n, --adjustment=N", "add N to the niceness") },
  rewrite: (args) => args.map((arg, at) => (at === 0 && /^-[-+]?\d/.test(arg) ? `-n${arg.slice(1)}` : arg)),
  async run(process, { options: { adjustment }, operands }) {
    if (adjustment !== undefined && !/^[-+]?\d+$/.test(adjustment)) {
      throw new Failure(`invalid adjustment ${quoteValue(adjustment)}`, WRAPPER_FAILED);
    }
    if (operands.length > 0) {
      return runInstead(process, operands, {
        complain: ({ message }) => `nice: ${quoteValue(operands[0])}: ${message}`,
      });
    }
    if (adjustment !== undefined) throw new UsageError("a command must be given with an adjustment");
    await process.stdout.write("0\n");
    return 0;
  },
});

export const stdbuf = utility({
  usage: "OPTION... COMMAND [ARG]...",
  summary: "Run a command. MODE is L, 0 or a size.",
  notes: "Differences:\nThe modes have no effect: built-in utilities flush their output whenever they wait.",
  ...WRAPPER,
  options: {
    input: value("-i, --input=MODE", "the buffering of stdin"),
    output: value("-o, --output=MODE", "the buffering of stdout"),
    error: value("-e, --error=MODE", "the buffering of stderr"),
  },
  run(process, { options, operands, given }) {
    if (options.input === "L") throw new UsageError("line buffering stdin is meaningless");
    const invalid = given.find(({ value: mode }) => !/^(L|\d+|\d*[kKMGTPEZY](i?B)?)$/.test(mode));
    if (invalid) throw new Failure(`invalid mode ${quoteValue(invalid.value)}`, WRAPPER_FAILED);
    requireOperands(operands, 1);
    if (given.length === 0) throw new UsageError("you must specify a buffering mode option");
    return runInstead(process, operands, { complain: failedToRun(process, operands[0]) });
  },
});
