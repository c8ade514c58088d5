import { expect, test } from "vitest";
import { programDirectory } from "../../../test/support/host.ts";
import { lacks } from "../../../test/support/run.ts";
import { seatbeltProfile, trySeatbelt } from "./seatbelt.ts";

// Seatbelt itself cannot be run here. These stand in for `sandbox-exec -p PROFILE /bin/bash --norc -c SCRIPT DIRECTORY`.
const standIn = (body) => `${programDirectory({ "sandbox-exec": `#!/bin/bash\nshift 2\n${body}` })}/sandbox-exec`;
const bubblewrap = (limits) => standIn(`exec bwrap --dev-bind / / ${limits.join(" ")} "$@"`);
const [WRITES, READS, NETWORK] = [
  '--ro-bind "$5/closed" "$5/closed"',
  '--ro-bind /dev/null "$5/hidden"',
  "--unshare-net",
];

test.skipIf(lacks("bwrap")).each([
  [[WRITES, READS, NETWORK], undefined],
  [[READS, NETWORK], "a write outside"],
  [[WRITES, NETWORK], "a hidden read"],
  [[WRITES, READS], "a connection"],
])("the trial passes only if all three are stopped (%j)", async (limits, missed) => {
  expect((await trySeatbelt(bubblewrap(limits)))?.problem).toBe(missed && `Seatbelt was not seen to stop ${missed}`);
});

test("the trial fails where nothing runs at all", async () => {
  expect((await trySeatbelt(standIn("exit 1"))).problem).toContain("runs no program");
});

test("a profile denies by default, lets the innermost rule decide, and quotes paths", () => {
  const binds = [
    { path: "/", writable: false, hides: false },
    { path: "/Users", writable: false, hides: true },
    { path: '/Users/a/"x"', writable: true, hides: false },
  ];
  const lines = seatbeltProfile(binds, ['/Users/a/"x"/.envrc'], 4000).split("\n");
  const wanted = [
    "(deny default)",
    '(deny file-read* (subpath "/Users"))',
    '(allow file-write* (subpath "/Users/a/\\"x\\""))',
    '(deny file-write* (subpath "/Users/a/\\"x\\"/.envrc"))',
    '(allow network-outbound (remote ip "localhost:4000"))',
  ];
  expect(lines.filter((line) => wanted.includes(line))).toEqual(wanted);
});
