import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "../kernel/bytes.ts";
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
