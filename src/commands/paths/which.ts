import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { eachOperand } from "../shared/failures.ts";
import { flag } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

export const which = utility({
  usage: "[-a] NAME...",
  summary: "Print the file that each command would run from.",
  follows: "debianutils 5.7",
  usageStatus: 2,
  stopAtOperand: true,
  options: { all: flag("-a", "print every match on the PATH") },
  async run(process, { options, operands }) {
    if (operands.length === 0) return 1;
    return eachOperand(process, operands, async (name) => {
      const paths = await locate(process, name);
      for (const path of options.all ? paths : paths.slice(0, 1)) await process.stdout.write(`${path}\n`);
      return paths.length > 0;
    });
  },
});

async function locate(process: Process, name: Bytes): Promise<Bytes[]> {
  const { fs, system, env } = process;
  if (!name.includes("/")) return system.programs.locate(name, env.get("PATH"), process);
  return (await fs.tryStat(name))?.kind === "file" && (await fs.allows(name, "execute")) ? [name] : [];
}
