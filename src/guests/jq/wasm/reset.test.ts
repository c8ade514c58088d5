import wasm from "jq-wasm/jq.wasm?base64";
import { expect, test } from "vitest";
import { createJq } from "./guest.ts";

const { Instance } = WebAssembly;
const module = new WebAssembly.Module(Buffer.from(wasm, "base64"));

/** Runs a filter, and gives the memory that the next run of the same worker starts with, and whether that is reused. */
function memoryAfter(filter) {
  const instances = [];
  class Recorded extends Instance {
    constructor(...args) {
      super(...args);
      instances.push(this);
    }
  }
  WebAssembly.Instance = Recorded;
  const exchange = ({ name }) => (name === "stat" ? { error: "ENOENT" } : {});
  if (filter) createJq(module, exchange, true)({ argv: ["jq", "-n", filter], env: [["KEY", "made-up"]], cwd: "/" });
  createJq(module, exchange, true);
  WebAssembly.Instance = Instance;
  return { bytes: Buffer.from(instances.at(-1).exports.F.buffer), isReused: instances.length === 1 };
}

test.each([
  ['$ENV.KEY | gsub("a"; "b") | ascii_upcase, (0 | todate)', true],
  ["syntax error (", true],
  ["reduce range(3000) as $i (0; [.]) | . < .", false],
  ["[range(1000000)] | length", false],
])("after %s, the next run's memory equals a new instance's", (filter, isReused) => {
  const after = memoryAfter(filter);
  expect([after.bytes.equals(memoryAfter().bytes), after.isReused]).toEqual([true, isReused]);
});
