import type { Bytes } from "../../base/bytes.ts";
import { randomBytes } from "../../base/random.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { IO_BLOCK } from "../shared/block-size.ts";
import { requireCount, requireSize } from "../shared/counts.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { choose, flag, UsageError, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const random = (size: number): Bytes => randomBytes(size);
const zeros = (size: number): Bytes => "\0".repeat(size);

export const shred = utility({
  usage: "[OPTION]... FILE...",
  summary: "Overwrite files with random bytes, and remove them if asked.",
  notes: `Differences:
A name is not obscured before it is removed.
Under an overlay only the upper copy is overwritten.`,
  options: {
    force: flag("-f, --force", "make the file writable if need be"),
    passes: value("-n, --iterations=N", "overwrite N times, in place of 3"),
    size: value("-s, --size=N", "overwrite this many bytes"),
    remove: value("-u, --remove[=HOW]", "remove the file afterwards"),
    verbose: flag("-v, --verbose", "report each pass"),
    exact: flag("-x, --exact", "do not round the size up to a whole block"),
    zero: flag("-z, --zero", "end with a pass of zeros"),
  },
  run(process, { options, operands }) {
    const { fs } = process;
    const randomPasses = requireCount(options.passes ?? "3", "invalid number of passes");
    const passes = randomPasses + Number(options.zero);
    const size = options.size === undefined ? undefined : requireSize(options.size, "invalid file size");
    if (options.remove) choose("--remove", options.remove, ["unlink", "wipe", "wipesync"]);
    if (operands.length === 0) throw new UsageError("missing file operand");
    return eachOperand(process, operands, async (path) => {
      const name = quoteIfNeeded(path);
      const report = (text: Bytes): unknown => options.verbose && process.warn(`${name}: ${text}`);
      const refused = `${name}: failed to open for writing`;
      const stat = await explain(fs.stat(path), refused);
      if (options.force && !(await fs.allows(path, "write"))) await explain(fs.chmod(path, 0o200), refused);
      const length = size ?? (options.exact ? stat.size : Math.ceil(stat.size / IO_BLOCK) * IO_BLOCK);
      await explain(overwrite(process, path, 0, zeros), refused);
      for (let pass = 1; pass <= passes && length > 0; pass++) {
        const isRandom = pass <= randomPasses;
        await report(`pass ${pass}/${passes} (${isRandom ? "random" : "000000"})...`);
        await explain(overwrite(process, path, length, isRandom ? random : zeros), `${name}: error writing`);
      }
      if (options.remove === undefined) return;
      await report("removing");
      await explain(fs.unlink(path), `${name}: failed to remove`);
      await report("removed");
    });
  },
});

async function overwrite(process: Process, path: Bytes, length: number, fill: (size: number) => Bytes): Promise<void> {
  const output = await process.openOutput(path, { write: true });
  try {
    for (let at = 0; at < length; at += CHUNK_SIZE) await output.write(fill(Math.min(CHUNK_SIZE, length - at)));
    await output.flush();
    // Otherwise the host may drop the pass from its cache, and leave the old bytes on the disk.
    await output.file.sync(process);
  } finally {
    await output.close();
  }
}
