import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { chunks, eachInput } from "../shared/inputs.ts";
import { flag, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

// These pagers copy their input, as the real ones do without a terminal.

const NO_EFFECT = "has no effect without a terminal";
const BANNER_RULE = "::::::::::::::\n";

const withoutStartCommands = (args: readonly Bytes[]): Bytes[] => args.filter((arg) => !arg.startsWith("+"));

export const less = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Copy files to stdout, as less does when that is no terminal.",
  notes: "Differences:\nA file that cannot be read is reported on stderr, and the exit code is 1 if none can.",
  follows: "less 590",
  options: {
    style: flag("-c, -e, -E, -f, -F, -g, -G, -i, -I, -K, -m, -M, -n, -N, -q, -Q, -r, -R, -s, -S, -X", NO_EFFECT),
    layout: value("-p, -P, -x, -z VALUE", NO_EFFECT),
  },
  rewrite: withoutStartCommands,
  async run(process, { operands }) {
    let shown = 0;
    await eachInput(process, operands, async (input) => {
      await copy(process, input);
      shown++;
    });
    return shown > 0 ? 0 : 1;
  },
});

export const more = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Copy stdin and then each file, under its name, to stdout, as more does when that is no terminal.",
  notes: "Differences:\nThere is no -s, and +LINE and +/PATTERN have no effect.",
  follows: "util-linux 2.38",
  options: {
    style: flag("-c, -d, -e, -f, -l, -p, -u", NO_EFFECT),
    lines: value("-n, --lines=N", NO_EFFECT),
    digits: value("-NUM", NO_EFFECT),
  },
  rewrite: withoutStartCommands,
  async run(process, { operands }) {
    await copy(process, process.stdin);
    if (operands.length === 0) return 0;
    const show = async (input: Input, name: Bytes): Promise<void> => {
      if (input.file.kind === "directory") return process.stdout.write(`\n*** ${name}: directory ***\n\n`);
      await process.stdout.write(`${BANNER_RULE}${name}\n${BANNER_RULE}`);
      await copy(process, input);
    };
    await eachInput(process, operands, show, (name, { message }) => `cannot open ${name}: ${message}`);
    return 0;
  },
});

async function copy({ stdout }: Process, input: Input): Promise<void> {
  for await (const chunk of chunks(input)) await stdout.write(chunk);
}
