import { expect, test } from "vitest";
import { HEADER_SIZE, parseFromApp, toReplyFrame } from "./frames.ts";

test.each([
  { value: "" },
  { value: '\n{"a"\0\xff\n', signals: ["INT"] },
  { value: { name: "a\nb" } },
  { error: "ENOENT" },
])("the reply %j reaches Python whole", (reply) => {
  const frame = toReplyFrame(reply);
  expect(frame.readUInt32LE()).toBe(frame.length - HEADER_SIZE);
  expect(parseFromApp(frame.subarray(HEADER_SIZE))).toEqual(reply);
});
