import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { lacks, session } from "../../../test/support/run.ts";

const noise = (size) => createHash("shake256", { outputLength: size }).update("seed").digest();
const numbers = (count) =>
  Buffer.from(Array.from({ length: count }, (_, n) => `line ${(n * n) % 9973} of ${n}\n`).join(""));
const INPUTS = {
  nothing: Buffer.alloc(0),
  "one byte": Buffer.from("a"),
  text: numbers(20_000),
  noise: noise(150_000),
  "noise between text": Buffer.concat([numbers(3000), noise(140_000), numbers(3000), noise(140_000)]),
  "more than a block": Buffer.concat([Buffer.alloc(4_200_000), numbers(3000), Buffer.alloc(5_000_000, "abc")]),
};

for (const [program, variants] of [
  ["xz", [[], ["-0", "-Csha256"], ["-T2", "--block-size=50000", "-Ccrc32"], ["--lzma2=lc=0,lp=2,pb=0,dict=4KiB"]]],
  ["zstd", [[], ["-12"], ["--no-check", "--fast"]]],
]) {
  describe.skipIf(lacks(program))(program, () => {
    const real = (args, input) => spawnSync(program, ["-c", ...args], { input, maxBuffer: 2 ** 26 }).stdout;

    test.each(Object.keys(INPUTS))("reads what the real one makes of %s, and writes what it reads", async (name) => {
      const plain = INPUTS[name];
      const bash = await session({ files: { plain } });
      for (const args of variants) {
        await bash.fs.writeFile("theirs", real(args, plain));
        expect((await bash.exec(`cat theirs theirs | ${program} -d | cmp - <(cat plain plain)`)).output).toBe("");
      }
      await bash.exec(`${program} < plain > ours`);
      const ours = await bash.fs.readFile("ours");
      expect(spawnSync(program, ["-t"], { input: ours }).status).toBe(0);
      expect(real(["-d"], ours).equals(plain)).toBe(true);
      expect(ours.length).toBeLessThan(name === "text" ? plain.length / 2 : plain.length + 100);
    });

    test("never takes damaged data for sound", async () => {
      const plain = numbers(60);
      const packed = real([], plain);
      const bash = await session({ files: { plain } });
      for (let at = 0; at < packed.length; at++) {
        const damaged = Buffer.from(packed);
        damaged[at] ^= 1 << (at % 8);
        await bash.fs.writeFile("damaged", damaged);
        await bash.fs.writeFile("cut", packed.subarray(0, at));
        const script = `${program} -d < damaged > out; [[ $? == 1 ]] || cmp out plain; ${program} -t < cut; echo $?`;
        expect((await bash.exec(script)).stdout, `byte ${at}`).toBe("1\n");
      }
    });

    test("a bomb meets the deadline", async () => {
      const bash = await session({ files: { bomb: real(["-1"], Buffer.alloc(2 ** 24)) } });
      const { status } = await bash.exec(`while cat bomb; do :; done | ${program} -d > /dev/null`, { timeoutMs: 200 });
      expect(status).toBe("timeout");
    });
  });
}
