import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "../../base/bytes.ts";
import { OutputLog } from "./output-log.ts";
import { Secrets, StreamMask } from "./secrets.ts";

const SEEDED = { seed: 2, numRuns: 300 };

test("the log keeps a head and a tail of whole characters, and counts the rest", () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "\n", "é", "😀") }), { maxLength: 30 });
  fc.assert(
    fc.property(chunks, fc.nat(60), (texts, capacity) => {
      const log = new OutputLog(capacity);
      for (const text of texts) log.append("stdout", encode(text));
      const all = encode(texts.join(""));
      const [head, tail = ""] = log
        .since(0)
        .flatMap((block) => block.pieces())
        .map(({ stream, data }) => (stream === "stdout" ? data : "|"))
        .join("")
        .split("|");
      expect(all.startsWith(head) && all.endsWith(tail)).toBe(true);
      expect(head.length + tail.length).toBeLessThanOrEqual(capacity);
      expect(head.length + tail.length + log.droppedBytes).toBe(all.length);
      expect(log.droppedBytes === 0).toBe(all.length <= capacity);
      expect(decode(head) + decode(tail)).not.toContain("\ufffd");
    }),
    SEEDED,
  );
});

test("from any offset, the log gives each stream's bytes that it kept, and later writes change none of them", () => {
  const write = fc.tuple(fc.constantFrom("stdout", "stderr"), fc.constantFrom(1, 2, 7, 5000, 16_384, 20_000));
  const capacities = fc.constantFrom(0, 9, 30_000, 100_000, Infinity);
  fc.assert(
    fc.property(fc.array(write, { maxLength: 20 }), capacities, fc.nat(), (writes, capacity, seed) => {
      const log = new OutputLog(capacity);
      const texts = writes.map(([stream, size]) => "".padEnd(size, stream === "stdout" ? "ABC" : "1234\t"));
      for (const [at, [stream]] of writes.entries()) log.append(stream, texts[at]);
      const all = texts.join("");
      const offset = seed % (all.length + 1);
      const headSize = Math.min(all.length, Math.floor(capacity / 2));
      const kept = all.slice(offset, headSize) + all.slice(Math.max(offset, headSize + log.droppedBytes));
      const blocks = log.since(offset).filter(({ data }) => !data.includes("dropped"));
      log.append("stdout", "late");
      const read = (name) => blocks.map((block) => block.texts()[name]).join("");
      expect(read("output")).toBe(kept);
      expect([read("stdout"), read("stderr")]).toEqual([kept.replace(/[^A-C]+/g, ""), kept.replace(/[A-C]+/g, "")]);
    }),
    SEEDED,
  );
});

test("a secret is masked however the stream is cut", () => {
  const secrets = new Secrets(["abab", "abc", "c.a"]);
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[abc.]{0,4}$/)), (chunks) => {
      const mask = new StreamMask(secrets);
      expect(chunks.map((chunk) => mask.push(chunk)).join("") + mask.flush()).toBe(secrets.mask(chunks.join("")));
    }),
    SEEDED,
  );
});
