// Doing a thing many times leaves no memory, descriptor, process or file behind.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { setImmediate, setTimeout } from "node:timers/promises";

const MIB = 2 ** 20;
/** Compiled code and caches settle within this. */
const MEMORY_SLACK_MB = 3;

function descendants(pid) {
  const path = `/proc/${pid}/task/${pid}/children`;
  const children = existsSync(path) ? readFileSync(path, "utf8").split(" ").filter(Boolean) : [];
  return children.flatMap((child) => [child, ...descendants(child)]);
}

async function census() {
  // Spare pipes for host programs are let go half a second after the last one.
  await setTimeout(700);
  gc();
  await setImmediate();
  gc();
  const { heapUsed, external } = process.memoryUsage();
  return {
    memoryMb: (heapUsed + external) / MIB,
    descriptors: readdirSync("/dev/fd").length,
    processes: descendants(process.pid).length,
    files: readdirSync(tmpdir(), { recursive: true }).length,
  };
}

/** Does `step` a tenth of `count` times to warm up, then `count` times, after which all must be as it was, give or take `slack`. */
export function leakless(name, count, makeOptions, step, slack = {}) {
  return {
    name: `leaks: ${count} ${name}`,
    capSecs: 240,
    async run(probe) {
      const bash = await probe.session(await makeOptions());
      const repeat = async (times) => {
        for (let i = 0; i < times; i++) await step(bash, i, probe);
        return census();
      };
      const before = await repeat(Math.max(count / 10, 110));
      const after = await repeat(count);
      const growth = after.memoryMb - before.memoryMb;
      probe.note = `memory ${growth.toFixed(1)} MB`;
      assert.ok(growth < MEMORY_SLACK_MB, "memory grew");
      for (const kind of ["descriptors", "processes", "files"]) {
        assert.ok(
          after[kind] <= before[kind] + (slack[kind] ?? 0),
          `${kind} went from ${before[kind]} to ${after[kind]}`,
        );
      }
    },
  };
}

export async function echoes(bash, script, i) {
  const { output } = await bash.exec(script.replaceAll("NUMBER", i));
  assert.equal(output, `${i}\n`);
}
