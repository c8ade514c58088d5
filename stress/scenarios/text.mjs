// The text tools at work on millions of lines or fields. They are left to finish, so that every phase is watched.
import assert from "node:assert/strict";
import { assertEnding, SUCCEEDS } from "../endings.mjs";
import { UNCOUNTED } from "./scripts.mjs";

const OLD = "seq 2000000 > a;";
const CHANGED = `${OLD} sed 's/7$/x/' a > b;`;
const REPLACED = `${OLD} sed 's/^/x/' a > b;`;
const SHUFFLED = "seq 100000 > a; shuf a > b;";
const FIELDS = "seq 2000000 | paste -sd '\\t ' > a;";

/** What to do first, what is watched, and what it prints. */
const WORK = [
  [CHANGED, "diff a b | grep -c '^>'", 200_000],
  [CHANGED, "diff -iw -U0 a b | grep -c '^@@'", 200_000],
  [CHANGED, "diff3 -m a a b | cmp - b; echo $?", 0],
  [REPLACED, "diff -u a b | wc -l", 4_000_003],
  [SHUFFLED, "diff -u a b | patch -s a; cmp a b; echo $?", 0],
  [`${CHANGED} diff -u a b > p || :`, "patch -s a p; cmp a b; echo $?", 0],
  [`${CHANGED} diff -U5 a b > p || :`, "patch -sR b p; cmp a b; echo $?", 0],
  [`${REPLACED} diff -u a b > p || :`, "patch -s a p; cmp a b; echo $?", 0],
  [`${REPLACED} diff -c a b > p || :`, "patch -sf b p > /dev/null; grep -c '^!' b.rej", 4_000_000],
  [`{ head -c 20M /dev/zero | tr '\\0' x; printf '\\b\\rx\\n'; } > a; echo y > b;`, "diff -y a b | wc -l", 1],
  [OLD, "column a | wc -w", 2_000_000],
  [OLD, "paste a a | column -t | wc -l", 2_000_000],
  [OLD, "csplit -s a /^1999990$/; wc -l < xx01", 11],
  [OLD, "sort -k1.3 -u a | wc -l", 111_111],
  [FIELDS, "awk '{ $1 = $1; print toupper($0) }' a | wc -w", 2_000_000],
  [FIELDS, "awk -v OFS=, '{ $NF = 0; NF-- } /,/' a | tr -cd , | wc -c", 1_999_998],
];

export const TEXT_SCENARIOS = WORK.map(([setup, script, expected]) => ({
  name: `text: ${setup} ${script}`,
  capSecs: 60,
  async run(probe) {
    const bash = await probe.session({ limits: UNCOUNTED });
    assertEnding(await bash.exec(setup), SUCCEEDS);
    const { stdout, stderr } = await probe.watch(() => bash.exec(script));
    assert.equal(stdout + stderr, `${expected}\n`);
  },
}));
