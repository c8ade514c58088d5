import { requireOperands } from "../shared/failures.ts";
import { lineChunks } from "../shared/inputs.ts";
import { flag } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const REFERENCE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

export const envsubst = utility({
  usage: "[OPTION] [TEXT]",
  summary: "Replace references to exported variables in standard input: all, or only those that TEXT refers to.",
  follows: "GNU gettext 0.21",
  options: { list: flag("-v, --variables", "only print the names that TEXT refers to") },
  async run(process, { options, operands }) {
    requireOperands(operands, Number(options.list), 1);
    const names = Array.from(operands[0]?.matchAll(REFERENCE) ?? [], (match) => match[1] ?? match[2]);
    if (options.list) {
      await process.stdout.write(names.map((name) => `${name}\n`).join(""));
      return 0;
    }
    const chosen = operands.length > 0 ? new Set(names) : undefined;
    for await (const chunk of lineChunks(process.stdin)) {
      let copied = 0;
      for (const { 0: reference, 1: bare, 2: braced, index } of chunk.matchAll(REFERENCE)) {
        const name = bare ?? braced;
        const value = chosen?.has(name) === false ? reference : (process.env.get(name) ?? "");
        const blocked = process.stdout.write(chunk.slice(copied, index) + value) ?? process.tick();
        if (blocked) await blocked;
        copied = index + reference.length;
      }
      await process.stdout.write(chunk.slice(copied));
    }
    return 0;
  },
});
